"""What an overlay hides stays hidden, in the video layout after random edits and in real frames."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from studiobay.video.clips import Asset
from studiobay.video.timeline import Timeline
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.video_layout import VideoLayout
from tests.support import footage
from tests.support.random_edits import random_edit

SEEDS = 40
WHITE = 2**footage.NUMBER_BITS - 1


def frames_seen(studio, origins):
    """For each frame of footage: its placing, its number in the source, whether it is covered, and if it is alone."""
    project = studio.project
    layout, assets = Timeline(project).layout(), project.all(Asset)
    chunks = list(VideoLayout.of(project, layout, Canvas(160, 90, Timeline(project).rate, "fit"), []).chunks())
    layers = [sum(it.start <= n < it.end for it in chunk.overlays) for chunk in chunks for n in range(chunk.frames)]
    assert max(layers) <= 1
    for placed in layout:
        for n in range(placed.frames if placed.clip.asset else 0):
            moment = (placed.source_frame + n + Fraction(1, 2)) * placed.clip.speed / placed.rate - Fraction(1, 500)
            number = math.floor(moment * assets[placed.clip.asset].picture.rate)
            alone = placed.overlap <= n < placed.frames - placed.overlapped
            yield (origins[placed.id], number), bool(layers[placed.first_frame + n]), alone


@pytest.mark.parametrize("twice", [False, True], ids=["two recordings", "one placed twice"])
async def test_after_random_edits_no_covered_frame_is_bare_and_no_other_is_covered(studio, twice):
    hidden_frames_seen = 0
    for seed in range(SEEDS):
        dice, studio.cells = random.Random(seed), {}
        studio.imagine("box", seconds=0, rate=None, sound_tracks=0)
        for name in "ab":
            studio.imagine(name, seconds=3, rate=dice.choice([15, 24, 30, Fraction(30000, 1001), 60]))
        origins = {}
        for asset in "aa" if twice else "ab":
            id = (await studio.place_clip(asset=asset)).result["clip"]
            origins[id] = id
        for _ in range(dice.randrange(4)):
            await random_edit(studio, dice, origins)
        at = dice.uniform(0, float(Timeline(studio.project).seconds) * 0.9)
        await studio.add_overlay(asset="box", at=at, end=dice.uniform(0.2, 3))
        seen = list(frames_seen(studio, origins))
        covered, bare = ({frame for frame, over, _ in seen if over is wanted} for wanted in (True, False))
        for _ in range(6):
            await random_edit(studio, dice, origins)
            for frame, over, alone in frames_seen(studio, origins):
                if frame in covered and frame not in bare:
                    assert over, (seed, frame)
                    hidden_frames_seen += 1
                elif over and alone and frame in bare:
                    # The same frame may also be covered where it is placed twice, and so may the one beside it.
                    numbers = {number for origin, number in covered if twice or origin == frame[0]}
                    assert numbers & {frame[1] - 1, frame[1], frame[1] + 1}, (seed, frame)
    assert hidden_frames_seen > 1000


@pytest.fixture
async def hidden(studio, tmp_path):
    """Two seconds of numbered frames, of which 30 to 44 are hidden."""
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 2), footage.still(tmp_path / "box.png", "white"))
    await studio.assemble()
    await studio.add_overlay(asset="box", at=1, end=0.5)


def masked(numbers):
    return [WHITE if 30 <= number < 45 else number for number in numbers]


async def test_the_same_frames_are_hidden_when_trimmed_split_moved_and_slowed(studio, hidden):
    await studio.trim_clip(clip="a", start=0.5)
    assert footage.frame_numbers(await studio.watch()) == masked(range(15, 60))
    await studio.split_clip(clip="a", at=1.2)
    await studio.move_clip(clip="a")
    await studio.set_speed(clip="a-2", speed=0.5)
    assert footage.frame_numbers(await studio.watch()) == masked([*np.repeat(range(36, 60), 2), *range(15, 36)])


@pytest.mark.parametrize(("rate", "speed"), [(24, 1), (50, 0.7), (29.97, 1.5)])
async def test_exactly_the_hidden_frames_are_covered_at_any_rate(studio, hidden, rate, speed):
    await studio.set_format(rate=rate)
    await studio.set_speed(clip="a", speed=speed)
    covered = footage.frame_numbers(await studio.watch())
    await studio.remove_overlay(overlay="box")
    assert covered == masked(footage.frame_numbers(await studio.watch()))


async def test_a_cut_into_a_fading_overlay_does_not_fade_it_in_again(studio, hidden):
    await studio.add_overlay(asset="box", at=0.5, end=1.5, fade=0.4, id="box")
    await studio.trim_clip(clip="a", start=1)
    darkest = footage.frames(await studio.watch()).min(axis=(1, 2, 3))
    assert darkest[:17].min() > 240
    assert darkest[-1] < 20


async def test_an_overlay_that_is_slowed_beyond_what_sound_allows_still_covers(studio, tmp_path):
    await studio.bring(
        footage.numbered(tmp_path / "a.mp4", 1), footage.video(tmp_path / "b.mp4", 1, picture="color=white")
    )
    await studio.place_clip(asset="a")
    await studio.set_speed(clip="a", speed=10)
    await studio.add_overlay(asset="b", sound=True)
    await studio.set_speed(clip="a", speed=1)
    assert footage.frame_numbers(await studio.watch()) == [WHITE] * 30


async def test_a_video_over_the_footage_stays_in_step_with_it(studio, tmp_path):
    beep = footage.bursts([(3.5, 4)])
    await studio.bring(
        footage.video(tmp_path / "a.mp4", 1, sound=None), footage.numbered(tmp_path / "b.mp4", 4, sound=beep)
    )
    await studio.place_clip(asset="a")
    await studio.add_overlay(asset="b", start=3, sound=True)
    await studio.trim_clip(clip="a", start=0.2)
    await studio.set_speed(clip="a", speed=0.5)
    render = await studio.watch()
    assert footage.frame_numbers(render) == list(np.repeat(range(96, 120), 2))
    assert footage.onset(footage.samples(render)) == pytest.approx(0.6, abs=0.06)
