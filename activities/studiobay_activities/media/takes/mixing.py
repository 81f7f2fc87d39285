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
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.footage import original
from studiobay_activities.media.reading.pcm import FULL_SCALE, RAW, SAMPLE_BYTES, SAMPLE_RATE
from studiobay_activities.media.reading.signatures import head_of

PACE_STEPS = 10**7
"""A pace is a whole number of these, each of which is a third of a millisecond in an hour."""

_STRETCH = 5 * SAMPLE_RATE
_RAMP = SAMPLE_RATE // 200
_MOST_TURNS = 400
_MOST_GAIN = 100

Spans = Sequence[tuple[int, int]]
"""Samples of the take, in order and apart."""


@dataclass(frozen=True)
class _Part:
    file: Path
    """At the take's pace."""
    start: int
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
            if first < start + _RAMP or last > end - _RAMP:
                places = np.arange(first, last)
                wave *= (np.minimum(places - start, end - places) / _RAMP).clip(0, 1)[:, None]
            mix[first - at : last - at] += wave


async def take_in(job: MediaJob, ref: MediaRef, name: str) -> TakeSound | None:
    """None for a recording. No user's file can pass for a take's, since `ingest` refuses what is not footage."""
    file = await original(job, ref, name)
    if not (await asyncio.to_thread(head_of, file)).startswith(SIGNATURE):
        return None
    return await asyncio.to_thread(lambda: TakeSound.model_validate_json(file.read_bytes()))


def playing(take: TakeSound) -> list[Member]:
    return [member for member in take.members if member.heard or member.asset in take.stand_ins]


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
        start, end = (round(time * SAMPLE_RATE) for time in (member.offset, member.ends))
        spans = [(start, end)] if member.heard else _in_samples(take.stand_ins[member.asset])
        parts[member.asset] = _Part(file, start, spans)

    def write() -> None:
        length = round(max(member.ends for member in take.members) * SAMPLE_RATE)
        matched = _matched(take, parts, even)
        peak = max(float(np.abs(mix).max()) for mix in _mixed(matched, length))
        with to.open("wb") as file:
            gain = min(1, (FULL_SCALE - 1) / max(1, peak))
            file.writelines(np.rint(mix * gain).astype("<i2").data for mix in _mixed(matched, length))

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


def _matched(take: TakeSound, parts: dict[str, _Part], even: bool) -> list[_Part]:
    members = {member.asset: member for member in take.members}

    def turns_during(speaker: str, *others: str) -> Spans:
        start, end = (
            max(members[it].offset for it in (speaker, *others)),
            min(members[it].ends for it in (speaker, *others)),
        )
        return _in_samples([turn for turn in take.turns[speaker] if start * 1000 <= turn[0] and turn[1] <= end * 1000])

    levels = {name: _level([parts[name]], turns_during(name)) for name in take.turns} if even else {}
    gains = {name: _ratio(max(levels.values()), level) for name, level in levels.items()}
    heard = [replace(parts[name], gain=gains.get(name, 1)) for name, member in members.items() if member.heard]
    stand_ins = []
    for name in take.stand_ins:
        shared = sorted(span for speaker in take.turns for span in turns_during(speaker, name))
        stand_ins.append(replace(parts[name], gain=_ratio(_level(heard, shared), _level([parts[name]], shared))))
    return [*heard, *stand_ins]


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
