"""Where a recording holds only its background."""

from fractions import Fraction

import numpy as np

from studiobay_activities.media.levels import (
    BAND,
    BLOCKS_PER_FRAME,
    BLOCKS_PER_SECOND,
    ENERGY,
    PERIODICITY,
    Floats,
    by_frame,
    loudness,
    power_of,
)
from studiobay_activities.media.silence import Flags, silent_spans
from studiobay_activities.media.sliding import averaged, floor

_SHORTEST = Fraction(1, 10)
_FAINT = -25
_RIPPLE_DB = 1.5
_WHINE_RIPPLE_DB, _OVER_A_WHINE_DB = 0.4, 4
_TONELESS = 0.17
_STEADY = 3
"""Frames on either side."""


def pauses(levels: Floats) -> Flags:
    """Which blocks."""
    paused = np.zeros(len(levels), bool)
    if len(levels):
        for start, end in silent_spans(_audible(levels), Fraction(len(levels), BLOCKS_PER_SECOND), _SHORTEST):
            paused[int(start * BLOCKS_PER_SECOND) : int(end * BLOCKS_PER_SECOND)] = True
        paused |= _loud_background(levels).repeat(BLOCKS_PER_FRAME)[: len(levels)]
    return paused


def _audible(levels: Floats) -> Floats:
    """A guest in a faint recording is below what `silent_spans` takes for silence, until the whole is turned up."""
    heard = loudness(levels[:, ENERGY])
    if heard is None or heard >= _FAINT:
        return levels
    raised = levels.copy()
    raised[:, [ENERGY, BAND]] *= power_of(_FAINT - heard)
    return raised


def _loud_background(levels: Floats) -> Flags:
    """Noise that is nearly as loud as the speech is no silence to cut. It shows by nothing else being quieter."""
    toneless = averaged(levels[::BLOCKS_PER_FRAME, PERIODICITY], 2) < _TONELESS
    quietest, whines = np.ones(len(toneless), bool), True
    for energy in averaged(by_frame(levels[:, ENERGY]), 1), averaged(levels[::BLOCKS_PER_FRAME, BAND], 1):
        least, low, high = np.quantile(energy[energy > 0], (0.02, 0.1, 0.9)) if energy.any() else (0, 0, 0)
        quietest &= energy < low * power_of(_RIPPLE_DB)
        # With a pitch, it is noise only if it never wavers, and something is said over it.
        whines &= bool(low < least * power_of(_WHINE_RIPPLE_DB) and high > low * power_of(_OVER_A_WHINE_DB))
    return floor((quietest & (toneless | whines)).astype(np.float32), _STEADY) > 0
