"""Imported cues that overlap, through every tool that places words."""

from fractions import Fraction

import numpy as np
import pytest

from studiobay.video.cues import Cue, to_srt
from tests.support import footage
from tests.support.speech import SpeechStudio

FIRST = "one two six ten red tan. Far off."
CUES = [(0, 8, FIRST), (1, 1.5, "right"), (1, 3, "so true"), (4, 4.5, "um"), (7.75, 9, "Next.")]


async def imported(tmp_path, cues, recording=None):
    studio = SpeechStudio(tmp_path)
    if recording:
        await studio.bring(recording)
    else:
        studio.imagine("a", seconds=10, rate=20, sound_tracks=0)
    await studio.place_clip(asset="a")
    (tmp_path / "a.srt").write_text(to_srt(Cue(Fraction(start), Fraction(end), text) for start, end, text in cues))
    await studio.transcribe(src="a.srt", asset="a")
    await studio.captions(burn=True)
    return studio


@pytest.fixture
async def studio(tmp_path):
    return await imported(tmp_path, CUES)


async def test_each_cue_keeps_its_times_and_a_split_parts_none(studio):
    assert await studio.cues() == CUES
    await studio.split_clip(clip="a", at=1.25)
    assert await studio.cues() == CUES


async def test_each_speaker_is_read_and_found_apart(studio):
    for given in ({}, {"asset": "a"}):
        rows = (await studio.read_transcript(**given)).result["passages"]
        assert [row["text"] for row in rows][:2] == ["one two six ten red tan.", "right so true um"]
        assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)
    found = (await studio.search_footage(query="one two six")).result["passages"][0]
    assert (found["text"], found["in_cut"]) == ("one two six", 0)


async def test_a_cut_of_one_speaker_moves_the_others(studio):
    await studio.cut_text(text="one", margin=0)
    assert [(start, text) for start, _, text in await studio.cues()][:3] == [
        (pytest.approx(0, abs=1 / 40), FIRST.removeprefix("one ")),
        (pytest.approx(0.05, abs=1 / 40), "right"),
        (pytest.approx(0.05, abs=1 / 40), "so true"),
    ]


async def test_a_cut_names_the_words_that_share_its_sound_and_a_filler_said_over_words_stays(studio):
    fillers = await studio.cut_fillers()
    assert (fillers.summary, await studio.cues()) == ("cut no fillers; left 1 said over other words", CUES)
    done = await studio.cut_text(text="right")
    assert (done.result["removed"], done.summary.partition("; ")[2]) == (
        0.5,
        "it also cuts into “two so”, said at the same time",
    )


async def test_a_phrase_that_goes_back_to_another_speaker_cuts_nothing_between(studio):
    assert 1 < (await studio.cut_text(text="off right", margin=0)).result["removed"] < 2


async def test_a_silence_cut_takes_nobodys_words(tmp_path):
    talk = footage.talk(tmp_path / "a.mp4", 6, speaking=((0, 2), (4, 6)))
    studio = await imported(tmp_path, [(0, 6, FIRST), (1, 1.5, "right"), (1.5, 5, "so very true")], talk)
    await studio.silence_cut()
    cues = await studio.cues()
    assert [text for _, _, text in cues] == [FIRST, "right", "so very true"]
    assert cues[2][1] < cues[0][1] < 5


async def test_both_speakers_are_burned_in(tmp_path):
    black = footage.video(tmp_path / "a.mp4", 2, size="320x180", picture="color=black")
    studio = await imported(tmp_path, [(0, 1.5, "going on"), (0.5, 1, "right")], black)
    rows = (footage.frames(await studio.watch(), 320, 180).max(axis=(2, 3)) > 100).sum(axis=1)
    assert rows[20] > rows[5] == rows[40] > rows[50] == 0


async def test_the_boxes_of_two_speakers_do_not_cover_each_other(tmp_path):
    white = footage.video(tmp_path / "a.mp4", 1, size="640x360", picture="color=white")
    studio = await imported(tmp_path, [(0, 1, "going on"), (0.5, 1, "and on")], white)
    darkest = np.quantile(footage.frames(await studio.watch(crf=4), 640, 360)[:, :, 300:340, 1], 0.2, axis=2).min(
        axis=1
    )
    assert darkest[20] == pytest.approx(darkest[5], abs=10)
