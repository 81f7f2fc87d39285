"""Finding where nobody speaks.

No one level parts speech from silence: one speaker may be quieter than another's room. So each moment is held against
the background around it, and a sound with a pitch, as a voice has, needs to rise far less above that than one without.
"""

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
    energy_of,
    loudness,
    power_of,
    smoothed,
)

Flags = NDArray[np.bool_]

METHOD = 2
"""Part of the key of whatever is cached with these silences in it. Raise it when they change."""

# How far over the background a sound must rise: in or beside a voice, and elsewhere.
_VOICE_RISE_DB, _OTHER_RISE_DB = 3, 7
_PITCHED = 0.3

_SPEECH_RANGE_LU = 30
"""What is further below the speech is a breath or a rustle, unless it has a pitch."""
_SURELY_SOUND_LU = 8
_QUIETEST = -65

# In frames, on either side.
_CONSONANT, _STEADY_NOISE, _STEADY_PITCH = 4, 10, 40

_LOUDEST_HISS = -40
_LOUDEST_GATED_HISS = -55
_SHORTEST_SYLLABLE = BLOCKS_PER_SECOND // 8


def has_speech(levels: Floats, threshold: float | None = None) -> bool:
    """Whether it holds more than faint noise and clicks. Music counts as speech."""
    if not len(levels):
        return False
    if threshold is not None:
        return _lasts(above(levels[:, ENERGY], threshold))
    return _lasts(above(levels[:, ENERGY], _LOUDEST_HISS)) or _lasts(
        _sounding(levels, _LOUDEST_GATED_HISS + _SPEECH_RANGE_LU)
    )


def silent_spans(levels: Floats, seconds: Fraction, shortest: Fraction, threshold: float | None = None) -> list[Span]:
    """The silences of at least `shortest` in a recording of `seconds`, whose sound may end sooner."""
    if threshold is None and (speech := loudness(levels[:, ENERGY])) is not None:
        sounding = _sounding(levels, speech)
    else:
        sounding = above(levels[:, ENERGY], _QUIETEST if threshold is None else threshold)
    sounding = np.pad(sounding, (0, max(0, int(seconds * BLOCKS_PER_SECOND) + 1 - len(sounding))))
    edges = _runs(~sounding)
    long_enough = (edges[:, 1] - edges[:, 0]) >= min(float(shortest * BLOCKS_PER_SECOND), len(sounding))
    spans = (Fraction(int(edge), BLOCKS_PER_SECOND) for edge in edges[long_enough].ravel())
    return [(start, min(end, seconds)) for start, end in zip(spans, spans, strict=True)]


def _sounding(levels: Floats, speech: float) -> Flags:
    """Which blocks are more than background, in a recording whose loudness is `speech`."""
    energy = smoothed(levels[:, ENERGY])
    whole = np.add.reduceat(levels[:, ENERGY], np.arange(0, len(levels), BLOCKS_PER_FRAME)) / BLOCKS_PER_FRAME
    band, periodicity = (np.ascontiguousarray(levels[::BLOCKS_PER_FRAME, column]) for column in (BAND, PERIODICITY))
    pitched = _lasting(periodicity) > _PITCHED
    band_background = _background(band, pitched)
    risen = band > band_background * power_of(_VOICE_RISE_DB)
    voice = _highest(np.where(pitched & risen, whole, 0), _CONSONANT)
    heard = (
        (risen & (voice > 0))
        | (band > band_background * power_of(_OTHER_RISE_DB))
        | (whole > _background(whole, pitched) * power_of(_OTHER_RISE_DB))
        # A held note is its own background. Only one that never stops, as a hum, is taken for noise.
        | (pitched & (band > np.quantile(band, 0.02) * power_of(_OTHER_RISE_DB)))
    )
    nearby_speech = np.where(voice > 0, np.minimum(voice, energy_of(speech)), energy_of(speech))
    limit = np.where(heard, nearby_speech / power_of(_SPEECH_RANGE_LU), energy_of(speech - _SURELY_SOUND_LU))
    return np.asarray(energy > limit.clip(energy_of(_QUIETEST)).repeat(BLOCKS_PER_FRAME)[: len(energy)])


def _background(power: Floats, pitched: Flags) -> Floats:
    """What is left when every short rise is taken off. It follows a step or a drift with no delay."""
    power = _lasting(power)
    unpitched = np.where(pitched, 0, power)
    return np.maximum(
        _highest(_lowest(power, _STEADY_PITCH), _STEADY_PITCH),
        _highest(_lowest(unpitched, _STEADY_NOISE), _STEADY_NOISE),
    )


def _lasting(values: Floats) -> Floats:
    padded = np.pad(values, 1, mode="edge")
    return (padded[:-2] + values + padded[2:]) / 3


def _highest(values: Floats, reach: int) -> Floats:
    """The most within `reach` on either side. Each pass doubles the stretch that is covered."""
    values, covered = np.pad(values, reach, mode="edge"), 1
    while step := min(covered, 2 * reach + 1 - covered):
        values, covered = np.maximum(values[:-step], values[step:]), covered + step
    return values


def _lowest(values: Floats, reach: int) -> Floats:
    return -_highest(-values, reach)


def _lasts(sounding: Flags) -> bool:
    return bool((np.diff(_runs(sounding)) >= min(_SHORTEST_SYLLABLE, len(sounding) // 2)).any())


def _runs(flags: Flags) -> NDArray[np.intp]:
    """The start and end of each."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
