"""Parting speech into turns, each at one level.

A compressor answers to every syllable, and late. Here the whole recording is known, so the level may change only
between syllables, and only where enough of them say that it has.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.cleaning.pauses import by_frame
from studiobay_activities.media.levels import (
    BAND,
    BLOCKS_PER_FRAME,
    BLOCKS_PER_SECOND,
    ENERGY,
    PERIODICITY,
    Floats,
    loudness,
    power_of,
    smoothed,
)
from studiobay_activities.media.silence import Flags
from studiobay_activities.media.sliding import averaged, highest

_PITCHED = 0.23
_SYLLABLE, _WORD = 2, 8
"""Frames on either side."""
_RANGE_DB = 34
"""A syllable that is further below the loud ones is from the next room."""

_SPREAD_DB = 4.5
"""Of one speaker's syllables. Costs are negative log likelihoods."""
_MOST_FOR_A_FAINT_ONE = 6
_CHANGE_IN_A_PHRASE, _CHANGE_IN_A_PAUSE = 14, 4.5
_PAUSE = BLOCKS_PER_SECOND // 4
_DIP_DB = 12
"""The level changes only across such a dip, which leaves a swell of music as it is."""


@dataclass(frozen=True)
class Turn:
    start: int
    end: int
    """Blocks. A turn starts where the one before ends."""
    loudness: float


def spoken(levels: Floats, paused: Flags) -> Flags:
    """Which blocks are part of a word. Breaths and applause have no vowel near them."""
    near = highest(_vowels(levels, paused).astype(np.float32), _WORD) > 0
    return np.asarray(near.repeat(BLOCKS_PER_FRAME)[: len(levels)] & ~paused)


def turns_in(levels: Floats, paused: Flags) -> list[Turn]:
    """None if nobody speaks."""
    if not len(levels):
        return []
    vowels = by_frame(levels[:, ENERGY]) * _vowels(levels, paused)
    peaks = np.flatnonzero((vowels > 0) & (vowels == highest(vowels, _SYLLABLE)))
    if not len(peaks):
        return []
    peaks = peaks[vowels[peaks] > np.quantile(vowels[peaks], 0.95) / power_of(_RANGE_DB)]
    heights, energy = vowels[peaks], smoothed(levels[:, ENERGY])
    gaps = list(pairwise((peaks * BLOCKS_PER_FRAME + BLOCKS_PER_FRAME // 2).clip(max=len(levels) - 1).tolist()))
    costs = [_change_cost(energy[a : b + 1], *heights[n : n + 2]) for n, (a, b) in enumerate(gaps)]
    changes = (gaps[index] for index in _changes(10 * np.log10(heights), costs))
    edges = [0, *(a + int(energy[a : b + 1].argmin()) for a, b in changes), len(levels)]
    speech = levels[:, ENERGY] * spoken(levels, paused)
    measured = ((start, end, loudness(speech[start:end])) for start, end in pairwise(edges))
    heard = [(start, level) for start, _, level in measured if level is not None]
    edges = [0, *(start for start, _ in heard[1:]), len(levels)]
    return [Turn(start, end, level) for (start, end), (_, level) in zip(pairwise(edges), heard, strict=False)]


def _vowels(levels: Floats, paused: Flags) -> Flags:
    """Which frames."""
    band, periodicity = (levels[::BLOCKS_PER_FRAME, column] for column in (BAND, PERIODICITY))
    pitched = averaged(periodicity * band, 1) > _PITCHED * averaged(band, 1)
    return np.asarray(pitched & (by_frame(paused.astype(np.float32)) < 0.5))


def _change_cost(between: Floats, before: float, after: float) -> float:
    if between.min() > max(before, after) / power_of(_DIP_DB):
        return np.inf
    pause = int(np.count_nonzero(between < min(before, after) / power_of(_DIP_DB)))
    return float(np.interp(pause, (_PAUSE / 4, _PAUSE), (_CHANGE_IN_A_PHRASE, _CHANGE_IN_A_PAUSE)))


def _changes(heights: Floats, change_costs: list[float]) -> list[int]:
    """The syllables after which the level changes, on the cheapest path through all levels (Viterbi's algorithm)."""
    states = np.arange(np.floor(heights.min()), heights.max() + 1)
    totals = np.zeros(len(states))
    changed: NDArray[np.bool_] = np.zeros((len(heights), len(states)), bool)
    cheapest = np.zeros(len(heights), int)
    for index, (height, cost) in enumerate(zip(heights, [np.inf, *change_costs], strict=True)):
        cheapest[index] = totals.argmin()
        after_change = totals[cheapest[index]] + cost
        changed[index] = after_change < totals
        misfit = np.square((height - states) / _SPREAD_DB) / 2
        totals = np.minimum(totals, after_change) + np.where(
            height < states, misfit.clip(0, _MOST_FOR_A_FAINT_ONE), misfit
        )
    changes, state = [], totals.argmin()
    for index in range(len(heights) - 1, 0, -1):
        if changed[index, state]:
            changes.append(index - 1)
            state = cheapest[index]
    return changes[::-1]
