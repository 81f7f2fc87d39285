"""The gain of each bus from moment to moment: ducking, the loudness target and the limiter, all from levels alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from studiobay.video.bookends import ROLES
from studiobay.video.sound import Music
from studiobay_activities.media.audio_layout import DECLICK, AudioLayout, Bus, Track, Voice, in_samples
from studiobay_activities.media.levels import BLOCK, BLOCKS_PER_SECOND, ENERGY, PEAK, Floats, above, gain_of, loudness
from studiobay_activities.media.silence import has_speech

CEILING_DB = -1.5
MOST_GAIN_DB = 45

GAIN_STEP_DB = 0.2
"""Gains move in steps, so that most edits leave them, and with them the encoded sound before the edit, as they were."""

_LIMITER_ATTACK, _LIMITER_RELEASE = 0.015, 0.08
_DUCK_ATTACK, _DUCK_HOLD, _DUCK_RELEASE = 0.25, 0.3, 0.8
_SPEECH_RANGE_LU = 20

_STRETCH = 60 * BLOCKS_PER_SECOND
"""Blocks worked on at a time, so that a long episode needs few arrays of its whole length."""


@dataclass(frozen=True)
class Master:
    gains: Mapping[Bus, Floats]
    """At each edge between blocks. The mixer draws straight lines between them."""
    loudness: float | None


def master(audio: AudioLayout, levels: Mapping[Track, Floats]) -> Master:
    mix, gains, hushed = _balanced(audio, levels)
    curve, reached = _to_target(mix, None if hushed else audio.loudness)
    return Master({bus: np.multiply(gain, curve, out=gain) for bus, gain in gains.items()}, reached)


def _balanced(audio: AudioLayout, levels: Mapping[Track, Floats]) -> tuple[Floats, dict[Bus, Floats], bool]:
    """The levels of the whole mix, the gain of each bus in it, and whether it is only the footage's faint noise."""
    blocks = -(-audio.length // BLOCK)
    mix = np.zeros((blocks, 2), np.float32)
    gains: dict[Bus, Floats] = {}
    # Such noise is neither raised to the target nor taken as the level of speech.
    footage = {voice.track for voice in audio.voices if voice.bus == "footage"}
    hushed = not any(has_speech(levels[track]) for track in footage)
    # Each bus is balanced against what is already there, so that how loud a file happens to be does not matter.
    for bus in get_args(Bus):
        if voices := [voice for voice in audio.voices if voice.bus == bus]:
            own = _summed(voices, levels, blocks)
            speech, heard = None if hushed else loudness(mix[:, ENERGY]), loudness(own[:, ENERGY])
            if bus == "footage":
                hushed = hushed or (audio.is_part and _is_a_pause(heard, voices, levels))
            elif bus in ROLES:
                heard = _as_recorded(voices, levels)
                hushed &= heard is None
            else:
                hushed = False
            level = 0 if speech is None or heard is None else round((speech - heard) * 2) / 2
            gains[bus] = np.full(blocks + 1, gain_of(level), np.float32)
            if bus == "music" and audio.music:
                gains[bus] *= _music_curve(audio.music, voices[0].start, voices[-1].end, mix[:, ENERGY], speech)
            for first in range(0, blocks, _STRETCH):
                last = first + _STRETCH
                mix[first:last] += _scaled(own[first:last], gains[bus][first : last + 1])
    return mix, gains, hushed


def _as_recorded(voices: Sequence[Voice], levels: Mapping[Track, Floats]) -> float | None:
    """The loudness of an intro's file, so that a clip's own gain and fades still count. None for faint noise."""
    table = levels[voices[0].track]
    return loudness(table[:, ENERGY]) if has_speech(table) else None


def _is_a_pause(heard: float | None, voices: Iterable[Voice], levels: Mapping[Track, Floats]) -> bool:
    """Whether a part has only what lies between the speech of its recordings."""
    recordings = {(voice.track, voice.gain_db) for voice in voices}
    usual = [lufs + gain for track, gain in recordings if (lufs := loudness(levels[track][:, ENERGY])) is not None]
    return heard is None or heard < min(usual, default=heard) - _SPEECH_RANGE_LU


def faded(at: NDArray[np.int64], start: int, end: int, fade_in: int, fade_out: int) -> Floats:
    """The gain at those samples. Two of these curves keep the power nearly level across a crossfade."""
    ramp = np.minimum((at - start) / max(fade_in, DECLICK), (end - at) / max(fade_out, DECLICK)).clip(0, 1)
    return np.asarray(ramp * (2 - ramp), np.float32)


def _summed(voices: Iterable[Voice], levels: Mapping[Track, Floats], blocks: int) -> Floats:
    """Energies add, as they do for unrelated sounds. Peaks add too, which is the worst case."""
    total = np.zeros((blocks, 2), np.float32)
    for voice in voices:
        table = levels[voice.track]
        for first in range(max(0, voice.start // BLOCK), last := min(blocks, -(-voice.end // BLOCK)), _STRETCH):
            edges = np.arange(first, min(first + _STRETCH, last) + 1) * BLOCK
            # A block of the episode straddles two of the track.
            rows = table.take((edges + voice.shift) // BLOCK, axis=0, mode="clip")
            share = voice.shift % BLOCK / BLOCK
            energy = rows[:-1, ENERGY] * (1 - share) + rows[1:, ENERGY] * share
            peak = np.maximum(rows[:-1, PEAK], rows[1:, PEAK])
            gain = faded(edges, voice.start, voice.end, voice.fade_in, voice.fade_out) * gain_of(voice.gain_db)
            total[first : first + len(peak)] += _scaled(np.stack([energy, peak], axis=1), gain)
    return total


def _scaled(levels: Floats, gain: Floats) -> Floats:
    peak = levels[:, PEAK] * np.maximum(gain[:-1], gain[1:])
    return np.stack([_scaled_energy(levels, gain), peak], axis=1)


def _scaled_energy(levels: Floats, gain: Floats) -> Floats:
    energy = gain[:-1] + gain[1:]
    energy *= energy / 4
    energy *= levels[:, ENERGY]
    return energy


def _music_curve(music: Music, start: int, end: int, speech: Floats, speech_loudness: float | None) -> Floats:
    edges = np.arange(len(speech) + 1) * BLOCK
    curve = faded(edges, start, end, in_samples(music.fade_in), in_samples(music.fade_out))
    if speech_loudness is None:
        return curve
    speaking = np.append(above(speech, speech_loudness - _SPEECH_RANGE_LU), False)
    # Starting below zero holds the music down between words: it must climb to zero before it is heard to rise.
    wanted = np.where(speaking, np.float32(-_DUCK_HOLD / _DUCK_RELEASE), np.float32(1))
    openness = ease(wanted, _DUCK_ATTACK, _DUCK_RELEASE).clip(0, 1)
    floor = gain_of(-music.duck_db)
    return np.asarray(curve * (floor + (1 - floor) * openness) * gain_of(music.gain_db), np.float32)


def _to_target(mix: Floats, target: float | None) -> tuple[Floats, float | None]:
    """The limited gain that brings the mix nearest the target, and the loudness that it reaches."""
    curve = np.empty(len(mix) + 1, np.float32)

    def attempt(steps: int) -> float | None:
        gain = gain_of(steps * GAIN_STEP_DB)
        # At each edge, the share of the gain that the higher of its two blocks can take.
        ceiling = gain_of(CEILING_DB) / gain
        curve.fill(ceiling)
        for edges in (curve[:-1], curve[1:]):
            np.maximum(edges, mix[:, PEAK], out=edges)
        np.divide(ceiling, curve, out=curve)
        np.multiply(ease(curve, _LIMITER_ATTACK, _LIMITER_RELEASE), gain, out=curve)
        return loudness(_scaled_energy(mix, curve))

    if target is None or (plain := loudness(mix[:, ENERGY])) is None:
        return curve, attempt(0)
    # Limiting only takes loudness away, so the gain is found by adding what is still missing.
    steps, missing, most = 0, target - plain, round(MOST_GAIN_DB / GAIN_STEP_DB)
    while True:
        steps = min(most, steps + round(missing / GAIN_STEP_DB))
        reached = attempt(steps)
        if reached is None or steps == most or (missing := target - reached) <= GAIN_STEP_DB * 0.6:
            return curve, reached


def ease(limit: Floats, attack: float, release: float) -> Floats:
    """Lower `limit`, in place, to the highest curve that takes `attack` seconds to fall by 1 and `release` to rise."""
    for seconds, view in ((release, limit), (attack, limit[::-1])):
        ramp = np.arange(_STRETCH + 1) / (seconds * BLOCKS_PER_SECOND)
        for first in range(0, len(view), _STRETCH):
            part = view[first : first + len(ramp)]  # It starts with the last value of the part before.
            part[:] = np.minimum.accumulate(part - ramp[: len(part)]) + ramp[: len(part)]
    return limit
