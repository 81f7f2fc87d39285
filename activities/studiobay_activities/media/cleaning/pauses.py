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
    loudness,
    power_of,
)
from studiobay_activities.media.silence import Flags, silent_spans
from studiobay_activities.media.sliding import averaged, floor

_SHORTEST = Fraction(1, 10)
_FAINT = -25
_RIPPLE_DB = 1.5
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


def runs(flags: Flags) -> list[tuple[int, int]]:
    """The start and end of each."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def by_frame(energy: Floats) -> Floats:
    return np.asarray(np.add.reduceat(energy, np.arange(0, len(energy), BLOCKS_PER_FRAME)) / BLOCKS_PER_FRAME)


def _audible(levels: Floats) -> Floats:
    """A guest in a faint recording is below what `silent_spans` takes for silence, until the whole is turned up."""
    heard = loudness(levels[:, ENERGY])
    if heard is None or heard >= _FAINT:
        return levels
    raised = levels.copy()
    raised[:, [ENERGY, BAND]] *= power_of(_FAINT - heard)
    return raised


def _loud_background(levels: Floats) -> Flags:
    """Noise that is nearly as loud as the speech is no silence to cut. It has no pitch, and nothing is quieter."""
    steady = averaged(levels[::BLOCKS_PER_FRAME, PERIODICITY], 2) < _TONELESS
    for energy in by_frame(levels[:, ENERGY]), levels[::BLOCKS_PER_FRAME, BAND]:
        if energy.any():
            steady &= averaged(energy, 1) < np.quantile(averaged(energy, 1)[energy > 0], 0.1) * power_of(_RIPPLE_DB)
    return floor(steady.astype(np.float32), _STEADY) > 0
