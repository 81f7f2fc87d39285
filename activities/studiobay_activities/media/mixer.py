"""Splices and mixes samples. Any stretch of the episode comes out the same, whatever was mixed before it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from studiobay.video.intervals import IntervalIndex
from studiobay_activities.media.audio_layout import DECLICK, AudioLayout, Track, Voice
from studiobay_activities.media.levels import BLOCK, Floats, gain_of
from studiobay_activities.media.mastering import Master, faded
from studiobay_activities.media.reading.pcm import FULL_SCALE, SAMPLE_BYTES

_STRETCH = 256 * BLOCK
_ACROSS_A_BLOCK = np.repeat(np.arange(BLOCK, dtype=np.float32) / BLOCK, 2)


@dataclass(frozen=True)
class Mixer:
    audio: AudioLayout
    files: Mapping[Track, Path]
    master: Master

    def play(self, start: int, end: int) -> Iterator[bytes]:
        """Those samples of the episode as `RAW`, a little at a time. `start` is on a block's edge."""
        for at in range(start, end, _STRETCH):
            count = min(_STRETCH, end - at)
            yield self._mixed(at, -(-count // BLOCK))[: count * SAMPLE_BYTES]

    @cached_property
    def _voices(self) -> IntervalIndex[Voice]:
        return IntervalIndex((voice.start, voice.end, voice) for voice in self.audio.voices)

    def _mixed(self, start: int, blocks: int) -> bytes:
        end = start + blocks * BLOCK
        mix = np.zeros(blocks * BLOCK * 2, np.float32)
        for voice in self._voices.overlapping(start, end):
            first, last = max(start, voice.start), min(end, voice.end)
            edges = self.master.gains[voice.bus][start // BLOCK :][: blocks + 1] * gain_of(voice.gain_db)
            gain = np.repeat(edges[:-1], 2 * BLOCK)
            moving = np.flatnonzero(slopes := np.diff(edges))
            gain.reshape(blocks, -1)[moving] += slopes[moving, None] * _ACROSS_A_BLOCK
            span = slice(2 * (first - start), 2 * (last - start))
            gain[span] *= self._read(voice, first, last)
            mix[span] += gain[span]
        if self.audio.is_part and (start < DECLICK or end > self.audio.length - DECLICK):
            mix *= np.repeat(faded(np.arange(start, end), 0, self.audio.length, 0, 0), 2)
        return np.rint(mix, out=mix).clip(-FULL_SCALE, FULL_SCALE - 1, out=mix).astype("<i2").tobytes()

    def _read(self, voice: Voice, first: int, last: int) -> Floats:
        offset = (first + voice.shift) * SAMPLE_BYTES
        wave = np.fromfile(self.files[voice.track], "<i2", 2 * (last - first), offset=offset).astype(np.float32)
        if first < voice.start + max(voice.fade_in, DECLICK) or last > voice.end - max(voice.fade_out, DECLICK):
            wave *= np.repeat(faded(np.arange(first, last), voice.start, voice.end, voice.fade_in, voice.fade_out), 2)
        return wave
