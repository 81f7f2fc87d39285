"""Titles, overlays, fades and framing, as they are seen in the render."""

import numpy as np
import pytest

from studiobay.video.render import Render
from tests.support import footage

RED, BLUE, BLACK = (255, 0, 0), (0, 0, 255), (0, 0, 0)


def near(colour, within=12):
    return pytest.approx(colour, abs=within)


@pytest.fixture
async def red(studio, tmp_path):
    """A second of red on the timeline at 10 frames a second, and a blue still beside it."""
    await studio.bring(footage.video(tmp_path / "red.mp4", 1, picture="color=red"))
    await studio.bring(footage.still(tmp_path / "blue.png", "blue"))
    await studio.set_format(rate=10)
    await studio.assemble()


def frames_with_ink(frames):
    return np.flatnonzero(frames[..., 1].max(axis=(1, 2)) > 150).tolist()


async def test_a_title_is_seen_on_exactly_its_frames_and_in_its_place(studio, red):
    await studio.add_title(text="Ada Lovelace", subtitle="Teacher", at=0.2, seconds=0.3)
    await studio.add_title(text="Part one", style="top", at=0.8, seconds=0.1)
    frames = footage.frames(await studio.watch(), 320, 180)
    assert frames_with_ink(frames) == [2, 3, 4, 8]
    assert frames_with_ink(frames[:, 100:, :160]) == [2, 3, 4]
    assert frames_with_ink(frames[:, :40]) == [8]


async def test_text_that_looks_like_markup_is_drawn_letter_for_letter(studio):
    """Each text has one more letter than the one before it, and so must be wider, on a line of the same height."""
    typed = r"""|{\b1}\N\h'%{n}:",;[&é|"""
    await studio.set_format(rate=1)
    await studio.add_title_card(text="|", seconds=len(typed))
    await studio.mix_audio(mute=True)
    for count in range(1, len(typed)):
        await studio.add_title(text=typed[:count] + "|", style="top", at=count, seconds=1)
    ink = footage.frames(await studio.watch(crf=10), 640, 360)[1:, :120, :, 1] > 128
    heights, widths = (np.array([np.ptp(np.flatnonzero(one.any(axis=axis))) for one in ink]) for axis in (1, 0))
    assert np.diff(widths).min() >= 3
    assert np.ptp(heights) <= 2


async def test_other_alphabets_are_drawn_and_a_letter_that_no_font_has_is_named(studio):
    await studio.add_title_card(text="Привет Ελλάδα שלום مرحبا", seconds=0.1)
    assert frames_with_ink(footage.frames(await studio.watch(), 320, 180)) == [0, 1, 2]
    assert studio.rendered.result["notes"] == []
    await studio.add_title(text="a \U00018b00")
    await studio.watch()
    assert "no font has \U00018b00" in studio.rendered.warnings[0]


@pytest.mark.parametrize("text", ["word " * 60, "w" * 300], ids=["words", "one word"])
async def test_long_text_stays_inside_the_frame(studio, text):
    await studio.add_title_card(text=text, seconds=0.04)
    ink = footage.frames(await studio.watch(), 320, 180)[0, ..., 1] > 100
    assert ink.any() and ink.sum() == ink[4:-4, 4:-4].sum()


async def test_b_roll_covers_the_picture_for_its_frames_and_the_sound_goes_on(studio, tmp_path):
    await studio.bring(footage.numbered(tmp_path / "a.mp4", 1), footage.numbered(tmp_path / "b.mp4", 4, sound="0"))
    await studio.place_clip(asset="a")
    await studio.add_overlay(asset="b", at=0.2, start=3, end=3.5)
    render = await studio.watch()
    assert footage.frame_numbers(render) == [*range(6), *range(90, 105), *range(21, 30)]
    assert np.abs(footage.samples(render)[20_000:21_000]).max() > 0.1


async def test_a_picture_in_the_picture_sits_in_its_corner_and_keeps_what_is_transparent(studio, red, tmp_path):
    await studio.bring(footage.still(tmp_path / "tint.png", "lime@0.5"))
    await studio.add_overlay(asset="blue", place="bottom_right", at=0.5)
    await studio.add_overlay(asset="tint", place="top_left")
    frames = footage.frames(await studio.watch())
    assert (frames[4, 14, 26], frames[5, 14, 26], frames[5, 9, 16]) == (near(RED), near(BLUE), near(RED))
    assert frames[0, 3, 5] == near((128, 128, 0))


async def test_what_is_transparent_in_a_still_on_the_timeline_is_black(studio, tmp_path):
    await studio.bring(footage.still(tmp_path / "tint.png", "lime@0.5"))
    await studio.place_clip(asset="tint", end=0.1)
    assert footage.frames(await studio.watch())[0, 9, 16] == near((0, 128, 0))


async def test_a_clip_fades_from_and_to_black_and_silence(studio, red):
    await studio.fade_clip(clip="red", fade_in=0.4, fade_out=0.4)
    render = await studio.watch()
    assert footage.frames(render)[:, 9, 16, 0] == near([0, 64, 128, 191, 255, 255, 191, 128, 64, 0])
    peaks = np.abs(footage.samples(render)).reshape(20, -1).max(axis=1)
    assert max(peaks[0], peaks[-1]) < 0.3 * peaks[10]


async def test_a_crossfade_dissolves_one_clip_into_the_next_and_shortens_the_episode(studio, red):
    await studio.place_clip(asset="blue", end=1)
    await studio.fade_clip(clip="blue", crossfade=0.4)
    middle = footage.frames(await studio.watch())[:, 9, 16]
    assert middle[:, 2] == near([0] * 7 + [64, 128, 191] + [255] * 6)
    assert middle[:, 0] + middle[:, 2] == near([255] * 16)


async def test_a_fade_carries_on_across_the_edge_of_a_chunk(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 10, picture="color=white", sound=None))
    await studio.place_clip(asset="a", start=7.5, end=9.5)
    await studio.fade_clip(clip="a", fade_in=2)
    assert footage.frames(await studio.watch())[:, 9, 16, 1] == near(np.arange(60) * 255 / 60, 6)
    assert studio.rendered.result["chunks_encoded"] == 2


@pytest.mark.parametrize(("preset", "size"), [("vertical", (1080, 1920)), ("square", (1080, 1080))])
async def test_wide_footage_is_fitted_or_cropped_to_another_shape(studio, red, preset, size):
    await studio.trim_clip(clip="red", end=0.1)
    for fit, top in (("fit", BLACK), ("crop", RED)):
        render = await studio.watch(preset=preset, fit=fit, speed="ultrafast")
        video, [frame] = footage.streams(render)["video"], footage.frames(render)
        assert (video["width"], video["height"]) == size
        assert (frame[0, 16], frame[9, 16]) == (near(top), near(RED))


@pytest.mark.parametrize(("size", "preset"), [("320x240", "720p"), ("1440x900", "1080p"), ("90x160", "vertical")])
async def test_a_render_is_sized_to_its_footage_unless_told(studio, tmp_path, size, preset):
    await studio.bring(footage.video(tmp_path / "a.mp4", 0.1, size=size, sound=None))
    await studio.assemble()
    await studio.render(speed="ultrafast")
    assert studio.project.get(Render).preset == preset


async def test_sound_alone_plays_over_the_backdrop(studio, tmp_path):
    await studio.bring(footage.sound(tmp_path / "talk.wav", 0.5), footage.still(tmp_path / "art.png", "lime"))
    await studio.assemble(style="podcast")
    assert footage.frames(await studio.watch())[:, 9, 16, 1] == near([255] * 15)
    await studio.set_backdrop()
    assert footage.frames(await studio.watch()).max() < 50
