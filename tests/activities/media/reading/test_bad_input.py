"""A file that cannot be used is refused by name, and never retried."""

import os
import random
import struct
import zlib

import pytest

from studiobay.base.problems import Refusal
from tests.support import footage


async def refusal(studio, name):
    with pytest.raises(Refusal) as refused:
        await studio.ingest(src=name)
    [problem] = refused.value.problems
    assert name in problem.message and problem.hint
    assert str(studio.cache.root) not in problem.message
    assert not studio.cells
    return problem.message


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("empty.mp4", b"", "is empty"),
        ("notes.mp4", b"Remember to record the lesson.\n" * 50, "cannot be read"),
        ("noise.mov", random.Random(0).randbytes(50_000), "cannot be read"),
        ("page.mp4", b"<!doctype html><title>404</title>", "it is a web page"),
        ("slides.pdf", b"%PDF-1.7\n" + bytes(range(256)), "it is a PDF document"),
        ("logo.svg", b'<?xml version="1.0"?>\n<!-- A logo -->\n<svg/>', "it is an SVG drawing"),
        ("syncing.mp4", bytes(50_000), "it is blank"),
        ("pointer.mp4", b"version https://git-lfs.github.com/spec/v1\n", "it is a Git LFS pointer"),
        ("photo.cr3", b"\0\0\0\x18ftypcrx " + bytes(range(256)), "RAW photo"),
        ("captions.srt", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n", "subtitles"),
        ("wide.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n".encode("utf-16"), "subtitles"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_is_not_media(studio, tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    assert said in await refusal(studio, name)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("index last.mp4", footage.QUICK),
        ("index first.mp4", (*footage.QUICK, "-movflags", "+faststart")),
        ("a.mkv", footage.QUICK),
        ("a.avi", ()),
        ("a.flv", footage.QUICK),
        ("a.flac", ("-vn",)),
    ],
)
async def test_a_file_that_is_cut_off(studio, tmp_path, name, options):
    file = footage.video(tmp_path / name, 4, options=options)
    os.truncate(file, file.stat().st_size // 2)
    assert "is cut off" in await refusal(studio, name)


async def test_the_same_bytes_are_refused_under_the_name_that_they_come_with(studio, tmp_path):
    content = footage.video(tmp_path / "whole.mkv", 4).read_bytes()
    for name in ("first.mkv", "second.mkv"):
        (tmp_path / name).write_bytes(content[: len(content) // 2])
        assert (await refusal(studio, name)).startswith(f"{name} is cut off")


async def test_a_file_that_lacks_only_its_index_is_whole(studio, tmp_path):
    file = footage.video(tmp_path / "a.mkv", 4, options=(*footage.QUICK, "-g", 2))
    os.truncate(file, file.read_bytes().rindex(b"\x1cS\xbbk"))
    assert (await studio.ingest(src="a.mkv")).result["seconds"] == pytest.approx(4, abs=0.01)


async def test_a_file_that_is_encrypted(studio, tmp_path):
    keys = ("-encryption_scheme", "cenc-aes-ctr", "-encryption_key", "1" * 32, "-encryption_kid", "2" * 32)
    footage.video(tmp_path / "a.mp4", 0.5, options=(*footage.QUICK, *keys))
    assert "it is encrypted" in await refusal(studio, "a.mp4")


async def test_a_codec_that_ffmpeg_lacks_is_named(studio, tmp_path):
    file = footage.video(tmp_path / "a.mov", 0.5, options=("-c:v", "prores"))
    file.write_bytes(file.read_bytes().replace(b"apcn", b"brhq"))
    assert "no decoder for its picture (brhq)" in await refusal(studio, "a.mov")


async def test_a_picture_that_is_cut_off(studio, tmp_path):
    os.truncate(footage.still(tmp_path / "a.png"), 60)
    await refusal(studio, "a.png")


def png_header(width, height):
    content = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return content + struct.pack(">I", zlib.crc32(content))


def tiff_header(width, height):
    return struct.pack("<HHIIHHII", 256, 4, 1, width, 257, 4, 1, height)


@pytest.mark.parametrize(
    ("name", "header", "size"),
    [
        ("a.png", png_header, (16384, 16384)),
        ("wide.png", png_header, (16385, 90)),
        ("a.tiff", tiff_header, (30000, 20000)),
        ("a.jpg", lambda width, height: struct.pack(">HH", height, width), (30000, 20000)),
        ("a.bmp", lambda *size: struct.pack("<II", *size), (30000, 20000)),
        ("a.webp", lambda *size: struct.pack("<HH", *size), (16383, 16383)),
        ("a.gif", lambda *size: struct.pack("<HH", *size), (16383, 16383)),
        ("a.ivf", lambda *size: struct.pack("<HH", *size), (16383, 16383)),
        ("a.y4m", lambda *size: b"W%d H%d" % size, (20000, 20000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_picture_that_is_too_large_is_refused_with_its_size(studio, tmp_path, name, header, size):
    file = footage.video(tmp_path / name, 1, rate=1, sound=None, options=())
    file.write_bytes(file.read_bytes().replace(header(160, 90), header(*size)))
    assert "is too large, at {:,}×{:,} pixels".format(*size) in await refusal(studio, name)


async def test_what_a_crashed_recorder_saved_is_kept(studio, tmp_path):
    file = footage.numbered(tmp_path / "a.mkv", 4, options=(*footage.GOP, "-live", 1))
    os.truncate(file, file.stat().st_size * 3 // 4)
    await studio.ingest(src="a.mkv")
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch())[:60] == list(range(60))


@pytest.mark.parametrize(
    "playlist",
    ["#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"],
    ids=["hls", "concat"],
)
async def test_a_playlist_posing_as_a_video_opens_nothing_else(studio, tmp_path, playlist):
    other = footage.video(tmp_path / "other.ts")
    os.utime(other, (0, other.stat().st_mtime))
    (tmp_path / "a.mp4").write_text(playlist.format(other))
    await refusal(studio, "a.mp4")
    assert other.stat().st_atime == 0


async def test_the_original_is_left_as_it_was(studio, tmp_path):
    file = footage.video(tmp_path / "a.ts", 0.2)
    before = file.read_bytes(), file.stat().st_mtime_ns, file.stat().st_mode
    await studio.ingest(src="a.ts")
    await studio.assemble()
    await studio.watch()
    assert (file.read_bytes(), file.stat().st_mtime_ns, file.stat().st_mode) == before
