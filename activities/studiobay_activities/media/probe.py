"""What a file holds, learned once, and a form of it in which any frame can be reached quickly."""

import asyncio
import json
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from studiobay.base.media import BadMedia, MediaRef
from studiobay.base.model import Json, Model
from studiobay.base.problems import Refusal
from studiobay.base.times import LONGEST_SECONDS, clock
from studiobay.video.clips import Asset, Picture
from studiobay_activities.media import packets
from studiobay_activities.media.ffmpeg import Argument, Ffmpeg
from studiobay_activities.media.frame_size import refuse_if_too_large, size_turned_down
from studiobay_activities.media.job import MediaJob

_STILLS = ("png_pipe", "jpeg_pipe", "webp_pipe", "bmp_pipe", "tiff_pipe")
_INDEXED = ("mov", "matroska")
_STREAMED = ("mpegts", "flv")
_OTHER_VIDEO = ("avi", "mpeg", "mpegvideo", "asf", "ogg", "mxf", "dv", "nut", "gif", "apng", "ivf", "yuv4mpegpipe")
_SOUND = ("mp3", "aac", "wav", "w64", "flac", "aiff", "caf", "ac3", "eac3", "amr", "wv", "au")
_SILENTLY_CUT_OFF = ("avi", "flac", "flv")

CONFINED = {
    "format_whitelist": ",".join((*_STILLS, *_INDEXED, *_STREAMED, *_OTHER_VIDEO, *_SOUND)),
    "protocol_whitelist": "file",
}
"""Options for every input that is a user's. None of these formats can make ffmpeg open another file."""

_LONGEST_KEYFRAME_GAP = 30
_SLACK = 0.25
"""Seconds by which streams may differ at their ends merely because of how they were encoded."""


class Video(Model):
    """A picture stream: moving, still or cover art."""

    stream: int
    shown: Picture
    matrix: str
    full_range: bool
    transfer: str
    primaries: str
    interlaced: bool
    keyframes: tuple[float, ...]


class Probe(Model):
    zero: float
    """The file's own timestamp for 0:00."""
    seconds: Fraction
    video: Video | None
    sound_streams: tuple[int, ...]
    mending: tuple[str, ...]
    """Output options that make a seekable copy of the picture. None are needed for most files."""


@dataclass(frozen=True)
class Footage:
    name: str
    file: Path
    probe: Probe


def confined(file: Path) -> list[Argument]:
    """The arguments that make a user's file an input."""
    return [*(part for option, value in CONFINED.items() for part in (f"-{option}", value)), "-i", file]


def stated_seconds(ffmpeg: Ffmpeg, file: Path) -> float:
    """The length in the file's header, or 0. It blocks for a moment."""
    return _stated_seconds(ffmpeg, file, file.stat().st_mtime_ns)


@lru_cache(maxsize=1024)
def _stated_seconds(ffmpeg: Ffmpeg, file: Path, modified: int) -> float:
    try:
        return max(0, float(ffmpeg.probe_sync(["-show_entries", "format=duration", "-of", "csv=p=0", *confined(file)])))
    except ValueError:
        return 0


async def probe_asset(job: MediaJob, ref: MediaRef, name: str) -> Asset:
    """Refuses a file that cannot be used, calling it `name`."""
    probe = (await footage(job, ref, name)).probe
    picture = probe.video.shown if probe.video else None
    return Asset(media=ref, seconds=probe.seconds, picture=picture, sound_tracks=len(probe.sound_streams))


async def footage(job: MediaJob, ref: MediaRef, name: str) -> Footage:
    try:
        file = await job.original(ref)
    except BadMedia as bad:
        raise bad.called(name, "Ingest the original again, into any project: that mends it.") from None
    original = await _examined(job, file, name)
    if not (video := original.probe.video) or not original.probe.mending:
        return original

    async def make_seekable(to: Path) -> None:
        # The sound comes along so that ffmpeg shifts both alike, at the start and at any jump in the timestamps.
        streams = [part for index in (video.stream, *original.probe.sound_streams) for part in ("-map", f"0:{index}")]
        sound = ["-af", "aresample=48000:async=1", "-c:a", "pcm_s16le"]
        copy = [*streams, *original.probe.mending, *sound, "-f", "matroska"]
        await job.ffmpeg.run(["-fflags", "+genpts", *confined(original.file), *copy, to], about=name)

    return await _examined(job, await job.cached("seekable/*.mkv", ref.sha256, make_seekable), name)


async def _examined(job: MediaJob, file: Path, name: str) -> Footage:
    async def examine(to: Path) -> None:
        to.write_text((await _probe(job, file, name)).model_dump_json())

    return Footage(
        name, file, Probe.model_validate_json((await job.cached("probes/*.json", file.name, examine)).read_text())
    )


async def _probe(job: MediaJob, file: Path, name: str) -> Probe:
    if file.stat().st_size == 0:
        raise Refusal(f"{name} is empty.", "Check that the recording was saved, and copy it again.")
    printed, log = await job.ffmpeg.probe(["-show_format", "-show_streams", "-of", "json", *confined(file)], about=name)
    header = json.loads(printed)
    container = header["format"]["format_name"].partition(",")[0]
    pictures = [stream for stream in header["streams"] if stream.get("codec_type") == "video"]
    stream = min(pictures, key=lambda stream: stream["disposition"]["attached_pic"], default=None)
    if stream:
        size = (stream["width"], stream["height"]) if stream.get("width") else size_turned_down(log)
        refuse_if_too_large(name, *size)

    listing = job.scratch(".csv")
    listed = ["-show_entries", packets.ENTRIES, "-of", "csv=p=0", "-o", listing, *confined(file)]
    _, log = await job.ffmpeg.probe(listed, about=name)
    timings = await asyncio.to_thread(packets.read_timings, listing, stream["index"] if stream else None)
    _refuse_if_cut_off(name, container, header, timings, log)

    sounds = [one for one in header["streams"] if one.get("codec_type") == "audio" and one["index"] in timings]
    timing = timings.get(stream["index"]) if stream else None
    if not sounds and not timing:
        raise Refusal(f"{name} holds no picture and no sound.", "Check that it plays.")
    moving = timing if timing and timing.rate and container not in _STILLS else None
    zero, seconds = _extent(moving, [(sound, timings[sound["index"]]) for sound in sounds])
    if seconds > LONGEST_SECONDS:
        raise Refusal(f"{name} is {clock(seconds)} long.", f"Split it: the limit is {LONGEST_SECONDS // 3600} hours.")
    video = await _video(job, file, name, stream, moving) if stream and timing else None
    return Probe(
        zero=zero,
        seconds=Fraction(round(seconds * 1e6), 10**6),
        video=video,
        sound_streams=tuple(sound["index"] for sound in sounds),
        mending=_seekable_options(container, stream, moving) if stream and moving else (),
    )


def _refuse_if_cut_off(name: str, container: str, header: Json, timings: dict[int, packets.Timing], log: str) -> None:
    promised = float(header["format"].get("duration", 0))
    if container == "avi":  # ffprobe shortens its duration to fit the file, but not its count of frames.
        first = header["streams"][0]
        promised = float(int(first.get("nb_frames", 0)) * Fraction(first["time_base"]))
    found = max((timing.end for timing in timings.values()), default=0)
    reported = "partial file" in log or "ended prematurely" in log
    ends_early = reported or (container in _SILENTLY_CUT_OFF and found < promised - 1)
    # A recorder that crashed has promised no length, and what it saved is good.
    if ends_early and promised:
        raise Refusal(
            f"{name} is cut off: it should last {clock(promised)}, but part of it is missing.",
            "Copy it again. To use what is there, repair it with `ffmpeg -i FILE -c copy repaired.mkv`.",
        )


def _extent(picture: packets.Timing | None, sounds: list[tuple[Json, packets.Timing]]) -> tuple[float, float]:
    """Where 0:00 is, and the length. The picture decides both, unless the sound clearly starts sooner or ends later."""
    # A stream's `start_time` leaves out the encoder's priming samples, which its first packet does not.
    start = min((float(stream.get("start_time", timing.start)) for stream, timing in sounds), default=None)
    end = max((timing.end for _, timing in sounds), default=None)
    if picture and picture.rate:
        last = max(picture.end, picture.last + 1 / picture.rate)
        start = start if start is not None and start < picture.start - _SLACK else picture.start
        end = end if end is not None and end > last + _SLACK else last
    return (0, 0) if start is None or end is None else (start, end - start)


async def _video(job: MediaJob, file: Path, name: str, stream: Json, moving: packets.Timing | None) -> Video:
    # Decoding a frame shows that it can be done, and what becomes of its size once ffmpeg has turned it upright.
    frame = job.scratch(".y4m")
    first = ("-map", f"0:{stream['index']}", "-frames:v", 1, "-pix_fmt", "gray", frame)
    await job.ffmpeg.run([*confined(file), *first], about=name)
    with frame.open("rb") as content:
        fields = {field[:1]: field[1:] for field in content.readline().decode().split()}
        if not content.readline():
            raise Refusal(f"No frame of {name} can be decoded.", "Check that it plays, and copy it again.")
    wide, high = map(int, fields["A"].split(":"))
    width, height = int(fields["W"]), int(fields["H"])
    # Players take untagged video for BT.709 from 720p up, and for BT.601 below.
    guess = "bt709" if moving and (max(width, height) >= 1280 or min(width, height) > 576) else "bt601"
    guess = "bt2020" if stream.get("color_primaries") == "bt2020" else guess
    matrices = {"bt709": "bt709", "bt470bg": "bt601", "smpte170m": "bt601", "bt2020nc": "bt2020"}
    return Video(
        stream=stream["index"],
        shown=Picture(
            width=max(1, round(width * (wide or 1) / (high or 1))), height=height, rate=moving and moving.rate
        ),
        matrix=matrices.get(stream.get("color_space", ""), guess),
        full_range=stream.get("color_range") == "pc",
        transfer=stream.get("color_transfer", "unknown"),
        primaries=stream.get("color_primaries", "unknown"),
        interlaced=fields["I"] != "p" or stream.get("field_order") in ("tt", "bb", "tb", "bt"),
        keyframes=tuple(sorted(moving.keyframes)) if moving else (),
    )


def _seekable_options(container: str, stream: Json, timing: packets.Timing) -> tuple[str, ...]:
    gaps = (later - earlier for earlier, later in pairwise([timing.start, *sorted(timing.keyframes), timing.last]))
    # Each chunk decodes from the keyframe before it, so with few keyframes the work would grow as the length squared.
    reachable = max(gaps) <= _LONGEST_KEYFRAME_GAP and not timing.untimed
    if reachable and container in _INDEXED:
        return ()
    if reachable and container in _STREAMED and stream.get("codec_name") in ("h264", "hevc"):
        return ("-c:v", "copy")
    encoder = ("-c:v", "libx264", "-preset", "ultrafast", "-crf", "10", "-g", "50", "-threads", "1")
    interlaced = ("-flags", "+ildct") if stream.get("field_order") in ("tt", "bb", "tb", "bt") else ()
    even = ("-vf", "scale=ceil(iw/2)*2:ceil(ih/2)*2")
    return (*even, *encoder, *interlaced, "-x264-params", "cpu-independent=1", "-fps_mode", "vfr")
