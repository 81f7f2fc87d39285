"""The gain that brings every turn of speech to one loudness, and leaves the pauses where they were."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from studiobay_activities.media.cleaning.pauses import pauses
from studiobay_activities.media.cleaning.stretches import length_of, read
from studiobay_activities.media.cleaning.turns import spoken, turns_in
from studiobay_activities.media.levels import BLOCK, BLOCKS_PER_SECOND, ENERGY, PEAK, Floats, above, gain_of, loudness
from studiobay_activities.media.mastering import CEILING_DB, MOST_GAIN_DB
from studiobay_activities.media.sliding import averaged, ease, highest, lowest

LOUDNESS = -21
"""The same for every recording, so that they match each other. It leaves room for the peaks of speech."""

_BESIDE_A_WORD = BLOCKS_PER_SECOND // 16
_FADE = BLOCKS_PER_SECOND // 40
_ATTACK, _RELEASE = 0.001 * BLOCKS_PER_SECOND, 0.003 * BLOCKS_PER_SECOND
"""Blocks for each decibel."""
_STRETCH = 10 * BLOCKS_PER_SECOND


def gains_for(levels: Floats) -> Floats:
    """At each edge between blocks."""
    paused = pauses(levels)
    if not (turns := turns_in(levels, paused)) or (whole := loudness(levels[:, ENERGY])) is None:
        return np.ones(len(levels) + 1, np.float32)
    # What is not a word is raised by no more than the recording as a whole is.
    decibels = np.full(len(levels), usual := min(LOUDNESS - whole, MOST_GAIN_DB), np.float32)
    for turn in turns:
        decibels[turn.start : turn.end] = min(LOUDNESS - turn.loudness, usual if turn.is_music else MOST_GAIN_DB)
    words = spoken(levels, paused)
    beside = averaged(highest(words.astype(np.float32), _BESIDE_A_WORD), _FADE)
    loud = ~words & above(np.asarray(levels[:, ENERGY] * 10 ** (decibels / 10)), LOUDNESS)
    decibels -= np.maximum(1 - beside, loud) * (decibels - usual).clip(0)
    np.minimum(decibels, CEILING_DB - 20 * np.log10(levels[:, PEAK].clip(gain_of(-120))), out=decibels)
    edges = lowest(np.append(decibels, decibels[-1]), 1)
    return np.asarray(10 ** (ease(edges, _ATTACK, _RELEASE) / 20), np.float32)


def amplified(samples: Path, gains: Floats) -> Iterator[Floats]:
    length, across = length_of(samples), np.arange(BLOCK, dtype=np.float32) / BLOCK
    for first in range(0, len(gains) - 1, _STRETCH):
        edges = gains[first : first + _STRETCH + 1, None]
        wave = read(samples, first * BLOCK, min(length, (first + _STRETCH) * BLOCK))
        wave *= (edges[:-1] + np.diff(edges, axis=0) * across).ravel()[: wave.shape[1]]
        yield wave
