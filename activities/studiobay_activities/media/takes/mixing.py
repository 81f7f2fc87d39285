"""A take's samples, from its members'."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay.base.media import MediaRef
from studiobay.video.clips import Member
from studiobay.video.take_sound import SIGNATURE, Milliseconds, TakeSound
from studiobay_activities.media.audio_layout import DECLICK, in_samples
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.footage import original
from studiobay_activities.media.reading.pcm import FULL_SCALE, RAW, SAMPLE_BYTES, SAMPLE_RATE
from studiobay_activities.media.reading.signatures import head_of

PACE_STEPS = 10**7
"""A pace is a whole number of these, each of which is a third of a millisecond in an hour."""

_STRETCH = 5 * SAMPLE_RATE
_MOST_TURNS = 400
_MOST_GAIN = 100
_HEADROOM = 2

Spans = Sequence[tuple[int, int]]
"""Samples of the take, in order and apart."""


@dataclass(frozen=True)
class _Part:
    member: Member
    file: Path
    """At the take's pace."""
    start: int
    end: int
    spans: Spans
    gain: float = 1

    def read(self, first: int, last: int) -> NDArray[np.float32]:
        lead = min(max(0, self.start - first), last - first)
        offset = max(0, first - self.start) * SAMPLE_BYTES
        wave = np.fromfile(self.file, "<i2", 2 * (last - first - lead), offset=offset).reshape(-1, 2)
        return np.pad(wave * np.float32(self.gain), ((lead, last - first - lead - len(wave)), (0, 0)))

    def add_to(self, mix: NDArray[np.float32], at: int) -> None:
        spans, until = self.spans, at + len(mix)
        for start, end in spans[bisect_right(spans, at, key=itemgetter(1)) : bisect_left(spans, (until, 0))]:
            wave = self.read(first := max(start, at), last := min(end, until))
            if first < start + DECLICK or last > end - DECLICK:
                places = np.arange(first, last)
                wave *= (np.minimum(places - start, end - places) / DECLICK).clip(0, 1)[:, None]
            mix[first - at : last - at] += wave


async def take_in(job: MediaJob, ref: MediaRef, name: str) -> TakeSound | None:
    """None for a recording. No user's file can pass for a take's, since `ingest` refuses what is not footage."""
    file = await original(job, ref, name)
    if not (await asyncio.to_thread(head_of, file)).startswith(SIGNATURE):
        return None
    return await asyncio.to_thread(lambda: TakeSound.model_validate_json(file.read_bytes()))


def playing(take: TakeSound) -> list[Member]:
    return [member for member in take.members if member.heard or member.recorder in take.plays_during]


async def write_mix(
    job: MediaJob, take: TakeSound, samples_of: Callable[[Member], Awaitable[Path]], to: Path, *, even: bool = False
) -> None:
    """Heard members are as recorded, or if `even` all as loud as the loudest. A stand-in is matched to them."""
    parts: dict[str, _Part] = {}
    resampled = []

    async def load(member: Member) -> None:
        file = await samples_of(member)
        if member.pace != 1:
            # Only the ratio of the two rates counts, and such high ones give it finely enough.
            paced = f"asetrate={round(member.pace * PACE_STEPS)},aresample={PACE_STEPS}:linear_interp=1"
            await job.ffmpeg.run(
                [*RAW, "-i", file, "-af", f"{paced},asetrate={SAMPLE_RATE}", *RAW, file := job.scratch()]
            )
            resampled.append(file)
        start, end = in_samples(member.offset), in_samples(member.ends)
        limits = take.plays_during.get(member.recorder)
        spans = [(start, end)] if limits is None else _within(_in_samples(limits), start, end)
        parts[member.asset] = _Part(member, file, start, end, spans)

    def write() -> None:
        length = in_samples(max(member.ends for member in take.members))
        ordered = [parts[member.asset] for member in playing(take)]
        # A knock in a part that is raised clips, since room for it would turn the whole take down.
        as_recorded = _mixed([part for part in ordered if part.member.heard], length)
        peak = max(float(np.abs(mix).max()) for mix in as_recorded) * (_HEADROOM if even else 1)
        gain, matched = min(1, (FULL_SCALE - 1) / max(1, peak)), _matched(take, ordered, even)
        with to.open("wb") as file:
            for mix in _mixed(matched, length):
                file.write(np.rint(mix * gain).clip(-FULL_SCALE, FULL_SCALE - 1).astype("<i2").data)

    await job.each(load, playing(take))
    await asyncio.to_thread(write)
    for file in resampled:
        file.unlink()


def _mixed(parts: Sequence[_Part], length: int) -> Iterator[NDArray[np.float32]]:
    for at in range(0, length, _STRETCH):
        mix = np.zeros((min(_STRETCH, length - at), 2), np.float32)
        for part in parts:
            part.add_to(mix, at)
        yield mix


def _matched(take: TakeSound, parts: Sequence[_Part], even: bool) -> list[_Part]:
    def turns_in(speaker: _Part, other: _Part) -> Spans:
        turns = _in_samples(take.turns.get(speaker.member.recorder, []))
        return _within(turns, max(speaker.start, other.start), min(speaker.end, other.end))

    heard = [part for part in parts if part.member.heard]
    if even:
        levels = [_level([part], turns_in(part, part)) for part in heard]
        heard = [replace(part, gain=_ratio(max(levels), level)) for part, level in zip(heard, levels, strict=True)]
    stand_ins = []
    for part in (part for part in parts if not part.member.heard):
        shared = sorted(span for speaker in heard for span in turns_in(speaker, part))
        stand_ins.append(replace(part, gain=_ratio(_level(heard, shared), _level([part], shared))))
    return [*heard, *stand_ins]


def _within(spans: Spans, start: int, end: int) -> Spans:
    return [(max(first, start), min(last, end)) for first, last in spans if max(first, start) < min(last, end)]


def _level(parts: Sequence[_Part], spans: Spans) -> float:
    """The root mean square of their sum, in a sample of those spans."""
    energy = count = 0.0
    for start, end in spans[:: 1 + len(spans) // _MOST_TURNS]:
        wave = np.sum([part.read(start, min(end, start + _STRETCH)) for part in parts], axis=0)
        energy, count = energy + float(np.square(wave).sum(dtype=np.float64)), count + wave.size
    return float(np.sqrt(energy / max(1, count)))


def _ratio(wanted: float, level: float) -> float:
    return min(wanted / level, _MOST_GAIN) if wanted and level else 1


def _in_samples(stretches: Milliseconds) -> Spans:
    return [(start * SAMPLE_RATE // 1000, end * SAMPLE_RATE // 1000) for start, end in stretches]
