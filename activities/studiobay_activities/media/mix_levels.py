"""The levels of any stretch of a mix, from the levels of its tracks.

A value depends only on the sound around it: not on the stretch that was asked for, nor on its place in the episode.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from studiobay.video.intervals import IntervalIndex
from studiobay.video.sound import Music
from studiobay_activities.media.audio_layout import DECLICK, AudioLayout, Bus, Track, Voice, in_samples
from studiobay_activities.media.levels import BLOCK, ENERGY, PEAK, Floats, LevelTable, above, gain_of
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.media.sliding import ease
from studiobay_activities.media.sound_sources import SoundSource

STEP = 256
"""Samples between the points of a gain curve. It divides an AAC frame, so sound that moves by frames keeps its gain."""
STEPS_PER_SECOND = SAMPLE_RATE / STEP
STRETCH = round(60 * STEPS_PER_SECOND)
"""Steps worked on at a time, so that no array is as long as the episode."""

SPEECH_RANGE_LU = 20
_DUCK_ATTACK, _DUCK_HOLD, _DUCK_RELEASE = 0.25, 0.3, 0.8
_DUCK_REACH = round((_DUCK_HOLD + _DUCK_RELEASE + 0.1) * STEPS_PER_SECOND)


@dataclass(frozen=True)
class Balance:
    decibels: Mapping[Bus, float]
    """Of each bus that is heard, with the music last."""
    speech: float | None = None
    """The loudness of what the music ducks under."""


@dataclass(frozen=True)
class MixLevels:
    """Levels have a row of `ENERGY` and one of `PEAK`, with a value for each step. Gains have one for each edge."""

    audio: AudioLayout
    sources: Mapping[Track, SoundSource]

    @property
    def steps(self) -> int:
        return -(-self.audio.length // STEP)

    @cached_property
    def voices(self) -> IntervalIndex[Voice]:
        return IntervalIndex((voice.start, voice.end, voice) for voice in self.audio.voices)

    def stretches(self) -> Iterator[tuple[int, int]]:
        return ((first, min(first + STRETCH, self.steps)) for first in range(0, self.steps, STRETCH))

    def mixed(self, balance: Balance, first: int, last: int) -> tuple[Floats, dict[Bus, Floats]]:
        """The levels of those steps, and the gain of each bus in them. Beyond the episode's ends there is silence."""
        reach = _DUCK_REACH if "music" in balance.decibels else 0
        first, last = first - reach, last + reach
        mix = np.zeros((2, last - first), np.float32)
        gains: dict[Bus, Floats] = {}
        for bus, decibels in balance.decibels.items():
            gain = np.full(last - first + 1, gain_of(decibels), np.float32)
            if bus == "music" and self.audio.music:
                gain *= self._music_curve(self.audio.music, first, mix[ENERGY], balance.speech)
            mix += scaled(self.of_bus(bus, first, last), gain)
            gains[bus] = gain[reach : -reach or None]
        return mix[:, reach : -reach or None], gains

    def of_bus(self, bus: Bus, first: int, last: int) -> Floats:
        """Energies add, as they do for unrelated sounds. Peaks add too, which is the worst case."""
        total = np.zeros((2, last - first), np.float32)
        for voice in self.voices.overlapping(first * STEP, last * STEP):
            start, end = max(first, 0, voice.start // STEP), min(last, self.steps, -(-voice.end // STEP))
            if voice.bus == bus and start < end:
                edges = np.arange(start, end + 1) * STEP
                gain = faded(edges, voice.start, voice.end, voice.fade_in, voice.fade_out) * gain_of(voice.gain_db)
                own = _in_steps(self.sources[voice.track].levels, edges[:-1] + voice.shift)
                total[:, start - first : end - first] += scaled(own, gain)
        return total

    @cached_property
    def _music_span(self) -> tuple[int, int]:
        repeats = [voice for voice in self.audio.voices if voice.bus == "music"]
        return repeats[0].start, repeats[-1].end

    def _music_curve(self, music: Music, first: int, speech: Floats, speech_loudness: float | None) -> Floats:
        edges = np.arange(first, first + len(speech) + 1) * STEP
        curve = faded(edges, *self._music_span, in_samples(music.fade_in), in_samples(music.fade_out))
        if speech_loudness is None:
            return curve
        speaking = np.append(above(speech, speech_loudness - SPEECH_RANGE_LU), False)
        # Starting below zero holds the music down between words: it must climb to zero before it is heard to rise.
        wanted = np.where(speaking, np.float32(-_DUCK_HOLD / _DUCK_RELEASE), np.float32(1))
        openness = ease(wanted, _DUCK_ATTACK * STEPS_PER_SECOND, _DUCK_RELEASE * STEPS_PER_SECOND).clip(0, 1)
        floor = gain_of(-music.duck_db)
        return np.asarray(curve * (floor + (1 - floor) * openness) * gain_of(music.gain_db), np.float32)


def faded(at: NDArray[np.int64], start: int, end: int, fade_in: int, fade_out: int) -> Floats:
    """The gain at those samples. Two of these curves keep the power nearly level across a crossfade."""
    ramp = np.minimum((at - start) / max(fade_in, DECLICK), (end - at) / max(fade_out, DECLICK)).clip(0, 1)
    return np.asarray(ramp * (2 - ramp), np.float32)


def scaled(levels: Floats, gain: Floats) -> Floats:
    mean = (gain[:-1] + gain[1:]) / 2
    return np.stack([levels[ENERGY] * mean * mean, levels[PEAK] * np.maximum(gain[:-1], gain[1:])])


def _in_steps(table: LevelTable, starts: NDArray[np.int64]) -> Floats:
    """The levels of the steps that start at those samples of a track. Each lies over two or three of its blocks."""
    blocks = starts // BLOCK
    rows = table.rows(int(blocks[0]), int(blocks[-1]) + 3)
    energy, peak, at = rows[:, ENERGY].copy(), rows[:, PEAK].copy(), blocks - blocks[0]
    head = ((blocks + 1) * BLOCK - starts).astype(np.float32)
    tail = np.maximum(STEP - BLOCK - head, 0)
    total = energy[at] * head + energy[1:][at] * (STEP - head - tail) + energy[2:][at] * tail
    return np.stack([total / STEP, np.maximum(np.maximum(peak[:-1], peak[1:])[at], peak[2:][at] * (tail > 0))])
