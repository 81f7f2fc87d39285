"""Playing all of a recording's sound tracks, so that each sound in them is heard once.

A screen recorder often keeps a mix beside its parts, or the same sound on every track.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import combinations, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.reading.correlation import Correlation, compare

_FAINTEST_REPEAT = 0.2
"""A sound that other tracks hold at a lower gain has only leaked into them, as into a neighbour's microphone."""

_FULL_REPEAT = 0.7
_FAINTEST_OVERLAP = 0.005
_MOST_CHOICES = 256
_READ_BYTES = 1 << 20


def distinct(files: Sequence[Path]) -> list[int]:
    """The indexes of the tracks that hold all the sound, with the least of it twice. `files` are as `compare` takes."""
    firsts = {_fingerprint(file): index for index, file in reversed(list(enumerate(files)))}
    sounding = sorted(index for fingerprint, index in firsts.items() if fingerprint)
    if len(sounding) < 2:
        return sounding or [0]
    return [sounding[index] for index in _best_choice(compare([files[index] for index in sounding]))]


def add_up(files: Sequence[Path], to: Path) -> None:
    """Write the sum of files of 16-bit samples, turned down as a whole if it would clip."""
    peak = max((int(np.abs(block).max()) for block in _sums(files)), default=0)
    gain = min(1, 32767 / max(1, peak))
    with to.open("wb") as mixed:
        mixed.writelines(np.rint(block * gain).astype("<i2").tobytes() for block in _sums(files))


def _best_choice(correlation: Correlation) -> list[int]:
    everything = list(range(len(correlation.gain)))
    spare = [one for one in everything if _unevenness(correlation, one, [*everything[:one], *everything[one + 1 :]])]
    needed = [one for one in everything if one not in spare]
    choices = (sorted([*needed, *more]) for count in range(len(spare) + 1) for more in combinations(spare, count))
    return min([*filter(None, islice(choices, _MOST_CHOICES)), everything], key=lambda kept: _faults(correlation, kept))


def _faults(correlation: Correlation, kept: list[int]) -> tuple[float, ...]:
    """What is wrong with playing just these tracks, the worst first."""
    uneven = 1.0
    for track in range(len(correlation.gain)):
        if track not in kept:
            if (spread := _unevenness(correlation, track, kept)) is None:
                return (math.inf,)
            uneven = max(uneven, spread)
    shared = np.maximum(correlation.gain, correlation.gain.T)[np.ix_(kept, kept)]
    doubled = int((shared > _FAINTEST_OVERLAP).sum())
    mid, side = correlation.power[kept].sum(axis=0)
    # A part may seem to hold its mix, if the rest of the mix is quiet. But only the mix holds the part at one gain.
    return doubled, len(kept), round(math.log(uneven, 1.5)), side < mid / 100, -round(math.log(mid + side, 1.2))


def _unevenness(correlation: Correlation, track: int, others: Sequence[int]) -> float | None:
    """The ratio of the highest gain at which `others` repeat the track to the lowest. None if they leave some out."""
    lowest, highest = correlation.extremes(track, others)
    # Microphones that leak into each other each hold the other's whole track: one voice louder, and one fainter.
    return highest / lowest if lowest >= min(max(_FAINTEST_REPEAT, highest / 4), _FULL_REPEAT) else None


def _fingerprint(file: Path) -> bytes | None:
    """None for silence."""
    content, silent = hashlib.sha256(), True
    for block in _sums([file]):
        content.update(block.data)
        silent = silent and not block.any()
    return None if silent else content.digest()


def _sums(files: Sequence[Path]) -> Iterator[NDArray[np.int32]]:
    with ExitStack() as stack:
        opened = [stack.enter_context(file.open("rb")) for file in files]
        while any(blocks := [file.read(_READ_BYTES) for file in opened]):
            total = np.zeros(max(map(len, blocks)) // 2, np.int32)
            for block in blocks:
                total[: len(block) // 2] += np.frombuffer(block, "<i2")
            yield total
