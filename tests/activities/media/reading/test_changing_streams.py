"""A stream may change its size, shape, rate or channels part-way."""

import numpy as np
import pytest

from studiobay.video.clips import Asset
from tests.support import footage

pytestmark = pytest.mark.slow

H264 = (*footage.QUICK, "-g", 5)
VP8 = ("-c:v", "libvpx", "-deadline", "realtime", "-g", 5, "-pix_fmt", "yuv420p")


def joined(file, parts):
    file.write_bytes(b"".join(part.read_bytes() for part in parts))
    return file


def remuxed(file, parts):
    """One stream of the parts' packets, with a clock that runs on."""
    (listing := file.with_suffix(".txt")).write_text("".join(f"file '{part.name}'\n" for part in parts))
    footage.ffmpeg("-f", "concat", "-safe", 0, "-i", listing, "-c", "copy", file)
    return file


@pytest.mark.parametrize(
    ("name", "options", "suffix", "join"),
    [
        ("a.mp4", H264, "ts", remuxed),
        ("a.mkv", H264, "ts", remuxed),
        ("a.webm", VP8, "webm", remuxed),
        ("a.flv", H264, "ts", remuxed),
        ("a.ts", H264, "ts", remuxed),
        ("restarting.ts", H264, "ts", joined),
        ("a.avi", ("-c:v", "mjpeg", "-pix_fmt", "yuvj420p"), "avi", remuxed),
    ],
    ids=lambda value: value if "." in str(value) and isinstance(value, str) else "",
)
async def test_each_frame_keeps_its_own_shape(studio, tmp_path, name, options, suffix, join):
    sizes = ("160x90", "90x160", "320x180", "120x90", "320x180")
    white = {"picture": "color=white", "sound": None, "options": options}
    parts = [footage.video(tmp_path / f"{n}.{suffix}", 0.5, size=size, **white) for n, size in enumerate(sizes)]
    await studio.bring(file := join(tmp_path / name, parts))
    await studio.place_clip(asset=file.stem)
    await studio.place_clip(asset=file.stem, start=0.7, end=1.2)
    lit = footage.frames(await studio.watch(), 128, 72)[..., 1] > 128
    widths = [*[128] * 15, *[40] * 15, *[128] * 15, *[96] * 15, *[128] * 15, *[40] * 9, *[128] * 6]
    assert lit[:, 36].sum(axis=1) == pytest.approx(widths, abs=1)
    assert lit[:, :, 64].all()


async def test_the_summary_tells_of_it_and_the_asset_has_the_largest_usual_size(studio, tmp_path):
    parts = [
        footage.video(tmp_path / f"{size}.ts", 0.5, size=size, sound=None, options=H264)
        for size in ("160x90", "320x180")
    ]
    remuxed(tmp_path / "a.mkv", parts)
    summary = (await studio.ingest(src="a.mkv")).summary
    assert "(0:01, 320×180); its size changes part-way (160×90, 320×180)" in summary


@pytest.mark.parametrize(("interlaced", "join"), [(False, remuxed), (True, joined)])
async def test_a_broadcast_that_changes_the_shape_of_its_pixels(studio, tmp_path, interlaced, join):
    options = ("-c:v", "mpeg2video", "-g", 5, *(("-flags", "+ildct+ilme") * interlaced))
    white = {"size": "176x144", "rate": 25, "picture": "color=white"}
    parts = [
        footage.video(tmp_path / f"{n}.ts", 1, options=(*options, "-aspect", shape), **white)
        for n, shape in enumerate(("16:9", "4:3", "16:9"))
    ]
    await studio.bring(join(tmp_path / "a.ts", parts))
    await studio.assemble()
    widths = (footage.frames(render := await studio.watch(), 128, 72)[12::25, 36, :, 1] > 128).sum(axis=1)
    assert widths == pytest.approx([128, 96, 128], abs=1)
    assert footage.samples(render)[120_000:130_000].std() > 0.05


async def test_a_change_of_size_just_before_the_end_is_told(studio, tmp_path):
    parts = [
        footage.video(tmp_path / f"{size}.ts", seconds, size=size, sound=None, options=H264)
        for size, seconds in (("160x90", 3), ("90x90", 0.1))
    ]
    assert (
        "changes part-way (160×90, 90×90)" in (await studio.ingest(src=remuxed(tmp_path / "a.mkv", parts).name)).summary
    )


async def test_a_turned_recording_that_changes_size(studio, tmp_path):
    parts = [
        footage.numbered(tmp_path / f"{size}.ts", 0.5, size=size, sound=None, then="transpose=clock", options=H264)
        for size in ("320x180", "160x90")
    ]
    await studio.bring(footage.turned(remuxed(tmp_path / "sideways.mp4", parts), tmp_path / "a.mp4", 90))
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch()) == [*range(15), *range(15)]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.nut"])
async def test_a_frame_rate_that_changes_loses_no_frame(studio, tmp_path, name):
    parts = [footage.numbered(tmp_path / f"{rate}.ts", 1, rate=rate, sound=None, options=H264) for rate in (25, 50)]
    await studio.bring(remuxed(tmp_path / name, parts))
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch())[:100] == [*np.repeat(range(25), 2), *range(50)]


def tones(folder, suffix, settings, options=()):
    """Two seconds for each rate and number of channels, each with its own pitch."""
    return [
        footage.sound(
            folder / f"{n}.{suffix}", 2, f"0.2*sin(2*PI*{400 + 400 * n}*t)", ("-ar", rate, "-ac", channels, *options)
        )
        for n, (rate, channels) in enumerate(settings)
    ]


CHANGES = ((44100, 1), (48000, 2), (32000, 1))
LAYOUTS = ((48000, 1), (48000, 6), (48000, 2))


@pytest.mark.parametrize(
    ("name", "suffix", "settings", "options", "join"),
    [
        ("a.mp3", "mp3", CHANGES, (), joined),
        ("bare.mp3", "mp3", CHANGES, ("-write_xing", 0, "-id3v2_version", 0), joined),
        ("a.aac", "aac", CHANGES, (), joined),
        ("a.ac3", "ac3", LAYOUTS, (), joined),
        ("a.ogg", "ogg", CHANGES, (), joined),
        ("a.opus", "opus", LAYOUTS, (), joined),
        ("a.flac", "flac", CHANGES, (), joined),
        ("a.wav", "wav", CHANGES, (), joined),
        ("a.mkv", "ts", LAYOUTS, ("-c:a", "ac3"), remuxed),
        ("a.ts", "ts", LAYOUTS, ("-c:a", "aac"), remuxed),
        ("restarting.ts", "ts", CHANGES, ("-c:a", "mp2"), joined),
    ],
    ids=lambda value: value if "." in str(value) and isinstance(value, str) else "",
)
async def test_all_of_the_sound_is_heard_at_its_own_pitch_and_time(
    studio, tmp_path, name, suffix, settings, options, join
):
    await studio.bring(file := join(tmp_path / name, tones(tmp_path, suffix, settings, options)))
    # Each part brings its own priming and padding.
    assert float(studio.project.get(Asset, file.stem).seconds) == pytest.approx(6, abs=0.2)
    await studio.assemble(style="podcast")
    sound = footage.samples(await studio.watch())
    pieces = [sound[round(48000 * time) :][:4800] for time in (0.2, 1.8, 2.25, 3.7, 4.25, 5.7)]
    assert [footage.pitch(piece) for piece in pieces] == [400, 400, 800, 800, 1200, 1200]
    assert min(abs(piece).max() for piece in pieces) > 0.02
