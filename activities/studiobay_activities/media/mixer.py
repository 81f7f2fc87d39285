"""Splices and mixes samples. Any stretch of the episode comes out the same, whatever was mixed before it."""

import asyncio
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from studiobay.base.media import MediaRef
from studiobay_activities.media.audio_layout import DECLICK, AudioLayout, Bus, Track, Voice
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import Floats, gain_of
from studiobay_activities.media.mastering import Master, master
from studiobay_activities.media.mix_levels import STEP, STRETCH, MixLevels, faded
from studiobay_activities.media.reading.pcm import FULL_SCALE, SAMPLE_BYTES
from studiobay_activities.media.sound_sources import sound_sources

Span = tuple[int, int]
"""Samples of the episode."""

_FINE_GAIN_STEP_DB = 0.2
_STEPS_A_READ = 256
_ACROSS_A_STEP = np.repeat(np.arange(STEP, dtype=np.float32) / STEP, 2)


@dataclass(frozen=True)
class Mixer:
    levels: MixLevels
    master: Master
    files: Mapping[Track, Path]

    @property
    def audio(self) -> AudioLayout:
        return self.levels.audio

    def play(self, start: int, end: int) -> Iterator[bytes]:
        """Those samples of the episode as `RAW`, a little at a time."""
        steps = range(start // STEP, -(-end // STEP) if start < end else 0)
        for first in steps[::STRETCH]:
            last = min(first + STRETCH, steps.stop)
            gains = self.master.gains(self.levels, first, last)
            for step in range(first, last, _STEPS_A_READ):
                count, at = min(_STEPS_A_READ, last - step), step * STEP
                mixed = self._mixed(at, count, {bus: gain[step - first :][: count + 1] for bus, gain in gains.items()})
                yield mixed[max(0, start - at) * SAMPLE_BYTES : (end - at) * SAMPLE_BYTES]

    def _mixed(self, start: int, steps: int, gains: Mapping[Bus, Floats]) -> bytes:
        end = start + steps * STEP
        mix = np.zeros(steps * STEP * 2, np.float32)
        for voice in self.levels.voices.overlapping(start, end):
            first, last = max(start, voice.start), min(end, voice.end)
            edges = gains[voice.bus] * gain_of(voice.gain_db)
            gain = np.repeat(edges[:-1], 2 * STEP)
            moving = np.flatnonzero(slopes := np.diff(edges))
            gain.reshape(steps, -1)[moving] += slopes[moving, None] * _ACROSS_A_STEP
            span = slice(2 * (first - start), 2 * (last - start))
            gain[span] *= self._read(voice, first, last)
            mix[span] += gain[span]
        if self.audio.is_part:
            _fade(mix, start, 0, self.audio.length, 0, 0)
        return np.rint(mix, out=mix).clip(-FULL_SCALE, FULL_SCALE - 1, out=mix).astype("<i2").tobytes()

    def _read(self, voice: Voice, first: int, last: int) -> Floats:
        offset = (first + voice.shift) * SAMPLE_BYTES
        wave = np.fromfile(self.files[voice.track], "<i2", 2 * (last - first), offset=offset).astype(np.float32)
        _fade(wave, first, voice.start, voice.end, voice.fade_in, voice.fade_out)
        return wave


async def mixer_for(job: MediaJob, audio: AudioLayout, names: Mapping[MediaRef, str]) -> Mixer:
    """One that is exact to the sample."""
    levels = await mix_levels(job, audio, names)
    return await mixer_of(job, levels, await asyncio.to_thread(exact_master, levels, job.scratch()))


async def mix_levels(job: MediaJob, audio: AudioLayout, names: Mapping[MediaRef, str]) -> MixLevels:
    sources = await sound_sources(job, (voice.track for voice in audio.voices), names)
    return MixLevels(audio.within({track: source.notes.length for track, source in sources.items()}), sources)


def exact_master(levels: MixLevels, scratch: Path) -> Master:
    """For sound that is made whole, and so gains nothing by coarse steps."""
    return master(levels, scratch, _FINE_GAIN_STEP_DB)


async def mixer_of(job: MediaJob, levels: MixLevels, master: Master, spans: Sequence[Span] | None = None) -> Mixer:
    """With `spans`, which start on steps, it may play only those."""
    read: dict[Track, list[Span]] = {}
    for start, end in spans or [(0, levels.audio.length)]:
        end += -end % STEP
        for voice in levels.voices.overlapping(start, end):
            heard = (max(start, voice.start) + voice.shift, min(end, voice.end) + voice.shift)
            read.setdefault(voice.track, []).append(heard)
    files: dict[Track, Path] = {}

    async def load(track: Track) -> None:
        files[track] = await levels.sources[track].samples(job, read[track] if spans else None)

    await job.each(load, read)
    return Mixer(levels, master, files)


def fingerprints(levels: MixLevels, master: Master, spans: Sequence[Span]) -> Iterator[object]:
    """For each span, all that decides its samples, wherever in an episode it lies. They are in order, on steps."""
    audio = levels.audio
    for _, group in groupby(spans, lambda span: span[0] // (STRETCH * STEP)):
        near = list(group)
        first = near[0][0] // STEP
        gains = master.gains(levels, first, -(-near[-1][1] // STEP))
        for start, end in near:
            voices, edges = (
                levels.voices.overlapping(start, end),
                slice(start // STEP - first, -(-end // STEP) - first + 1),
            )
            yield [
                end - start,
                audio.is_part and _fades_during(start, end, 0, audio.length, 0, 0),
                {bus: hashlib.sha256(gains[bus][edges].data).hexdigest() for bus in {it.bus for it in voices}},
                [(levels.sources[it.track].notes.file, it.bus, start + it.shift, it.gain_db) for it in voices],
                [_fades_during(start, end, it.start, it.end, it.fade_in, it.fade_out) for it in voices],
            ]


def _fades_during(first: int, last: int, start: int, end: int, fade_in: int, fade_out: int) -> list[object]:
    return [
        first < start + max(fade_in, DECLICK) and (start - first, fade_in),
        last > end - max(fade_out, DECLICK) and (end - first, fade_out),
    ]


def _fade(wave: Floats, first: int, start: int, end: int, fade_in: int, fade_out: int) -> None:
    """In place, stereo that begins at sample `first`."""
    last = first + len(wave) // 2
    risen = min(last, max(first, start + max(fade_in, DECLICK)))
    for low, high in ((first, risen), (max(risen, end - max(fade_out, DECLICK)), last)):
        if low < high:
            gain = faded(np.arange(low, high), start, end, fade_in, fade_out)
            wave[2 * (low - first) : 2 * (high - first)] *= np.repeat(gain, 2)
