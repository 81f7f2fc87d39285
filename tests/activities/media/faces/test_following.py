"""Real faces, through ffmpeg and the real models."""

import asyncio
from fractions import Fraction

import pytest
from pytest import approx

from studiobay_activities.media.faces.following import Followed, follow_face
from studiobay_activities.media.job import media_job
from tests.support.faces import HOPPER, Person, cuts, moving_face, scene, view_at
from tests.support.footage import GOP, QUICK, converted, ffmpeg, sound, turned, video


@pytest.fixture
def follow(studio):
    async def follow(file, *stretches, progress=lambda share: None):
        wanted = [(Fraction(start), Fraction(end)) for start, end in stretches or [(0, 1000)]]
        with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
            return await follow_face(job, await studio.media.add(file), file.name, wanted, progress)

    return follow


def cached_blocks(studio):
    return {file: file.stat().st_ino for file in studio.cache.root.glob("faces/*")}


async def test_the_view_rests_on_a_face_and_goes_with_it_in_one_move(follow, tmp_path):
    points = [(0, 0.25, 0.4), (3, 0.25, 0.4), (5, 0.7, 0.4), (8, 0.7, 0.4)]
    found = await follow(moving_face(tmp_path / "walk.mp4", points))
    assert [key[1:] for key in found.keys] == [approx((0.25, 0.4), abs=0.02), approx((0.7, 0.4), abs=0.02)]
    assert all(abs(view_at(found.keys, n / 10)[0] - Person(points).at(n / 10)[0]) < 0.088 for n in range(80))
    assert found.presence == 1


@pytest.mark.parametrize("frame", [37, 480], ids=["between samples", "between blocks"])
async def test_the_view_cuts_on_the_very_frame_at_which_the_shot_changes(follow, tmp_path, frame):
    rate = Fraction(30000, 1001)
    at = float((frame - 0.5) / rate)
    person = Person(lambda second: (0.3 if second < at else 0.42, 0.5))
    traits = {"size": (160, 90), "rate": float(rate), "wall": lambda second: 60 if second < at else 130}
    found = await follow(scene(tmp_path / "cut.mp4", at + 1, [person], options=GOP, **traits), (at - 1, at + 1))
    before, after = (view_at(found.keys, float(n / rate))[0] for n in (frame - 1, frame))
    assert (before, after) == approx((0.3, 0.42), abs=0.02)
    assert len(found.keys) == 2


async def test_the_view_cuts_to_whoever_speaks_though_the_other_is_larger(follow, tmp_path):
    left = Person([(0, 0.25, 0.5)], 0.26, speaks=[(0, 4)])
    right = Person([(0, 0.75, 0.5)], 0.33, HOPPER, speaks=[(4, 8)])
    found = await follow(scene(tmp_path / "two.mp4", 8, [left, right], size=(480, 270)))
    assert [x for _, x, _ in found.keys] == approx([0.25, 0.75], abs=0.02)
    assert cuts(found.keys) == approx([4], abs=0.6)


async def test_a_webcam_inset_is_no_face_but_a_far_speaker_of_that_size_is(follow, tmp_path):
    inset = scene(tmp_path / "screen.mp4", 1, [Person([(0, 0.88, 0.5)], 0.11)], size=(640, 360), screen=True)
    far = scene(tmp_path / "hall.mp4", 1, [Person([(0, 0.88, 0.5)], 0.11)], size=(640, 360))
    assert await follow(inset) == Followed((), 0)
    assert (await follow(far)).keys == (approx((0, 0.88, 0.5), abs=0.02),)


def _rotated(upright, to):
    return turned(converted(upright, to.with_name("side.mp4"), "-vf", "transpose=clock", *QUICK), to, 90)


def _anamorphic(upright, to):
    return converted(upright, to, "-vf", "scale=iw/2:ih,setsar=2", *QUICK)


def _hdr(upright, to):
    tags = ("-color_trc", "arib-std-b67", "-color_primaries", "bt2020", "-colorspace", "bt2020nc")
    return converted(upright, to, "-vf", "setparams=color_trc=arib-std-b67:color_primaries=bt2020", *QUICK, *tags)


def _variable_and_late(upright, to):
    uneven = ("-vf", "select='gte(t,1)+not(mod(n,3))'", "-fps_mode", "passthrough", "-output_ts_offset", 7)
    return converted(upright, to.with_suffix(".mkv"), *uneven, "-an", *QUICK)


@pytest.mark.parametrize("made", [_rotated, _anamorphic, _hdr, _variable_and_late])
async def test_places_are_those_of_the_frame_as_shown_and_times_those_of_clips(follow, tmp_path, made):
    person = Person(lambda second: (0.2, 0.35) if second < 1.5 else (0.8, 0.6))
    found = await follow(made(scene(tmp_path / "upright.mp4", 3, [person]), tmp_path / "odd.mp4"))
    assert [key[1:] for key in found.keys] == [approx((0.2, 0.35), abs=0.03), approx((0.8, 0.6), abs=0.03)]
    assert cuts(found.keys) == approx([1.5 - 1 / 24], abs=0.04)


async def test_a_still_has_one_key(follow, tmp_path):
    ffmpeg("-i", moving_face(tmp_path / "a.mp4", [(0.1, 0.7, 0.4)]), "-frames:v", 1, photo := tmp_path / "photo.png")
    assert await follow(photo, (2, 5)) == Followed((approx((0, 0.7, 0.4), abs=0.02),), 1)


async def test_footage_with_no_face_or_no_picture_has_no_keys(follow, tmp_path):
    assert await follow(video(tmp_path / "bars.mp4", 1)) == Followed((), 0)
    assert await follow(sound(tmp_path / "tone.wav", 1)) == Followed((), 0)


async def test_only_the_blocks_of_the_stretches_are_searched_once_and_only_their_time_counts(follow, studio, tmp_path):
    person = Person(lambda second: (0.7, 0.5) if 34 <= second < 36 else None)
    file, shares = scene(tmp_path / "long.mp4", 38, [person], size=(160, 90), rate=6), []
    found = await follow(file, (33, 37), progress=shares.append)
    blocks = cached_blocks(studio)
    assert (found.presence, len(blocks), shares) == (approx(0.5, abs=0.05), 1, [1])
    assert await follow(file, (33, 37)) == found
    assert await follow(file, (36.5, 38)) == Followed((), 0)
    assert cached_blocks(studio) == blocks


async def test_a_cancelled_search_goes_no_further_and_keeps_the_blocks_that_it_finished(follow, studio, tmp_path):
    file = moving_face(tmp_path / "long.mp4", [(16 * 6, 0.5, 0.5)], size=(96, 54), rate=2, face=0.4)
    search = asyncio.ensure_future(follow(file, progress=lambda share: search.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await search
    assert 1 <= len(cached_blocks(studio)) <= 2
