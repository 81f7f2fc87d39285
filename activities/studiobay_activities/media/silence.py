"""Finding where nobody speaks.

No one level parts speech from silence: one speaker may be quieter than another's room. So each moment is held against
the background around it, and a sound with a pitch, as a voice has, needs to rise far less above that than one without.
"""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from studiobay.video.edits import Span
from studiobay_activities.media.levels import (
    BAND,
    BLOCKS_PER_FRAME,
    BLOCKS_PER_SECOND,
    ENERGY,
    PERIODICITY,
    Floats,
    above,
    by_frame,
    energy_of,
    loudness,
    power_of,
    smoothed,
)
from studiobay_activities.media.sliding import averaged, floor, highest, lowest, runs
from studiobay_activities.media.voice_band import FRAMES_PER_SECOND

Flags = NDArray[np.bool_]

PITCHED = 0.23
"""The periodicity of a vowel that is hardly louder than the noise. Noise alone has about half of it."""
_HELD_PITCH = 0.18
"""That of a dense chord. Rumble reaches it too, but not for long."""

_VOICE_RISE_DB, _OTHER_RISE_DB = 1.5, 5
"""How far sound must rise above the background's ripple: beside a vowel, and elsewhere."""
_MOST_RIPPLE_DB = 4.5

# Below the speech: what is kept however steady it is, the same for a note, and what is kept at all.
_LOUD_LU, _LOUD_NOTE_LU, _SPEECH_RANGE_LU = 8, 14, 30
_QUIETEST = -65
_BURST_RISE_DB, _BURST_LU = 12, 22

# Reaches, in frames on either side.
_VOWEL = round(0.15 * FRAMES_PER_SECOND)
_SYLLABLE = round(0.5 * FRAMES_PER_SECOND)
_PHRASE = 2 * FRAMES_PER_SECOND
_BREATH = round(0.35 * FRAMES_PER_SECOND)
_SENTENCE = 5 * FRAMES_PER_SECOND

_LOUDEST_HISS = -40
_LOUDEST_GATED_HISS = -55
_SHORTEST_SYLLABLE = BLOCKS_PER_SECOND // 8
_DIP_IN_A_WORD = BLOCKS_PER_SECOND // 50
_SHORTEST_FAINT_WORD = BLOCKS_PER_SECOND * 3 // 10
"""Longer than the swells of rumble, which would be raised by up to 45 dB if they were taken for speech."""


def has_speech(levels: Floats, threshold: float | None = None) -> bool:
    """Whether it holds more than faint noise and clicks. Music counts as speech."""
    if not len(levels):
        return False
    if threshold is not None:
        return _lasts(above(levels[:, ENERGY], threshold), _SHORTEST_SYLLABLE)
    if _lasts(above(levels[:, ENERGY], _LOUDEST_HISS), _SHORTEST_SYLLABLE):
        return True
    # It has no speech of its own to be judged by. This loudness passes over a faint hiss that comes and goes.
    sounding = _sounding(levels, _LOUDEST_GATED_HISS + _SPEECH_RANGE_LU).astype(np.float32)
    return _lasts(lowest(highest(sounding, _DIP_IN_A_WORD), _DIP_IN_A_WORD) > 0, _SHORTEST_FAINT_WORD)


def silent_spans(levels: Floats, seconds: Fraction, shortest: Fraction, threshold: float | None = None) -> list[Span]:
    """The silences of at least `shortest` in a recording of `seconds`, whose sound may end sooner."""
    if threshold is None and (speech := loudness(levels[:, ENERGY])) is not None:
        sounding = _sounding(levels, speech)
    else:
        sounding = above(levels[:, ENERGY], _QUIETEST if threshold is None else threshold)
    sounding = np.pad(sounding, (0, max(0, int(seconds * BLOCKS_PER_SECOND) + 1 - len(sounding))))
    edges = runs(~sounding)
    long_enough = (edges[:, 1] - edges[:, 0]) >= min(float(shortest * BLOCKS_PER_SECOND), len(sounding))
    spans = (Fraction(int(edge), BLOCKS_PER_SECOND) for edge in edges[long_enough].ravel())
    return [(start, min(end, seconds)) for start, end in zip(spans, spans, strict=True)]


def loudest_level(levels: Floats, spans: Iterable[Span]) -> float | None:
    """The LUFS of the loudest of those spans. None if all are too faint to measure."""
    parts = (levels[int(start * BLOCKS_PER_SECOND) : int(end * BLOCKS_PER_SECOND), ENERGY] for start, end in spans)
    return loudness(np.array([max((part.mean() for part in parts if len(part)), default=0)], np.float32))


def has_pitch(band: Floats, periodicity: Floats) -> Flags:
    """Which frames, of those two measures of each."""
    return averaged(periodicity * band, 1) > PITCHED * averaged(band, 1)


def _sounding(levels: Floats, speech: float) -> Flags:
    """Which blocks are more than background, in a recording whose loudness is `speech`."""
    limits = _limits(levels, energy_of(speech)).clip(energy_of(_QUIETEST))
    return smoothed(levels[:, ENERGY]) > limits.repeat(BLOCKS_PER_FRAME)[: len(levels)]


def _limits(levels: Floats, speech: float) -> Floats:
    """For each frame, the energy up to which it is silent."""
    whole = by_frame(levels[:, ENERGY])
    band, periodicity = (levels[::BLOCKS_PER_FRAME, column].copy() for column in (BAND, PERIODICITY))
    pitched = has_pitch(band, periodicity)
    band_rise = _rise(band, pitched)
    # A creaky vowel has no clear pitch. Unlike a breath, it still lies mostly in the band.
    creaky = (band > whole / 2) & (band_rise > power_of(_OTHER_RISE_DB))
    vowels = np.where(creaky | (pitched & (band_rise > power_of(_VOICE_RISE_DB))), whole, 0)

    # The nearest vowel says how loud this speaker is, so that a quiet one is not judged by a loud neighbour.
    voice = highest(vowels, _VOWEL)
    voice = np.where(voice > 0, voice, highest(vowels, _SYLLABLE))
    speaker = np.where(voice > 0, np.minimum(voice, speech), speech)

    # The whole sound's rise is for consonants such as s, which lie above the band.
    rise = np.maximum(band_rise, _rise(whole, pitched))
    risen = rise > np.where(voice > 0, power_of(_VOICE_RISE_DB), power_of(_OTHER_RISE_DB))
    # A held note is its own background. Only one that is quiet and never stops, as a buzz, is taken for noise.
    buzz = min(float(np.quantile(band, 0.05)) * power_of(_OTHER_RISE_DB), speech / power_of(_LOUD_NOTE_LU))
    note = (floor(averaged(periodicity, 1), _VOWEL) > _HELD_PITCH) & (band > buzz)

    # Noisy pauses count towards a recording's loudness, and leave it below that of its vowels.
    loud = max(speech, float(vowels.sum() / max(1, np.count_nonzero(vowels)))) / power_of(_LOUD_LU)
    # Applause is as steady as a fan, but is over within seconds.
    burst = whole > np.maximum(floor(whole, _SENTENCE) * power_of(_BURST_RISE_DB), speech / power_of(_BURST_LU))
    return np.where(risen | note | burst, speaker / power_of(_SPEECH_RANGE_LU), loud)


def _rise(power: Floats, pitched: Flags) -> Floats:
    """How many times the most that the background alone would reach."""
    power = power + np.float32(1e-12)
    steady = averaged(power, 1)
    # Speech falls back to the background within a phrase, and has a pitch within a syllable.
    background = np.maximum(floor(steady, _PHRASE), floor(np.where(pitched, 0, steady), _SYLLABLE))
    rise: Floats = np.divide(power, background)
    # Rumble ripples by several decibels and hum by none. The calmest pause nearby shows it, but understates it.
    ripple = lowest(highest(rise, _BREATH), _SENTENCE)
    return np.asarray(rise / (ripple * np.sqrt(ripple)).clip(1, power_of(_MOST_RIPPLE_DB)))


def _lasts(sounding: Flags, blocks: int) -> bool:
    return bool((np.diff(runs(sounding)) >= min(blocks, len(sounding) // 2)).any())
