"""`cut_text` with `through`, `keep_text` and `cut_retakes`, and what they say of words that are not there."""

import pytest

from studiobay.base.problems import Refusal
from tests.support.speech import SpeechStudio, give_speakers


@pytest.fixture
async def studio(tmp_path):
    """a, a card, b which has no transcript, and c at twice its speed: 5 + 1 + 2 + 3 seconds."""
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Hello. By the way, cats.")
    await studio.add_title_card(text="Card", id="card", seconds=1)
    studio.imagine("b", seconds=2, rate=50)
    await studio.place_clip(asset="b")
    await studio.recording("c", "Anyway, enough. Sagas undo. Enough. Bye.")
    await studio.set_speed(clip="c", speed=2)
    return studio


async def test_a_passage_goes_with_all_that_lies_within_it(studio):
    done = await studio.cut_text(text="by the way", through="enough")
    assert studio.cuts == [("a", 0, 1.12), ("c", 1.88, 6)]
    assert done.summary == "cut “By the way, cats. Anyway, enough.” at 0:01.2 (7.8 s)"
    assert done.warnings == ["the passage ends at 0:08.9, though “enough” is said again at 0:10.1"]


async def test_a_passage_is_kept_with_all_that_lies_within_it(studio):
    done = await studio.keep_text(text="cats", through="sagas undo")
    assert studio.cuts == [("a", 4, 5), ("card", 0, 1), ("b", 0, 2), ("c", 0, 4)]
    assert done.result == {"removed": 5, "seconds": 6, "start": 4, "end": 10, "estimated": False}


async def test_a_phrase_alone_is_kept_where_asked(studio):
    with pytest.raises(Refusal, match="said 2 times"):
        await studio.keep_text(text="enough")
    await studio.keep_text(text="enough", occurrence="all")
    assert [cut[1:] for cut in studio.cuts] == [(1, 2), (4, 5)]


async def test_last_words_settle_which_first_words_are_meant_and_may_overlap_them(studio):
    await studio.keep_text(text="enough", through="enough sagas undo")
    assert await studio.said() == "enough. Sagas undo."


async def test_a_long_passage_is_named_by_its_ends(studio):
    await studio.recording("d", " ".join(f"word{number}" for number in range(200)))
    done = await studio.cut_text(text="word3", through="word150")
    assert done.summary.startswith("cut “word3 word4 word5 word6 word7 … word148 word149 word150” at 0:14.2")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"text": "sagas", "through": "cats"}, "“cats” is said at 0:04.2, but not after “sagas” at 0:09.1"),
        (
            {"text": "cats", "through": "enuf"},
            "“enuf” is not said in the cut. The nearest is at 0:08.6: “enough.”, then",
        ),
        ({"text": "kubernetes"}, "Nothing like it is.*no transcript of b"),
        ({"text": "cats", "clip": "c"}, "not said in c, but in a, at 0:04.2"),
    ],
)
async def test_words_that_are_not_there_get_what_is(studio, args, message):
    with pytest.raises(Refusal, match=message):
        await studio.cut_text(**args)


async def test_words_that_the_cut_does_not_play_are_told_apart_from_those_never_said(studio):
    await studio.cut_text(text="the way")
    await studio.recording("d", "Spare words.", place=False)
    await studio.mix_audio(clip="c", mute=True)
    for text, message in {
        "the way": "it is at 0:02.2 of a, and has already been cut",
        "by the way cats": "a part of it has been cut or moved. What is left of it starts at 0:01.2: “By cats.”",
        "spare": "at 0:00.2 of d, which no clip plays",
        "sagas": "c is muted",
    }.items():
        with pytest.raises(Refusal, match=message):
            await studio.keep_text(text=text)


async def test_retakes_go_across_clips_and_each_is_reported(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Hi. Today we— Today we build benches. Sorry.")
    await studio.recording("b", "Today we build benches. Turn it to the left. Turn it to the right.")
    await studio.split_clip(clip="a", at=4)
    done = await studio.cut_retakes()
    assert studio.cuts == [("a", 0, 1.12), ("b", 0, 14)]
    kept = "Today we build benches."
    assert done.result["retakes"] == [
        {"at": 1.2, "seconds": 2, "kind": "false_start", "text": "Today we—", "kept": kept},
        {"at": 3.2, "seconds": 4.88, "kind": "repeat", "text": f"{kept} Sorry.", "kept": kept},
    ]
    assert done.result["left"] == [{"at": 5.32, "text": "Turn it to the left.", "then": "Turn it to the right."}]
    before = studio.cells
    assert ((await studio.cut_retakes()).summary, studio.cells) == ("cut no retakes", before)


async def test_a_replay_a_repeat_after_a_card_and_an_echo_are_no_retakes(tmp_path, monkeypatch):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", "Sagas undo steps. Sagas undo steps.", place=False)
    await studio.place_clip(asset="a", end=3)
    await studio.place_clip(asset="a", end=3)
    await studio.add_title_card(text="Again", id="card")
    await studio.place_clip(asset="a", start=3)
    assert (await studio.cut_retakes()).result["cuts"] == 0
    await studio.remove_clip(clip="card")
    with monkeypatch.context() as patch:
        give_speakers(patch, ["Ann"] * 3 + ["Bob"] * 3)
        assert (await studio.cut_retakes()).result["cuts"] == 0
    assert (await studio.cut_retakes()).result["cuts"] == 1
