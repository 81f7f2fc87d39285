import pytest

from studiobay.base.problems import Refusal
from studiobay.video.render import Render
from tests.support import footage
from tests.support.speech import SpeechStudio


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Jon left. Ask Jon, or Jon.")
    await studio.recording("b", "Bye, Jon.", place=False)
    await studio.recording("c", "Nothing here.", place=False)
    await studio.trim_clip(clip="a", start=2)
    await studio.captions()
    return studio


def texts(studio):
    return "".join(word.text for asset in "ab" for word in studio.words(asset)).strip()


async def test_a_word_is_mended_everywhere_and_nothing_moves(studio):
    cuts, cues = studio.cuts, await studio.cues()
    done = await studio.correct_text(text="jon", to="John")
    assert done.summary == "corrected “jon” to “John” in 4 places"
    assert [place["in_cut"] for place in done.result["places"]] == [1.2, 3.2, None, None]
    assert texts(studio) == "John left. Ask John, or John. Bye, John."
    assert studio.cuts == cuts
    assert await studio.cues() == [(start, end, text.replace("Jon", "John")) for start, end, text in cues]


async def test_it_depends_on_no_cut_and_no_other_transcript_so_those_can_still_be_undone(studio):
    await studio.correct_text(text="jon", to="John")
    assert studio.last.project.reads | studio.last.project.changes.keys() == {"transcript/a", "transcript/b"}


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"occurrence": 1}, "Jon left. Ask X, or Jon. Bye, Jon."),
        ({"occurrence": "last"}, "Jon left. Ask Jon, or X. Bye, Jon."),
        ({"occurrence": 3}, "X left. Ask Jon, or Jon. Bye, Jon."),
        ({"asset": "b"}, "Jon left. Ask Jon, or Jon. Bye, X."),
    ],
)
async def test_occurrences_are_counted_as_cut_text_counts_them_and_then_in_what_is_cut(studio, args, expected):
    await studio.correct_text(text="Jon", to="X", **args)
    assert texts(studio) == expected


async def test_a_render_is_put_out_of_date_only_if_it_shows_the_words(studio):
    for burn, text, to in (False, "ask", "Tell"), (True, "tell", "Ask"):
        await studio.captions(burn=burn)
        before = Render.source_digest(studio.project)
        await studio.correct_text(text=text, to=to)
        assert (Render.source_digest(studio.project) != before) == burn


async def test_a_correction_that_is_made_again_changes_nothing(studio):
    await studio.correct_text(text="Jon", to="Jon Lee")
    before = studio.cells
    assert (await studio.correct_text(text="Jon", to="Jon Lee")).result["corrected"] == 0
    assert studio.cells == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"text": "john left"}, r"The nearest is at 0:00.2 of a \(not in the cut\): “Jon left.”"),
        ({"text": "jon", "occurrence": 5}, "said 4 times, at 0:01.2, 0:03.2, 0:00.2 of a"),
        ({"text": "jon", "to": " \n"}, "no words"),
        ({"text": "jon", "asset": "aa"}, "no asset `aa`"),
    ],
)
async def test_a_correction_that_cannot_be_made_says_why(studio, args, message):
    with pytest.raises(Refusal, match=message):
        await studio.correct_text(**{"to": "x", **args})


async def test_imported_cues_keep_their_times_and_lines_and_what_was_cut_stays_cut(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.bring(footage.talk(tmp_path / "a.mp4", 8, speaking=((0, 3), (5, 8))))
    await studio.assemble()
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:08,000\none two six\nten red tan\n")
    await studio.transcribe(src="a.srt")
    await studio.captions()
    await studio.cut_text(text="red")
    ((start, end, _),), stored = await studio.cues(), studio.words("a")
    await studio.correct_text(text="six ten", to="a very much longer thing")
    await studio.correct_text(text="one", to="Once upon")
    assert await studio.cues() == [(start, end, "Once upon two a very much\nlonger thing tan")]
    assert studio.words("a")[-2:] == stored[-2:]


@pytest.mark.parametrize(
    ("said", "cut", "text", "to", "left"),
    [
        ("We work for Acme. Soft skills matter.", "we work for acme", "Acme soft", "AcmeSoft", "Soft skills matter."),
        ("Thank Bob Smith for it", "Bob", "Bob Smith", "Bob-Smythe", "Thank Smith for it"),
        ("Thank Bob Smith for it", "Smith", "Bob Smith", "Bob-Smythe", "Thank Bob for it"),
    ],
)
@pytest.mark.parametrize("occurrence", ["all", 1])
async def test_what_is_partly_cut_is_skipped(tmp_path, said, cut, text, to, left, occurrence):
    await (studio := SpeechStudio(tmp_path)).recording("a", said)
    await studio.cut_text(text=cut)
    done = await studio.correct_text(text=text, to=to, occurrence=occurrence)
    assert await studio.said() == left
    assert (done.summary, done.result["skipped"]) == ("corrected nothing; skipped 1 place", 1)
    assert "a part of it is cut" in done.warnings[0]


async def test_words_that_were_cut_one_by_one_do_not_come_back_in_the_pause_between_them(tmp_path):
    await (studio := SpeechStudio(tmp_path)).recording("a", "Thank Bob Smith for it")
    await studio.cut_range(start=2.2, end=2.8)
    await studio.cut_range(start=1.2, end=1.8)
    await studio.correct_text(text="Bob Smith", to="Bob-Smythe")
    assert await studio.said() == "Thank for it"


@pytest.mark.parametrize(
    ("args", "expected", "skipped"),
    [
        ({"text": "studio bay"}, "In the studio. Bay windows suit StudioBay.", 1),
        ({"text": "studio bay."}, "In the studio. Bay windows suit StudioBay.", 1),
        ({"text": "studio. bay"}, "In the StudioBay windows suit StudioBay.", 0),
        ({"text": "studio bay", "occurrence": 1}, "In the StudioBay windows suit studio bay.", 0),
    ],
)
async def test_two_sentences_are_joined_only_if_that_is_asked_for(tmp_path, args, expected, skipped):
    await (studio := SpeechStudio(tmp_path)).recording("a", "In the studio. Bay windows suit studio bay.")
    done = await studio.correct_text(to="StudioBay", **args)
    assert (await studio.said(), done.result["skipped"]) == (expected, skipped)
    assert ["at 0:02.2: it crosses a sentence's end" in it for it in done.warnings] == [True] * skipped


async def test_signs_that_were_typed_are_not_dropped_to_find_something(tmp_path):
    await (studio := SpeechStudio(tmp_path)).recording("a", "C and C++")
    with pytest.raises(Refusal, match="“C#” is not said"):
        await studio.correct_text(text="C#", to="F#")
