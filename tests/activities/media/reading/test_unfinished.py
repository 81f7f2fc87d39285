"""What a recorder saved before it crashed is kept, with a note."""

import os
import re
import struct

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from tests.support import footage

pytestmark = pytest.mark.slow

FRAGMENTS = ("-movflags", "frag_keyframe+empty_moov+delay_moov")
H264 = (*footage.GOP, "-g", 15)
LIVE = {
    "a.mp4": (*H264, *FRAGMENTS),
    "a.mov": (*H264, *FRAGMENTS, "-c:a", "pcm_s16le"),
    "a.mkv": (*H264, "-c:a", "aac"),
    "a.webm": ("-c:v", "libvpx", "-deadline", "realtime", "-pix_fmt", "yuv420p"),
    "a.flv": (*H264, "-c:a", "aac"),
    "a.ts": H264,
    "a.avi": ("-c:v", "mjpeg", "-q:v", 2, "-c:a", "pcm_s16le"),
}
FORMATS = {".mkv": "matroska", ".ts": "mpegts", ".m4a": "mp4", ".aac": "adts"}


def written_live(file, source, options):
    """As through a pipe, so that the writer cannot go back to its header."""
    file.write_bytes(footage.ffmpeg("-i", source, *options, "-f", FORMATS.get(file.suffix, file.suffix[1:]), "-"))
    return file


def crashed(file, share=0.7):
    os.truncate(file, int(file.stat().st_size * share) | 1)
    return file


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return footage.numbered(
        tmp_path_factory.mktemp("source") / "a.nut", 4, options=(*footage.QUICK, "-c:a", "pcm_s16le")
    )


@pytest.mark.parametrize("name", LIVE)
async def test_every_frame_that_is_kept_is_whole_and_has_its_sound(studio, tmp_path, source, name):
    crashed(written_live(tmp_path / name, source, LIVE[name]))
    [warning] = (await studio.ingest(src=name)).warnings
    assert "did not finish" in warning and name in warning
    await studio.assemble()
    render = await studio.watch()
    numbers = footage.frame_numbers(render)
    assert numbers == list(range(len(numbers))) and 60 <= len(numbers) <= 90
    assert abs(footage.samples(render)[-2400:-480]).max() > 0.05


@pytest.mark.parametrize("name", LIVE)
async def test_a_live_recording_that_ended_well_loses_nothing(studio, tmp_path, source, name):
    written_live(tmp_path / name, source, LIVE[name])
    done = await studio.ingest(src=name)
    assert (done.result["seconds"], done.warnings) == (pytest.approx(4, abs=0.002), [])


async def test_a_crash_at_any_point_of_a_fragment(studio, tmp_path, source):
    whole = written_live(tmp_path / "whole.mp4", source, LIVE["a.mp4"]).read_bytes()
    fifth = [at - 4 for at in range(len(whole)) if whole.startswith(b"moof", at)][4]
    data = whole.index(b"mdat", fifth) - 4
    for number, size in enumerate((fifth + 3, fifth + 30, fifth + 120, data, data + 8, data + 40)):
        (tmp_path / f"{number}.mp4").write_bytes(whole[:size])
        assert (await studio.ingest(src=f"{number}.mp4")).result["seconds"] == pytest.approx(2, abs=0.14), number


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.wav", ()), ("a.aiff", ()), ("a.ogg", ()), ("a.opus", ()), ("a.m4a", ("-frag_duration", 500_000, *FRAGMENTS))],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_sound_alone(studio, tmp_path, name, options):
    source = footage.sound(tmp_path / "source.wav", 8, "random(0)/4")
    crashed(written_live(tmp_path / name, source, options))
    done = await studio.ingest(src=name)
    assert "did not finish" in done.warnings[0]
    assert 4 < done.result["seconds"] < 6


@pytest.mark.parametrize("stated", [0, 96_000])
async def test_a_wav_file_is_heard_past_the_length_that_was_last_written_down(studio, tmp_path, stated):
    content = bytearray(footage.sound(file := tmp_path / "a.wav", 3).read_bytes())
    data = content.index(b"data") + 4
    struct.pack_into("<I", content, data, stated)
    struct.pack_into("<I", content, 4, data - 4 + stated)
    file.write_bytes(content)
    await studio.bring(file)
    assert studio.project.get(Asset, "a").seconds == 3
    await studio.assemble(style="podcast")
    assert abs(footage.samples(await studio.watch())[-4800:]).max() > 0.05


@pytest.mark.parametrize("name", ["a.mp3", "a.wav"])
async def test_half_a_download_of_sound_is_used_with_a_note(studio, tmp_path, name):
    crashed(footage.sound(tmp_path / name, 4), 0.5)
    done = await studio.ingest(src=name)
    assert (done.result["seconds"], "end is missing" in done.warnings[0]) == (pytest.approx(2, abs=0.1), True)


async def test_a_track_that_stopped_long_before_the_crash_does_not_shorten_the_rest(studio, tmp_path):
    picture, sound = footage.video(tmp_path / "p.mp4", 20, rate=5, sound=None), footage.sound(tmp_path / "s.wav", 1)
    crashed(written_live(tmp_path / "a.mkv", picture, ("-i", sound, "-c:v", "copy", "-c:a", "aac")), 0.95)
    assert (await studio.ingest(src="a.mkv")).result["seconds"] > 17


async def test_an_mp4_whose_index_was_never_written_is_not_called_cut_off(studio, tmp_path):
    content = footage.video(file := tmp_path / "a.mp4").read_bytes()
    data = content.index(b"mdat")
    file.write_bytes(content[: data - 4] + bytes(4) + content[data : content.rindex(b"moov") - 4])
    with pytest.raises(Refusal, match="was never finished"):
        await studio.ingest(src="a.mp4")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv", "a.mp3"])
@pytest.mark.parametrize("until", [0.8, 1], ids=["a hole", "the rest"])
async def test_a_download_that_left_zeros_says_where(studio, tmp_path, name, until):
    options = ("-vn", "-b:a", "320k") if name == "a.mp3" else (*H264, "-qp", 4, "-movflags", "+faststart")
    content = bytearray(footage.video(file := tmp_path / name, 5, options=options).read_bytes())
    start, end = len(content) // 2, int(len(content) * until)
    content[start:end] = bytes(end - start)
    file.write_bytes(content)
    assert re.search(r"part of it is blank, from about 0:0[23]", (await studio.ingest(src=name)).warnings[0])


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
async def test_silence_and_padding_are_not_blanks(studio, tmp_path, name):
    padding = ("-moov_size", 100_000) if name == "a.mov" else ("-reserve_index_space", 100_000)
    silent = ("-af", "asetnsamples=48000", "-c:a", "pcm_s16le")
    footage.video(tmp_path / name, 3, sound="0", options=(*H264, *silent, *padding))
    assert not (await studio.ingest(src=name)).warnings
