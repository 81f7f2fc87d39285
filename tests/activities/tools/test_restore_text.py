"""`restore_text`, and words that are named by their place."""

import random

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.anchors import Placement
from tests.support import footage
from tests.support.speech import SpeechStudio

TEXT = "One two three. Four five six. Seven eight nine."


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", TEXT)
    return studio


def named(first, last=None, *, asset="a", showing=None, text=TEXT):
    last = first if last is None else last
    words = [{"asset": asset, "index": index, "showing": showing} for index in (first, last)]
    return {"text": " ".join(text.split()[first : last + 1]), "words": words}


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("cut_text", {"text": "five"}),
        ("cut_text", {"text": "one", "through": "four"}),
        ("cut_text", {"text": "eight nine"}),
        ("keep_text", {"text": "five"}),
        ("cut_range", {"start": 2.5, "end": 5.06}),
        ("trim_clip", {"clip": "a", "start": 2, "end": 7}),
        ("cut_fillers", {"words": ["two", "six"]}),
    ],
)
async def test_restoring_all_of_any_cut_gives_back_the_very_clip(studio, tool, args):
    await studio.set_speed(clip="a", speed=0.7)
    await studio.fade_clip(clip="a", fade_in=0.2, fade_out=0.3)
    whole = studio.project.digest()
    await getattr(studio, tool)(**args)
    await studio.restore_text(text="one", through="nine")
    assert studio.project.digest() == whole


async def test_a_part_of_a_cut_comes_back_as_if_only_the_rest_had_been_cut(studio):
    await studio.cut_text(text="two", through="eight")
    done = await studio.restore_text(text="five")
    assert studio.cuts == [("a", 0, 1.12), ("a-3", 3.88, 5.12), ("a-2", 7.88, 9)]
    assert done.summary == "restored “five” (1.2 s)"
    assert done.result == {"restored": 1.24, "seconds": 3.48}


@pytest.mark.parametrize("seed", range(4))
async def test_any_cuts_and_restores_leave_the_words_asked_for_and_no_needless_split(studio, seed):
    rng, heard = random.Random(seed), set(range(9))
    for _ in range(25):
        is_cut = len(heard) == 9 or rng.random() < 0.5
        first, last = sorted(rng.choices(sorted(heard if is_cut else set(range(9)) - heard), k=2))
        between, ends = set(range(first, last + 1)), named(first, last)
        if is_cut and heard <= between:
            continue
        texts = {"text": TEXT.split()[first], "through": TEXT.split()[last]}
        await (studio.cut_text if is_cut else studio.restore_text)(**ends | texts)
        heard = heard - between if is_cut else heard | between
        assert await studio.said() == " ".join(TEXT.split()[index] for index in sorted(heard))
    if len(heard) < 9:
        await studio.restore_text(text="one", through="nine")
    assert [cut[1:] for cut in studio.cuts] == [(0, 9)]


async def test_a_title_comes_back_with_its_footage(studio):
    await studio.add_title(text="Name", id="name", at=4, seconds=1)
    await studio.cut_text(text="three", through="seven")
    assert Placement(studio.project).titles["name"][1] == []
    await studio.restore_text(text="three", through="seven")
    assert Placement(studio.project).titles["name"][1] == [(4, 5)]


async def test_pieces_that_were_given_settings_of_their_own_stay_apart(studio):
    await studio.cut_text(text="five")
    await studio.set_speed(clip="a-2", speed=2)
    await studio.restore_text(text="five")
    assert studio.cuts == [("a", 0, 4.88), ("a-2", 4.88, 9)]


async def test_beside_a_title_card_a_word_goes_back_to_its_sentence(studio):
    await studio.split_clip(clip="a", at=3)
    await studio.add_title_card(text="Card", id="card", seconds=1, before="a-2")
    before = studio.cuts
    await studio.cut_text(text="three")
    await studio.cut_text(text="four")
    await studio.restore_text(text="three four")
    assert studio.cuts == before


async def test_a_recording_that_was_cut_whole_comes_back_in_its_place(studio):
    await studio.recording("b", "Middle part here.")
    await studio.recording("c", "The end.")
    await studio.cut_text(text="nine", through="here")
    await studio.restore_text(text="nine", through="here")
    assert studio.cuts == [("a", 0, 9), ("b", 0, 3), ("c", 0, 2)]


async def test_each_showing_of_a_recording_is_cut_and_restored_by_itself(studio):
    await studio.place_clip(asset="a", id="again")
    with pytest.raises(Refusal, match=r"said more than once.*a, again"):
        await studio.cut_text(**named(4))
    await studio.cut_text(**named(4, showing="again"))
    await studio.cut_text(**named(0, showing="again"))
    assert await studio.said() == f"{TEXT} two three. Four six. Seven eight nine."
    await studio.cut_text(**named(4, showing="a"))
    with pytest.raises(Refusal, match="cut more than once"):
        await studio.restore_text(**named(4))
    await studio.restore_text(**named(0, 4, showing="again"))
    assert [cut[1:] for cut in studio.cuts] == [(0, 4.12), (4.88, 9), (0, 9)]


async def test_a_false_start_takes_its_pause_with_it_as_cut_retakes_does(tmp_path):
    text = "Hi. Today we— Today we build benches."
    studios = [SpeechStudio(tmp_path / name) for name in "xy"]
    for studio in studios:
        await studio.recording("a", text)
    await studios[0].cut_retakes()
    await studios[1].cut_text(**named(1, 2, text=text), with_pause=True)
    assert studios[1].cuts == studios[0].cuts == [("a", 0, 1.12), ("a-2", 3.12, 7)]


async def test_a_word_of_imported_captions_is_the_same_word_once_the_cut_has_fitted_them(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.bring(footage.sound(tmp_path / "a.wav", 6, footage.bursts([(0.5, 2), (4, 5.5)])))
    (tmp_path / "a.srt").write_text(f"1\n00:00:00,500 --> 00:00:05,500\n{TEXT}\n")
    await studio.transcribe(src="a.srt")
    await studio.place_clip(asset="a")
    await studio.cut_text(**named(4))
    assert await studio.said() == TEXT.replace(" five", "")
    await studio.restore_text(**named(4))
    assert studio.cuts == [("a", 0, 6)]


async def test_a_named_word_is_corrected_to_exactly_what_was_typed(studio):
    done = await studio.correct_text(**named(2), to="tree, and")
    assert done.summary == "corrected “three.” to “tree, and” at 0:02.2"
    assert await studio.said() == "One two tree, and Four five six. Seven eight nine."
    with pytest.raises(Refusal, match="The words there are “Four”, and not “five”"):
        await studio.cut_text(**named(4))


@pytest.mark.parametrize(
    ("tool", "args", "message"),
    [
        ("restore_text", {"text": "two"}, "“two” has not been cut"),
        ("restore_text", {"text": "fife"}, "“fife” is not said"),
        ("restore_text", {"text": "five", "through": "one"}, "not said after"),
        ("restore_text", named(1), "Word 1 of a has not been cut"),
        ("restore_text", named(4) | {"text": "six"}, "The words there are “five”"),
        ("cut_text", named(4), "Word 4 of a is not said in the cut"),
        ("cut_text", named(6, 1) | {"text": "seven"}, "comes before the first"),
        ("cut_text", named(0, asset="b"), "Word 0 of b is not said"),
        ("correct_text", named(3, 5) | {"to": "456"}, "A part of .* is cut"),
        ("correct_text", named(8, 99) | {"to": "9"}, "has only 9 words"),
    ],
)
async def test_what_cannot_be_done_is_refused(studio, tool, args, message):
    await studio.cut_text(text="five")
    with pytest.raises(Refusal, match=message):
        await getattr(studio, tool)(**args)
