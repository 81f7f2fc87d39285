"""Parting speech into turns, each at one level.

A compressor answers to every syllable, and late. Here the whole recording is known, so the level may change only
between syllables, and only where enough of them say that it has.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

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
    smoothed,
)
from studiobay_activities.media.silence import PITCHED, Flags, has_pitch
from studiobay_activities.media.sliding import highest, runs

_HELD_PITCH, _LEAST_HELD = 0.3, 0.08
"""Rumble and applause seem to have a pitch now and then. Only a voice holds one from frame to frame."""
_LEAST_UNPITCHED = 0.03
"""Speech has consonants and gaps. A turn whose pitch never stops is music."""
_SYLLABLE, _WORD = 2, 8
"""Frames on either side."""
_USUAL_VOWEL = 4
_CONSONANT_DB = 8
"""How much louder than the vowels around it one can be."""
_RANGE_DB = 34
"""A syllable that is further below the loud ones is from the next room."""

_SPREAD_DB = 3.5
"""Of one speaker's syllables. Costs are negative log likelihoods."""
_MOST_FOR_A_FAINT_ONE = 6
_CHANGE_IN_A_PHRASE, _CHANGE_IN_A_PAUSE = 12, 3.5
_PAUSE = BLOCKS_PER_SECOND // 4
_DIP_DB = 12
"""The level changes only across such a dip, which leaves a swell of music as it is."""


@dataclass(frozen=True)
class Turn:
    start: int
    end: int
    """Blocks, with the pauses around it."""
    loudness: float
    is_music: bool


def spoken(levels: Floats, paused: Flags) -> Flags:
    """Which blocks are part of a word. A pause parts a breath from every vowel, and a slammed door is far louder."""
    energy, vowels = by_frame(levels[:, ENERGY]), _vowels(levels, paused)
    near = energy < highest(energy * vowels, _WORD) * power_of(_CONSONANT_DB)
    beside = highest(vowels.astype(np.float32), _SYLLABLE).repeat(BLOCKS_PER_FRAME)
    words = near.repeat(BLOCKS_PER_FRAME)[: len(levels)] & ~paused
    for start, end in runs(~paused).tolist():
        words[start:end] &= beside[start:end].any()
    return np.asarray(words)


def turns_in(levels: Floats, paused: Flags) -> list[Turn]:
    """Empty if nobody speaks."""
    if not len(levels) or not (vowels := _vowels(levels, paused)).any():
        return []
    speech = levels[:, ENERGY] * spoken(levels, paused)
    periodicity = levels[::BLOCKS_PER_FRAME, PERIODICITY]
    held = np.minimum(periodicity, np.roll(periodicity, 1)) > _HELD_PITCH
    turns = []
    for start, end in pairwise([0, *_edges(levels[:, ENERGY], vowels), len(levels)]):
        frames = slice(start // BLOCKS_PER_FRAME, -(-end // BLOCKS_PER_FRAME))
        is_voice = np.count_nonzero(held[frames] & vowels[frames]) > _LEAST_HELD * np.count_nonzero(vowels[frames])
        if is_voice and (level := loudness(speech[start:end])) is not None:
            turns.append(Turn(start, end, level, bool(np.mean(periodicity[frames] < PITCHED) < _LEAST_UNPITCHED)))
    return turns


def _edges(energy: Floats, vowels: Flags) -> list[int]:
    """Each is the quietest block between the last syllable of a turn and the first of the next."""
    voiced = by_frame(energy) * vowels
    peaks = np.flatnonzero(vowels & (voiced == highest(voiced, _SYLLABLE)))
    peaks = peaks[voiced[peaks] >= np.quantile(voiced[peaks], 0.95) / power_of(_RANGE_DB)]
    heights, energy = voiced[peaks] + np.float32(1e-12), smoothed(energy)
    lengths = np.add.reduceat(vowels.astype(np.float32), [0, *(peaks[:-1] + peaks[1:] + 1) // 2])
    gaps = list(pairwise((peaks * BLOCKS_PER_FRAME + BLOCKS_PER_FRAME // 2).clip(max=len(energy) - 1).tolist()))
    costs = [_change_cost(energy[a : b + 1], *heights[n : n + 2]) for n, (a, b) in enumerate(gaps)]
    changes = _changes(10 * np.log10(heights), np.minimum(lengths / _USUAL_VOWEL, 2), costs)
    return [a + int(energy[a : b + 1].argmin()) for a, b in (gaps[index] for index in changes)]


def _vowels(levels: Floats, paused: Flags) -> Flags:
    """Which frames."""
    band, periodicity = (levels[::BLOCKS_PER_FRAME, column] for column in (BAND, PERIODICITY))
    pitched = has_pitch(band, periodicity)
    return np.asarray(pitched & (by_frame(paused.astype(np.float32)) < 0.5))


def _change_cost(between: Floats, before: float, after: float) -> float:
    if between.min() > max(before, after) / power_of(_DIP_DB):
        return np.inf
    pause = int(np.count_nonzero(between < min(before, after) / power_of(_DIP_DB)))
    return float(np.interp(pause, (_PAUSE / 4, _PAUSE), (_CHANGE_IN_A_PHRASE, _CHANGE_IN_A_PAUSE)))


def _changes(heights: Floats, weights: Floats, change_costs: list[float]) -> list[int]:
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
        faint = misfit.clip(0, _MOST_FOR_A_FAINT_ONE) * weights[index]
        totals = np.minimum(totals, after_change) + np.where(height < states, faint, misfit)
    changes, state = [], totals.argmin()
    for index in range(len(heights) - 1, 0, -1):
        if changed[index, state]:
            changes.append(index - 1)
            state = cheapest[index]
    return changes[::-1]
