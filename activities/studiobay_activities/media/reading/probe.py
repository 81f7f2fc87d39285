"""What one file holds, as ffprobe and its own structure tell it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import Field

from studiobay.base.model import Copyable, Json
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import counted
from studiobay.base.times import clock
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.reading import causes, packets
from studiobay_activities.media.reading.blanks import first_blank
from studiobay_activities.media.reading.confined import ANIMATIONS, INDEXED, STREAMED, confined
from studiobay_activities.media.reading.contents import STATE_THEIR_LENGTH, contents_of
from studiobay_activities.media.reading.edit_lists import Part, edit_lists
from studiobay_activities.media.reading.endings import Ending, ending_of, has_stale_length
from studiobay_activities.media.reading.frames import PictureStream, Sampled
from studiobay_activities.media.reading.joins import joins
from studiobay_activities.media.reading.signatures import head_of
from studiobay_activities.media.reading.streams import Sound, Video

_LONGEST_KEYFRAME_GAP = 30
_RESTARTING_CLOCKS = ("mpegts", "mpeg", "ogg")
_USED_IF_CUT_OFF = ("mp3", "wav", "aiff", *ANIMATIONS)
"""A cut file of these plays as far as it goes in every player, so it is used, with a note."""


class Probe(Copyable):
    container: str = ""
    options: dict[str, str] = Field(default_factory=dict)
    """For ffmpeg, whenever it reads the file."""
    video: Video | None = None
    cover: int | None = None
    """The stream that is cover art, if there is no other picture."""
    sounds: tuple[Sound, ...] = ()
    unfinished: bool = False
    copy_needed: Literal["repacked", "encoded"] | None = None
    """What it takes for any frame to be reached quickly."""
    restarts: bool = False
    """Its clock starts again part-way."""
    untimed: bool = False
    """Some frames do not say when they are shown, so only the copy tells when the picture ends."""
    late: float = 0
    """Seconds. AVI has only times of decoding, so the picture comes late by the frames that its decoder holds back."""
    sizes: tuple[tuple[int, int], ...] = ()
    """Each that its picture was seen to have."""
    has_blanks: bool = False
    joins: tuple[int, ...] = ()
    choices: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    problem: Problem | None = None
    """Why it is not taken in. Projects that have it already still play it as well as can be."""


async def probe(job: MediaJob, file: Path, name: str) -> Probe:
    async def examine(to: Path) -> None:
        to.write_text((await _probe(job, file, name)).model_dump_json())

    found = Probe.model_validate_json((await job.cached("probes/*.json", file.name, examine)).read_text())
    # The cache goes by content, so a problem in it has the name that someone else may have given these bytes.
    return await _probe(job, file, name) if found.problem else found


async def _probe(job: MediaJob, file: Path, name: str) -> Probe:
    ending, lists, options = await asyncio.to_thread(_structure, file)
    with _blamed_on(ending, name):
        contents = await contents_of(job, confined(file, options), name)
    container, timings, picture = contents.container, contents.timings, contents.picture
    if any(timing.encrypted for timing in timings.values()):
        raise Refusal.of([causes.encrypted(name)])
    if picture and picture.get("codec_name", "unknown") == "unknown":
        raise Refusal.of([causes.no_decoder(name, "picture", picture)])
    ending = contents.ending(ending)

    def parts(stream: Json) -> tuple[Part, ...]:
        return lists.get(int(stream.get("id", "0"), 16), ())

    sounds = tuple(_sound(stream, timings[stream["index"]], parts(stream)) for stream in contents.sounds)
    losses = [
        f"sound track {number} is left out, as ffmpeg has no decoder for it"
        for number, sound in enumerate(sounds, 1)
        if not sound.decodable
    ]
    problem = None
    if sounds and len(losses) == len(sounds):
        problem = causes.no_decoder(name, "sound", contents.sounds[0])
    elif ending == "cut off" and container in _USED_IF_CUT_OFF:
        losses.append("it is cut off: its end is missing")
    elif ending == "cut off":
        problem = causes.shorter_than_stated(name, contents.stated_seconds * (container in STATE_THEIR_LENGTH))
    if (blank := await first_blank(job, file, confined(file, options), name, contents)) is not None:
        at = clock(max(0, blank - min(timing.start for timing in timings.values())))
        losses.append(f"part of it is blank, from about {at}, as when a download or copy has not finished")
    most_parts = max(map(len, lists.values()), default=0)
    found = Probe(
        container=container,
        options=options,
        cover=contents.cover,
        sounds=sounds,
        unfinished=ending == "unfinished",
        restarts=container in _RESTARTING_CLOCKS and any(one.jumps or one.start < -1 for one in timings.values()),
        has_blanks=blank is not None,
        joins=() if picture else await asyncio.to_thread(joins, file, container),
        choices=(f"it plays as its edit list says, in {counted(most_parts, 'part')}",) if lists else (),
        losses=tuple(losses),
        problem=problem,
    )
    if not picture:
        return found
    stream = PictureStream(job, file, options, name, container, picture, timings[picture["index"]])
    with _blamed_on(ending, name):
        return await _with_picture(found, stream, parts(picture))


@contextmanager
def _blamed_on(ending: Ending, name: str) -> Iterator[None]:
    """A missing end is the true cause of whatever else cannot be read."""
    try:
        yield
    except Refusal as refusal:
        cause = {"cut off": causes.cut_off, "unfinished": causes.never_finished}.get(ending)
        raise Refusal.of([cause(name)]) if cause else refusal from None


def _structure(file: Path) -> tuple[Ending, dict[int, tuple[Part, ...]], dict[str, str]]:
    head, lists = head_of(file), edit_lists(file)
    needed = {
        "ignore_editlist": bool(lists),
        "ignore_length": head.startswith(b"RIFF") and has_stale_length(file, head),
    }
    return ending_of(file, head), lists, {option: "1" for option in needed if needed[option]}


async def _with_picture(found: Probe, picture: PictureStream, parts: tuple[Part, ...]) -> Probe:
    sampled, timing = await picture.sample(), picture.timing
    video, rate = sampled.video, sampled.video.shown.rate
    copy_needed = _copy_needed(picture, sampled, found.restarts) if rate else None
    if video.transparent:
        # Many a capture has a fourth channel that is all zeros, and a copy that keeps a needless one is far larger.
        kinds = (True, False) if copy_needed else (True,)
        video = video.but(transparent=all(await together(*(picture.has_pixel(video, opaque=it) for it in kinds))))
    end = timing.end
    if rate and found.unfinished:
        end = timing.before_last + 1 / rate
    elif rate and picture.container not in ANIMATIONS:
        end = max(end, timing.last + 1 / rate)
    choices = found.choices
    if len(sampled.sizes) > 1:
        sizes = ", ".join(f"{width}×{height}" for width, height in sampled.sizes)
        choices += (f"its size changes part-way ({sizes}), so each frame is fitted, in proportion",)
    return found.but(
        video=video.but(start=timing.start, end=end, parts=parts),
        copy_needed=copy_needed,
        untimed=timing.untimed,
        late=picture.header.get("has_b_frames", 0) / rate if rate and picture.container == "avi" else 0,
        sizes=sampled.sizes,
        choices=choices,
    )


def _copy_needed(picture: PictureStream, sampled: Sampled, restarts: bool) -> Literal["repacked", "encoded"] | None:
    timing, changes = picture.timing, len(sampled.sizes) > 1
    edges = [timing.start, *sampled.video.keyframes, timing.last]
    # Each chunk decodes from the keyframe before it, so with few keyframes the work would grow as the length squared.
    if timing.untimed or max(later - earlier for earlier, later in pairwise(edges)) > _LONGEST_KEYFRAME_GAP:
        return "encoded"
    if picture.container in INDEXED:
        # The filter that turns frames upright cannot follow a change of size.
        return "encoded" if changes and sampled.turned else None
    # Matroska has one set of decoder settings and one pixel shape for the whole stream.
    steady = not (changes or timing.reconfigured or restarts)
    repackable = picture.container in STREAMED and picture.header["codec_name"] in ("h264", "hevc")
    return "repacked" if steady and repackable else "encoded"


def _sound(stream: Json, timing: packets.Timing, parts: tuple[Part, ...]) -> Sound:
    layout = stream.get("channel_layout", "unknown")
    return Sound(
        stream=stream["index"],
        channels=stream.get("channels", 0),
        layout="" if layout == "unknown" else layout,
        decodable=stream.get("sample_fmt", "unknown") != "unknown",
        # A stream's `start_time` leaves out the encoder's priming samples, which its first packet does not.
        start=float(stream.get("start_time", timing.start)),
        end=timing.end,
        parts=parts,
    )
