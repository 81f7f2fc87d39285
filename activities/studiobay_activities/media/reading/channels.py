"""Mends what is wrong with a stereo track: a dead side, a side of the wrong polarity, or peaks above full scale.

Each is found for every tenth of a second, since a cable may fail or be swapped part-way. The mending is a 2×2 matrix at
each block's edge, which moves in a straight line to the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

BLOCKS_A_SECOND = 10

_BLOCKS_A_READ = 10
_DEAD = 10 ** (-25 / 10)
"""A side with less of the other's energy holds only hiss and crosstalk."""
_BALANCED = 10 ** (-10 / 10)
_OPPOSED = -0.7
"""A correlation. Wide stereo, and spaced microphones, stay well above it."""
_AUDIBLE = 0.01
"""Of the energy of a loud block. Pauses say nothing of the channels."""
_EVIDENCE = 10
"""Blocks that it takes to believe that a fault has begun or ended."""
_LARGEST_SAMPLE = 1e6
_WORTH_A_NOTE_DB = 3


@dataclass(frozen=True)
class Mending:
    block: int
    """Samples in each."""
    matrices: Floats
    """For each edge, the share of each side in each side."""
    choices: list[str]

    def applied(self, wave: Floats, at: int) -> Floats:
        """To samples that begin with the track's sample number `at`."""
        edges = self.matrices[at // self.block : (at + len(wave)) // self.block + 2]
        if (edges == np.eye(2)).all():
            return wave
        block, within = np.divmod(np.arange(len(wave)) + at % self.block, self.block)
        matrices = (
            edges[block] + np.diff(edges, axis=0)[block] * (within / self.block).astype(np.float32)[:, None, None]
        )
        return np.asarray((matrices * _finite(wave)[:, None, :]).sum(axis=2))


def mending_for(file: Path, rate: int) -> Mending:
    """`file` holds float stereo."""
    block = rate // BLOCKS_A_SECOND
    left, right, shared, peak = np.concatenate([np.zeros((4, 0)), *_measures(file, block)], axis=1)
    energy, choices = left + right, []
    if not energy.any():
        return Mending(block, np.zeros((len(energy) + 1, 2, 2), np.float32), [])
    audible = energy > _AUDIBLE * np.quantile(energy[energy > 0], 0.9, method="lower")
    matrices = np.tile(np.eye(2, dtype=np.float32), (len(energy), 1, 1))

    def where(faulty: Flags) -> str:
        return " in places" if (audible & ~faulty).sum() >= _EVIDENCE else ""

    # Mending would harm a block that is plainly sound, whatever its neighbours are like.
    in_phase = audible & (shared > -_OPPOSED * np.sqrt(left * right))
    balanced = audible & (np.minimum(left, right) > _BALANCED * np.maximum(left, right))
    if (opposed := _lasting(shared < _OPPOSED * np.sqrt(left * right), audible) & ~in_phase).any():
        matrices[opposed, 1, 1] = -1
        choices.append(f"its sides cancel each other out{where(opposed)}, so the right one is inverted")
    alone = {"right": right < _DEAD * left, "left": left < _DEAD * right}
    # Where each side has its turn alone, both work, and the sound is where it was meant to be.
    for side, other in (("right", "left"), ("left", "right")):
        works = (alone[other] & audible).sum() >= max(1, (alone[side] & audible).sum() / 50)
        if not works and (dead := _lasting(alone[side], audible) & ~balanced).any():
            matrices[dead] = 1
            peak[dead] *= 1 + np.sqrt(np.minimum(left, right) / np.maximum(left, right).clip(1e-20))[dead]
            choices.append(f"its {side} channel is dead{where(dead)}, so the {other} one is heard on both sides")

    # The whole is turned down until most of it fits, and the few blocks that are louder still are turned down further.
    usual = max(1, np.quantile(peak[energy > 0], 0.95, method="lower"))
    gains = 1 / np.maximum(usual, peak)
    if 20 * np.log10(peak.max()) >= _WORTH_A_NOTE_DB:
        choices.append("it goes above full scale, so it is turned down rather than clipped")
    edge_gains = np.minimum(np.append(gains, gains[-1]), np.insert(gains, 0, gains[0]))
    edges = np.concatenate([matrices[:1], matrices]) * edge_gains[:, None, None]
    return Mending(block, np.concatenate([edges, edges[-1:]]).astype(np.float32), choices)


def _measures(file: Path, block: int) -> Iterator[NDArray[np.float64]]:
    """For each block: the energy of each side, the sum of their products, and the peak."""
    with file.open("rb") as samples:
        while len(wave := np.fromfile(samples, "<f4", 2 * block * _BLOCKS_A_READ)):
            blocks = np.pad(wave, (0, -len(wave) % (2 * block))).reshape(-1, 2 * block)
            peak = np.maximum(blocks.max(axis=1), -blocks.min(axis=1))
            if not (peak < _LARGEST_SAMPLE).all():
                blocks = _finite(blocks)
                peak = np.maximum(np.abs(blocks).max(axis=1), 1.001 * ~(peak < _LARGEST_SAMPLE))
            # With the sides as one complex number, two sums give all three: (l + ir)² is l² − r² + 2ilr.
            pairs = blocks.view(np.complex64)
            pairs -= pairs.mean(axis=1, keepdims=True)  # A dead input may rest off zero.
            both, squared = np.vecdot(blocks, blocks), (pairs[:, None, :] @ pairs[:, :, None])[:, 0, 0]
            sides = np.maximum(0, [(both + squared.real) / 2, (both - squared.real) / 2])
            yield np.array([*sides, squared.imag / 2, peak], np.float64)


def _finite(wave: Floats) -> Floats:
    """Without the values that only damage leaves in a float file."""
    return np.where(np.abs(wave) < _LARGEST_SAMPLE, wave, np.float32(0))


def _lasting(faulty: Flags, audible: Flags) -> Flags:
    """The stretches that best agree with the audible blocks, when each change costs `_EVIDENCE` of them (Viterbi)."""
    states = np.zeros(len(faulty), np.bool_)
    if not (faulty & audible).any():
        return states
    lead, leads = 0, []
    for vote in np.where(faulty, 1, -1) * audible:
        leads.append(lead := min(max(lead, -_EVIDENCE), _EVIDENCE) + int(vote))
    state = lead > 0
    for index in reversed(range(len(leads))):
        states[index] = state = leads[index] > 0 if abs(leads[index]) > _EVIDENCE else state
    return states
