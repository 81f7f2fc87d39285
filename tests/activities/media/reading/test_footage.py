"""Any footage comes out upright, in proportion, in its own colours and in sync."""

import struct

import numpy as np
import pytest

from studiobay.video.clips import Asset
from tests.support import footage
from tests.support.footage import QUICK
from tests.support.recordings import recording

pytestmark = pytest.mark.slow

COLOURS = np.array([[(200, 40, 40), (40, 180, 60)], [(40, 60, 200), (220, 220, 220)]])
MPEG2 = ("-c:v", "mpeg2video", "-bf", 2, "-b:v", "2M", "-minrate", "2M", "-maxrate", "2M", "-bufsize", "1M")
ONE_FRAME = ("-frames:v", 1, "-update", 1, "-q:v", 2)
QUARTERS = (
    "color=0xC82828,format=rgb24,"
    "geq=r='if(lt(Y,H/2),if(lt(X,W/2),200,40),if(lt(X,W/2),40,220))'"
    ":g='if(lt(Y,H/2),if(lt(X,W/2),40,180),if(lt(X,W/2),60,220))'"
    ":b='if(lt(Y,H/2),if(lt(X,W/2),40,60),if(lt(X,W/2),200,220))'"
)


def quarters(path, then="", **traits):
    return footage.video(path, 0.1, picture=",".join(filter(None, (QUARTERS, then))), sound=None, **traits)


def with_orientation(jpeg, code):
    """Give it the Exif tag with which a phone says how it was held."""
    exif = b"Exif\0\0MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, code, 0, 0)
    jpeg.write_bytes(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg.read_bytes()[2:])
    return jpeg


def tagged(matrix, levels="tv", pixels="yuv420p"):
    tag = {"bt601": "smpte170m", "bt709": "bt709"}[matrix]
    return {
        "then": f"scale=out_color_matrix={matrix}:out_range={levels},format={pixels}",
        "options": ("-c:v", "libx264", "-preset", "ultrafast", "-colorspace", tag, "-color_range", levels),
    }


def shape_and_colours(frame):
    """The width over the height of what is not black, and the middle of each of its quarters."""
    rows, columns = (np.flatnonzero((frame.max(axis=2) > 60).any(axis=axis)) for axis in (1, 0))
    middles = [[lit[len(lit) // 4], lit[len(lit) * 3 // 4]] for lit in (rows, columns)]
    return len(columns) / len(rows), frame[np.ix_(*middles)]


async def test_every_kind_of_picture_keeps_its_shape_and_colours_in_one_timeline(studio, tmp_path):
    sideways = quarters(tmp_path / "sideways.mp4", "transpose=clock")
    kinds = {
        quarters(tmp_path / "untagged.mp4"): 16 / 9,
        quarters(tmp_path / "601.mp4", **tagged("bt601")): 16 / 9,
        quarters(tmp_path / "709.mp4", **tagged("bt709")): 16 / 9,
        quarters(tmp_path / "full range.mp4", **tagged("bt709", "pc")): 16 / 9,
        quarters(tmp_path / "10 bits.mov", **tagged("bt709", pixels="yuv422p10le")): 16 / 9,
        quarters(tmp_path / "odd.mkv", size="161x121", **tagged("bt709", pixels="yuv444p")): 4 / 3,
        quarters(tmp_path / "anamorphic.mp4", "setsar=2/3", size="180x90"): 4 / 3,
        quarters(tmp_path / "portrait.mp4", size="90x160"): 9 / 16,
        footage.turned(sideways, tmp_path / "rotated.mp4", 90): 16 / 9,
        quarters(tmp_path / "mjpeg.avi", options=("-c:v", "mjpeg", "-q:v", 2)): 16 / 9,
        quarters(tmp_path / "rgb.mov", options=("-c:v", "qtrle")): 16 / 9,
        quarters(tmp_path / "animation.gif", "split[a][b];[a]palettegen[p];[b][p]paletteuse", options=()): 16 / 9,
        quarters(tmp_path / "still.png", options=ONE_FRAME): 16 / 9,
        with_orientation(quarters(tmp_path / "photo.jpg", "transpose=cclock", size="121x91", options=ONE_FRAME), 6): 4
        / 3,
    }
    await studio.bring(*kinds)
    for file in kinds:
        await studio.place_clip(asset=file.stem, end=0.1)

    render = await studio.watch(crf=10)

    for (file, shape), frame in zip(kinds.items(), footage.frames(render, 320, 180)[1::3], strict=True):
        seen_shape, seen = shape_and_colours(frame)
        assert seen_shape == pytest.approx(shape, rel=0.03), file.name
        assert np.abs(seen - COLOURS).max() <= 6, file.name
    video = footage.streams(render)["video"]
    tags = ("pix_fmt", "sample_aspect_ratio", "color_range", "color_space", "color_transfer", "color_primaries")
    assert [video[tag] for tag in tags] == ["yuv420p", "1:1", "tv", "bt709", "bt709", "bt709"]
    assert "side_data_list" not in video


@pytest.mark.parametrize(("transfer", "white"), [("arib-std-b67", 0.75), ("smpte2084", 0.58)], ids=["HLG", "PQ"])
async def test_hdr_is_tone_mapped_so_that_white_is_bright_and_colours_are_not_washed_out(
    studio, tmp_path, transfer, white
):
    # Reference white beside a pure red of BT.709's.
    red = {"arib-std-b67": (0.656, 0.307, 0.151), "smpte2084": (0.532, 0.327, 0.220)}[transfer]
    halves = ":".join(f"{plane}='255*if(lt(X,W/2),{white},{part})'" for plane, part in zip("rgb", red, strict=True))
    picture = f"color,format=rgb24,geq={halves},scale=out_color_matrix=bt2020,format=yuv420p10le"
    picture += f",setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc"
    tags = ("-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc")
    await studio.bring(footage.video(tmp_path / "a.mp4", 0.1, picture=picture, options=("-c:v", "libx264", *tags)))
    await studio.assemble()
    seen_white, seen_red = footage.frames(await studio.watch(crf=10))[0, 9, [8, 24]]
    assert seen_white.min() > 200 and np.ptp(seen_white) < 8
    assert seen_red[0] > 180 and seen_red[1:].max() < 70


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", (*QUICK, "-flags", "+ildct")), ("a.mpg", (*MPEG2, "-flags", "+ildct+ilme"))]
)
async def test_interlaced_footage_shows_no_combing(studio, tmp_path, name, codec):
    moving = "color,format=yuv420p,geq=lum='16+200*between(X-8*N,0,30)':cb=128:cr=128,interlace=lowpass=0"
    await studio.bring(footage.video(tmp_path / name, 0.4, size="320x180", rate=50, picture=moving, options=codec))
    await studio.assemble()
    frame = footage.frames(await studio.watch(crf=10), 320, 180)[4, 20:160, :, 1]
    assert frame.max() > 200
    assert np.abs(np.diff(frame, axis=0)).max() < 40


H264 = (*footage.GOP, "-c:a", "aac")
CONTAINERS = {
    "a.mp4": H264,
    "late.mp4": (*H264, "-output_ts_offset", 7),
    "late.mkv": (*H264, "-output_ts_offset", 7),
    "fragments.mp4": (*H264, "-movflags", "frag_keyframe+empty_moov+delay_moov"),
    "no duration.mkv": (*footage.GOP, "-c:a", "libopus", "-live", 1),
    "surround.mov": (*H264, "-af", "pan=5.1|FC=c0", "-ar", 44100),
    "a.webm": ("-c:v", "libvpx", "-deadline", "realtime", "-g", 20, "-pix_fmt", "yuv420p", "-c:a", "libopus"),
    "a.ts": H264,
    "a.flv": H264,
    "a.avi": ("-c:v", "mpeg4", "-q:v", 2, "-c:a", "pcm_s16le"),
    "a.mpg": MPEG2,
}


@pytest.mark.parametrize("name", CONTAINERS)
async def test_a_cut_from_any_container_has_the_right_frames_with_the_sound_in_sync(studio, tmp_path, name):
    file = footage.numbered(tmp_path / name, 3, sound=footage.bursts([(2, 3)]), options=CONTAINERS[name])
    await studio.bring(file)
    assert float(studio.project.get(Asset, file.stem).seconds) == pytest.approx(3, abs=0.01)
    await studio.place_clip(asset=file.stem, start=1.5, end=2.5)
    render = await studio.watch()
    assert footage.frame_numbers(render) == list(range(45, 75))
    # The other containers do not always say how much of the sound only primes the decoder.
    priming = 0.002 if name in ("a.mp4", "surround.mov", "a.avi") else 0.025
    assert footage.onset(footage.samples(render)) == pytest.approx(0.5, abs=priming)


async def test_sound_that_starts_late_or_ends_early_does_not_shift_the_next_clip(studio, tmp_path):
    picture, sound = footage.numbered(tmp_path / "p.mp4", 2, sound=None), footage.sound(tmp_path / "s.wav", 0.5)
    footage.ffmpeg("-i", picture, "-itsoffset", 0.5, "-i", sound, "-c", "copy", tmp_path / "a.mkv")
    await studio.bring(tmp_path / "a.mkv")
    await studio.place_clip(asset="a")
    await studio.place_clip(asset="a")
    sounding = np.abs(footage.samples(await studio.watch())).reshape(8, -1)[:, 100:-100].max(axis=1) > 0.01
    assert np.flatnonzero(sounding).tolist() == [1, 5]


async def test_the_last_frame_is_held_while_the_sound_goes_on(studio, tmp_path):
    picture, sound = footage.numbered(tmp_path / "p.mp4", 1, sound=None), footage.sound(tmp_path / "s.wav", 2)
    footage.ffmpeg("-i", picture, "-i", sound, "-c", "copy", tmp_path / "a.mkv")
    await studio.bring(tmp_path / "a.mkv")
    await studio.place_clip(asset="a", start=0.9)
    await studio.place_clip(asset="a", start=1.9)
    assert footage.frame_numbers(await studio.watch()) == [27, 28] + [29] * 34


async def test_a_recording_that_changes_size_midway_loses_no_frame(studio, tmp_path):
    parts = (footage.numbered(tmp_path / f"{size}.ts", 0.5, size=size, sound=None) for size in ("160x90", "320x180"))
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    await studio.bring(tmp_path / "a.ts")
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch()) == [*range(15), *range(15)]


async def test_cover_art_is_not_a_video_and_is_shown_over_its_sound(studio, tmp_path):
    sound, art = footage.sound(tmp_path / "s.wav", 1), footage.still(tmp_path / "art.png")
    footage.ffmpeg("-i", sound, "-i", art, "-map", 0, "-map", 1, "-c:v", "copy", tmp_path / "a.mp3")
    await studio.bring(tmp_path / "a.mp3")
    assert not studio.project.get(Asset, "a").is_video
    await studio.assemble(style="podcast")
    frames = footage.frames(await studio.watch())
    assert len(frames) == pytest.approx(30, abs=1)
    assert np.abs(frames - (255, 0, 0)).max() < 8


@pytest.mark.parametrize("name", ["-y it's: 100% [a], b;c%03d.mp4", "concat:日本語 é.MP4", "no suffix", "really.m3u8"])
async def test_any_file_name_will_do(studio, tmp_path, name):
    footage.numbered(tmp_path / "a.mp4", 0.1).rename(tmp_path / name)
    await studio.ingest(src=name)
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch()) == [0, 1, 2]


async def test_real_recordings_of_every_kind_render_in_one_timeline(studio):
    names = ("SAR-2by3.mp4", "fire2.mp4", "no_duration.webm", "hlg10-color-test.mp4", "sample_portrait.mp4")
    await studio.set_format(rate=30)
    for name in names:
        await studio.bring(file := recording(name))
        await studio.place_clip(asset=file.stem, start=0.1, end=0.3)
    assert len(footage.frames(await studio.watch())) == 6 * len(names)
