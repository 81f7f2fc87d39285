from fractions import Fraction

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Clip
from tests.support.speech import SpeechStudio


@pytest.fixture
def studio(tmp_path):
    return SpeechStudio(tmp_path)


async def test_a_phrase_goes_with_its_margin(studio):
    await studio.recording("a", "Hello there. Scratch that, sorry. Welcome.")
    done = await studio.cut_text(text="scratch THAT sorry")
    assert studio.cuts == [("a", 0, 2.12), ("a-2", 4.88, 6)]
    assert done.summary == "cut “Scratch that, sorry.” at 0:02.2 (2.8 s)"
    assert await studio.said() == "Hello there. Welcome."


async def test_a_margin_stops_half_way_to_the_next_word(studio):
    await studio.recording("a", "one two three")
    await studio.cut_text(text="two", margin=1)
    assert studio.cuts == [("a", 0, 1), ("a-2", 2, 3)]


async def test_a_phrase_is_cut_across_clips_and_recordings_leaving_no_sliver(studio):
    await studio.recording("a", "keep drop this")
    await studio.recording("b", "too stay")
    await studio.split_clip(clip="a", at=1.5)
    assert await studio.said() == "keep drop this too stay"
    await studio.cut_text(text="drop this too")
    assert studio.cuts == [("a", 0, 1.12), ("b", 0.88, 2)]


async def test_times_in_the_episode_are_those_of_a_clip_that_is_sped_up(studio):
    await studio.recording("a", "one two three")
    studio.put(studio.project.get(Clip, "a").but(speed=Fraction(2)), "a")
    done = await studio.cut_text(text="two")
    assert (done.result["at"], done.result["removed"]) == ([0.6], 0.38)
    assert studio.cuts == [("a", 0, 1.12), ("a-2", 1.88, 3)]


@pytest.mark.parametrize(("occurrence", "left"), [(2, "so a b so c"), ("First", "a so b so c"), ("all", "a b c")])
async def test_a_repeated_phrase_is_cut_only_where_asked(studio, occurrence, left):
    await studio.recording("a", "so a so b so c")
    with pytest.raises(Refusal, match=r"said 3 times, at 0:00\.2, 0:02\.2, 0:04\.2"):
        await studio.cut_text(text="so")
    await studio.cut_text(text="so", occurrence=occurrence)
    assert await studio.said() == left


async def test_a_clip_narrows_the_cut_where_footage_is_used_twice(studio):
    await studio.recording("a", "one two three")
    await studio.place_clip(asset="a", id="again")
    await studio.cut_text(text="two", clip="again")
    assert await studio.said() == "one two three one three"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"text": "the timer fired"}, "is not said in the cut. The nearest is at 0:01.2: “The timer fires.”"),
        ({"text": "hello the timer fires"}, "nothing on the timeline"),
        ({"text": "timer", "occurrence": 2}, "said 1 time"),
        ({"text": "…"}, "no words"),
        ({"text": "timer", "clip": "aa"}, "no clip `aa`"),
    ],
)
async def test_a_cut_that_cannot_be_made_says_why(studio, args, message):
    await studio.recording("a", "Hello. The timer fires.")
    with pytest.raises(Refusal, match=message):
        await studio.cut_text(**args)


async def test_cutting_needs_a_transcript(studio):
    await studio.recording("a", "um hello")
    del studio.cells["transcript/a"]
    with pytest.raises(Refusal, match="Run `transcribe` first"):
        await studio.cut_fillers()


async def test_fillers_go_and_words_like_them_stay(studio):
    await studio.recording("a", "Um, the umbrella, uh, erm, is in the ER, uh-huh.")
    assert (await studio.cut_fillers()).result["cuts"] == 3
    assert await studio.said() == "the umbrella, is in the ER, uh-huh."
    before = studio.cells
    assert (await studio.cut_fillers()).summary == "cut no fillers"
    assert studio.cells == before


async def test_um_is_a_word_in_german(studio):
    await studio.recording("a", "Er kommt ähm um acht", language="de")
    await studio.cut_fillers()
    assert await studio.said() == "Er kommt um acht"


async def test_fillers_can_be_named(studio):
    await studio.recording("a", "it is, you know, um, fine")
    await studio.cut_fillers(words=["you know"])
    assert await studio.said() == "it is, um, fine"


@pytest.mark.parametrize(
    ("text", "left"),
    [("C#", "C C++ 5 -5 9%"), ("c", "C++ C# 5 -5 9%"), ("-5", "C C++ C# 5 9%"), ("$9", "C C++ C# 5 -5")],
)
async def test_a_phrase_with_the_signs_that_were_typed_is_preferred(studio, text, left):
    await studio.recording("a", "C C++ C# 5 -5 9%")
    await studio.cut_text(text=text)
    assert await studio.said() == left


async def test_a_phrase_that_has_been_cut_is_not_found_again_with_other_signs(studio):
    await studio.recording("a", "C and C#")
    await studio.cut_text(text="C#")
    with pytest.raises(Refusal, match="already been cut"):
        await studio.cut_text(text="C#")


@pytest.mark.parametrize("language", ["de", "und"])
async def test_retakes_in_another_language_are_not_judged_by_english_words(studio, language):
    said = "Ich rufe dich morgen früh an. Ich rufe dich morgen früh nicht an."
    await studio.recording("a", f"Das ist mein Plan. Das ist mein Plan. {said}", language)
    await studio.cut_retakes()
    assert await studio.said() == f"Das ist mein Plan. {said}"
