import random
from fractions import Fraction

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.timeline import Timeline
from tests.support import footage
from tests.support.speech import SpeechStudio

RATE = 30


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    for name in "abc":
        studio.imagine(name, seconds=4, rate=RATE)
    await studio.assemble()
    return studio


def frames(studio):
    """For each frame of the episode, the frames of sources that it shows."""
    layout = Timeline(studio.project).layout()
    shown = [set() for _ in range(layout[-1].first_frame + layout[-1].frames)]
    for placed in layout:
        for frame in range(placed.frames):
            shown[placed.first_frame + frame].add((placed.clip.asset, placed.source_frame + frame))
    return shown


async def test_a_range_takes_all_that_it_crosses(studio):
    await studio.add_title_card(text="Two", before="b", seconds=1)
    done = await studio.cut_range(start="0:03", end=10)
    assert studio.cuts == [("a", 0, 3), ("c", 1, 4)]
    assert (done.summary, done.result) == ("cut 0:03–0:10 of the episode (7.0 s)", {"removed": 7, "seconds": 6})


async def test_an_end_past_the_episode_cuts_to_its_end(studio):
    assert (await studio.cut_range(start=5, end="1:00:00")).summary == "cut 0:05–0:12 of the episode (7.0 s)"


@pytest.mark.parametrize("seed", range(40))
async def test_exactly_those_frames_go_whatever_the_speeds_and_crossfades(studio, seed):
    chance = random.Random(seed)
    for clip in "abc":
        await studio.fade_clip(clip=clip, crossfade=0 if clip == "a" else chance.choice([0, 0.5, 3]))
        await studio.set_speed(clip=clip, speed=chance.choice([0.25, 0.7, 1, 1, 1.5, 4]))
    for _ in range(4):
        before = frames(studio)
        start = chance.randrange(len(before))
        end = min(start + chance.choice([1, 2, 9, len(before) // 3 + 1]), len(before))
        await studio.cut_range(start=start / RATE, end=end / RATE)
        expected = before[:start] + before[end:]
        # A crossfade may have become shorter, and so show only one of its two sides.
        assert all(now and now <= then for now, then in zip(frames(studio), expected, strict=True))


async def test_a_crossfade_that_the_range_does_not_touch_stays(studio):
    await studio.fade_clip(clip="b", crossfade=1)
    before = frames(studio)
    await studio.cut_range(start=1, end=2)
    assert frames(studio) == before[:RATE] + before[2 * RATE :]


@pytest.mark.parametrize("speed", [0.25, 1, 1.5])
async def test_the_render_lacks_exactly_those_frames(tmp_path, speed):
    studio = SpeechStudio(tmp_path)
    picture = "color=black,geq=lum=20+N*7:cb=128:cr=128"
    await studio.bring(footage.video(tmp_path / "a.mp4", 1, rate=25, sound=None, picture=picture))
    await studio.assemble()
    await studio.set_speed(clip="a", speed=speed)
    before = footage.frames(await studio.watch(crf=4), 16, 9).mean(axis=(1, 2, 3)).tolist()
    await studio.cut_range(start=Fraction(5, 25), end=Fraction(11, 25))
    after = footage.frames(await studio.watch(crf=4), 16, 9).mean(axis=(1, 2, 3)).tolist()
    assert max(before) - min(before) > 100
    assert after == pytest.approx(before[:5] + before[11:], abs=3)


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [(2, 1, "must be after"), (1, 1.001, "holds no frame"), (12, 13, "past the end"), (0, 12, "leave nothing")],
)
async def test_a_range_that_cannot_be_cut_says_why(studio, start, end, message):
    with pytest.raises(Refusal, match=message):
        await studio.cut_range(start=start, end=end)
