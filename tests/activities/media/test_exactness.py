"""Every frame and every sample lands where the timeline says."""

import random
from fractions import Fraction

import numpy as np
import pytest

from tests.support import footage


@pytest.mark.slow
async def test_every_frame_is_the_right_one_over_100_cuts_and_the_sound_keeps_up(studio, tmp_path):
    rate, chance = Fraction(30000, 1001), random.Random(1)
    ramp = "0.3*sin(2*PI*(300*t+20*t*t))"
    source = footage.numbered(tmp_path / "a.mov", 30, rate=rate, sound=ramp, options=(*footage.GOP, "-c:a", "alac"))
    await studio.bring(source)
    cuts = [(first := chance.randrange(880), first + chance.choice([1, 2, 3, 5, 11])) for _ in range(101)]
    for first, end in cuts:
        await studio.place_clip(asset="a", start=float(first / rate), end=float(end / rate))

    # Unlike `ultrafast`, this preset reorders frames.
    render = await studio.watch(speed="veryfast")

    assert footage.frame_numbers(render) == [number for cut in cuts for number in range(*cut)]
    shown = footage.packet_times(render)
    assert sorted(shown) == pytest.approx([float(number / rate) for number in range(len(shown))], abs=1e-5)
    heard, recorded, at = footage.samples(render), footage.samples(source), 0
    assert len(heard) == round(len(shown) / rate * 48000)
    for first, end in cuts:
        here, there = (round(frame / rate * 48000) + 300 for frame in (at, first))
        assert np.corrcoef(heard[here : here + 1000], recorded[there : there + 1000])[0, 1] > 0.98
        at += end - first


async def test_a_clip_that_spans_chunks_loses_no_frame_at_their_edges(studio, tmp_path):
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 19, options=footage.GOP))
    await studio.place_clip(asset="a", start=7, end=18)
    assert footage.frame_numbers(await studio.watch()) == list(range(210, 540))
    assert studio.rendered.result["chunks_encoded"] == 3


async def test_a_variable_frame_rate_shows_the_frame_that_was_on_screen_at_each_moment(studio, tmp_path):
    kept = [number for number in range(120) if number % 7 in (0, 1, 2, 5) and not 50 < number < 75]
    dropping = r"select='(lt(mod(n\,7)\,3)+eq(mod(n\,7)\,5))*not(between(n\,51\,74))'"
    await studio.bring(
        footage.numbered(tmp_path / "a.mp4", 4, then=dropping, options=(*footage.GOP, "-fps_mode", "vfr"))
    )
    await studio.set_format(rate=30)
    for start, end in ((2, 3), (0.1, 0.5), (3.3, 3.9)):
        await studio.place_clip(asset="a", start=start, end=end)
    wanted = [*range(60, 90), *range(3, 15), *range(99, 117)]
    assert footage.frame_numbers(await studio.watch()) == [max(k for k in kept if k <= at) for at in wanted]


async def test_footage_of_other_rates_takes_the_first_clips_and_moves_evenly(studio, tmp_path):
    await studio.bring(*(footage.numbered(tmp_path / f"{rate}.mkv", 1, rate=rate) for rate in (30, 60, 15)))
    await studio.assemble()
    numbers = footage.frame_numbers(await studio.watch())
    assert numbers == [*range(30), *range(0, 60, 2), *(number // 2 for number in range(30))]


@pytest.mark.parametrize(("speed", "numbers"), [(2, range(30, 90, 2)), (0.5, [n // 2 for n in range(60, 180)])])
async def test_speed_changes_the_pace_of_picture_and_sound_but_not_the_pitch(studio, tmp_path, speed, numbers):
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 4, sound=footage.bursts([(2, 4)])))
    await studio.place_clip(asset="a", start=1, end=3)
    await studio.set_speed(clip="a", speed=speed)
    render = await studio.watch()
    assert footage.frame_numbers(render) == list(numbers)
    heard = footage.samples(render)
    assert footage.onset(heard) == pytest.approx(1 / speed, abs=0.04)
    assert footage.pitch(heard) == pytest.approx(440, abs=3)


@pytest.mark.slow
async def test_aac_is_in_step_and_seamless_across_the_pieces_that_it_is_made_in(studio, tmp_path):
    await studio.bring(footage.sound(tmp_path / "a.wav", 45, "0.2*sin(2*PI*(200*t+5*t*t))"))
    await studio.set_format(rate=1)
    await studio.place_clip(asset="a")
    exact = footage.samples(await studio.watch())
    render = await studio.watch(audio="aac")
    assert np.abs(footage.samples(render)[: len(exact)] - exact)[2400:-2400].max() < 0.02
    assert {stream["duration"] for stream in footage.streams(render).values()} == {"45.000000"}
