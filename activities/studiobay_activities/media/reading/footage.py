"""A user's file as the rest of the product sees it: a picture, sound tracks, one clock for both, and a length."""

import asyncio
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

from studiobay.base.media import BadMedia, MediaRef
from studiobay.base.problems import Problem, Refusal
from studiobay.base.times import LONGEST_SECONDS, clock
from studiobay.video.clips import Asset
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.causes import not_footage
from studiobay_activities.media.reading.confined import CONFINED
from studiobay_activities.media.reading.edit_lists import Part
from studiobay_activities.media.reading.photos import cover_art, photo
from studiobay_activities.media.reading.probe import Probe, probe
from studiobay_activities.media.reading.repairs import repair_for
from studiobay_activities.media.reading.signatures import head_of, is_photo
from studiobay_activities.media.reading.streams import Sound, Video
from studiobay_activities.media.reading.working_copy import write_copy, write_joined

_SLACK = 0.25
"""Seconds by which streams may differ at their ends merely because of how they were encoded."""

_LONGEST_FRAGMENT = 10
"""Seconds. After a crash, a stream that stops this near the others' end stops because of the crash."""


@dataclass(frozen=True)
class Source:
    """A file for ffmpeg, in the job's folder."""

    file: Path
    options: Mapping[str, str]


@dataclass(frozen=True)
class Footage:
    name: str
    seconds: Fraction
    zero: float
    """The timestamp of 0:00, in a stream that has no edit list."""
    video: Video | None
    sizes: Sequence[tuple[int, int]]
    """Each that its picture was seen to have. All are fitted into `video.shown`."""
    video_source: Source
    sounds: Sequence[Sound]
    sound_source: Source
    choices: Sequence[str]
    """What was decided for the user, each as a clause."""
    losses: Sequence[str]
    problem: Problem | None
    is_damaged: bool
    is_encoded_again: bool
    """`video_source` does not hold the recording's own packets."""

    @property
    def video_options(self) -> dict[str, object]:
        """For the input of a graph that reads its picture."""
        assert self.video
        # Rebuilding the graph when the size changes would lose its count of frames.
        return {**CONFINED, **self.video_source.options, **self.video.options, "reinit_filter": 0}

    def parts(self, stream: Video | Sound) -> Sequence[Part]:
        return stream.parts or [Part(at=0, until=float(self.seconds), start=self.zero)]

    def asset(self, media: MediaRef) -> Asset:
        picture = self.video.shown if self.video else None
        return Asset(media=media, seconds=self.seconds, picture=picture, sound_tracks=len(self.sounds))


async def admitted(job: MediaJob, ref: MediaRef, name: str) -> Footage:
    """For a file that is new to a project. Refuses one that cannot be used, calling it `name`."""
    problem = not_footage(name, await asyncio.to_thread(head_of, await original(job, ref, name)))
    if problem or (problem := (found := await footage(job, ref, name)).problem):
        raise Refusal.of([problem])
    return found


async def original(job: MediaJob, ref: MediaRef, name: str) -> Path:
    try:
        return await job.original(ref)
    except BadMedia as bad:
        raise bad.called(name, "Ingest the original again, into any project: that mends it.") from None


async def footage(job: MediaJob, ref: MediaRef, name: str) -> Footage:
    return await job.once(("footage", ref.sha256, name), partial(_footage, job, ref, name))


async def _footage(job: MediaJob, ref: MediaRef, name: str) -> Footage:
    file, found = await _opened(job, await original(job, ref, name), name)
    video, sounds, losses = found.video, found.sounds, list(found.losses)
    video_source = sound_source = Source(file, found.options)
    if found.copy_needed or found.restarts or found.joins:
        write = partial(write_joined if found.joins else write_copy, job, file, found, name)
        video_source = Source(await job.cached("seekable/*.mkv", ref.sha256, write), {})
        copy = await probe(job, video_source.file, name)
        if found.restarts or found.joins:
            video, sounds, sound_source = copy.video, _renumbered(sounds, copy), video_source
        elif video and copy.video:
            # No encoder keeps how long the last frame is held.
            end = video.end + max(0, copy.video.start - video.start) * (not sounds)
            end = max(end, copy.video.end) if found.untimed and not found.unfinished else end
            video = copy.video.but(shown=video.shown, codec=video.codec, end=end, parts=video.parts)
    if found.cover is not None:
        if art := await cover_art(job, file, found.cover, name):
            video_source, video = Source(art[0], {}), art[1].video
        else:
            losses.append("its cover art cannot be read, and is left out")
    zero, end = _extent(video, sounds)
    if found.unfinished:
        end = _end_of_whole(video, sounds, end)
        losses.append(
            f"its recorder did not finish it: the {clock(end - zero)} that is whole is kept, and any more is lost"
        )
    if end - zero > LONGEST_SECONDS:
        raise Refusal(
            f"{name} is {clock(end - zero)} long.", f"Split it: the limit is {LONGEST_SECONDS // 3600} hours."
        )
    seconds = Fraction(round((end - zero) * 1e6), 10**6)
    return Footage(
        name,
        seconds,
        zero,
        video,
        found.sizes,
        video_source,
        sounds,
        sound_source,
        found.choices,
        losses,
        found.problem,
        is_damaged=found.has_blanks or bool(found.problem),
        is_encoded_again=found.copy_needed == "encoded",
    )


async def _opened(job: MediaJob, file: Path, name: str) -> tuple[Path, Probe]:
    """The file, or what stands for one that ffmpeg cannot read as it is, and what it holds."""
    head = await asyncio.to_thread(head_of, file)
    if is_photo(head) and (converted := await photo(job, file, name)):
        return converted
    if repair := await asyncio.to_thread(repair_for, file, head):
        repaired = await job.cached("repaired/*.bin", file.name, lambda to: asyncio.to_thread(repair.write, file, to))
        return repaired, (await probe(job, repaired, name)).but(unfinished=True)
    return file, await probe(job, file, name)


def _renumbered(sounds: Sequence[Sound], copy: Probe) -> tuple[Sound, ...]:
    """The copy's tracks, each under the number that it has in the original."""
    copied = iter(copy.sounds)
    return tuple(one for sound in sounds if (one := next(copied, None) if sound.decodable else sound))


def _extent(video: Video | None, sounds: Sequence[Sound]) -> tuple[float, float]:
    """The first and last timestamps. The picture decides both, unless the sound clearly starts sooner or ends later."""
    moving = video if video and video.shown.rate else None
    heard = [sound for sound in sounds if sound.decodable] or sounds
    start, end = min((sound.start for sound in heard), default=math.inf), max(map(_end, heard), default=-math.inf)
    if moving:
        start = start if start < moving.start - _SLACK else moving.start
        end = end if end > _end(moving) + _SLACK else _end(moving)
    if (moving and moving.parts) or any(sound.parts for sound in heard):
        return 0, end
    return (start, end) if moving or heard else (0, 0)


def _end(stream: Video | Sound) -> float:
    return stream.parts[-1].until if stream.parts else stream.end


def _end_of_whole(video: Video | None, sounds: Sequence[Sound], end: float) -> float:
    """Up to where a crashed recording has both its picture and its sound."""
    if not video or not (rate := video.shown.rate):
        return end
    ends = (_end(video), *(_end(sound) for sound in sounds if sound.decodable))
    whole = min(one for one in ends if one >= end - _LONGEST_FRAGMENT)
    return video.start + max(1, math.floor((whole - video.start) * rate + 0.1)) / rate
