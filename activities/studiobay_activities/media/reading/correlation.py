"""How loudly each sound track of a recording is heard in each other one.

Tracks that were coded apart share no sample, so they are compared as spectra, in cells of an octave by half a second.
The first pass finds the pairs that have anything in common, and the delay between them. The second measures their gain
in each cell. Both read a few seconds at a time.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
"""Of the files that are compared, which are 16-bit stereo."""

Spectra = NDArray[np.complex64]
Floats = NDArray[np.float32]

_FRAME = 8192
_HOP = _FRAME // 2
_FRAMES_A_READ = 32
_WINDOW = np.hanning(_FRAME).astype(np.float32)
_OCTAVES = np.array([0, 125, 250, 500, 1000, 2000, 4000]) * _FRAME // RATE
_HERTZ = np.fft.rfftfreq(_FRAME, 1 / RATE)

_LONGEST_DELAY = 0.1
"""Seconds. Codecs and containers shift a track by less. A copy that is later than this is an echo."""

_DEPENDENT_BINS = 3
"""Neighbouring bins and frames overlap, so about this many make one independent sample."""

_SURE = 6
"""Standard deviations. Among an hour's cells, chance comes near five."""

_AUDIBLE = 1e-3
"""A cell with less of its track's usual power is left out: gates and codecs treat such sound each in their own way."""

_MASKED = 2e-4
"""A codec may drop what has less than this share of a moment's power."""


@dataclass(frozen=True)
class Correlation:
    power: NDArray[np.float64]
    """By track, and then by mid and side."""
    gain: NDArray[np.float64]
    """That of the row's track in the column's, over the whole recording. 0 where they have nothing in common."""
    tables: Sequence[Path]

    def extremes(self, track: int, others: Sequence[int]) -> tuple[float, float]:
        """The lowest and the highest gain, beyond doubt, at which the sum of `others` holds any sound of `track`."""
        lowest = highest = float(self.gain[track, list(others)].sum())
        with self.tables[track].open("rb") as table:
            while len(cells := np.fromfile(table, np.float32, 4096 * 2 * len(self.tables))):
                at_most, at_least = cells.reshape(-1, len(self.tables), 2)[:, list(others)].sum(axis=1).T
                lowest, highest = min(lowest, float(at_most.min())), max(highest, float(at_least.max()))
        return lowest, highest


def compare(files: Sequence[Path]) -> Correlation:
    """It writes a table beside each file."""
    count = len(files)
    pairs = list(combinations(range(count), 2))
    power, loud = np.zeros((count, 2, len(_HERTZ))), np.zeros(count)
    sums = {pair: np.zeros((3, len(_HERTZ)), np.complex128) for pair in pairs}
    for with_margins in _spectra(files):
        spectra = with_margins[:, 1:-1]
        sizes = np.abs(spectra)
        squares = np.square(sizes)
        power += squares.sum(axis=1)
        loud += np.square(squares.sum(axis=(2, 3), dtype=np.float64)).sum(axis=1)
        for (one, other), (cross, most, chance) in sums.items():
            cross += (spectra[one].conj() * spectra[other]).sum(axis=(0, 1))
            most += (product := sizes[one] * sizes[other]).sum(axis=(0, 1))
            chance += np.square(product).sum(axis=(0, 1))

    gain, turns, totals = np.zeros((count, count)), {}, power.sum(axis=(1, 2)) + 1e-20
    for (one, other), (cross, most, chance) in sums.items():
        scale = np.sqrt(power[one].sum(axis=0) * power[other].sum(axis=0))
        if (turn := _alignment(cross, most.real, chance.real, scale)) is not None:
            turns[one, other] = turn
            gain[(one, other), (other, one)] = max(0, (cross * turn).real.sum()) / totals[[one, other]]

    tables = [file.with_suffix(".gains") for file in files]
    with ExitStack() as stack:
        written = [stack.enter_context(table.open("wb")) for table in tables]
        for spectra in _spectra(files) if turns else ():
            for table, cells in zip(written, _gains(spectra, turns, loud / totals), strict=True):
                table.write(cells.tobytes())
    return Correlation(power.sum(axis=2), gain, tables)


def _spectra(files: Sequence[Path]) -> Iterator[Spectra]:
    """By track, frame, mid or side, and bin. Each batch has a frame of its neighbour at either end."""
    length = max(file.stat().st_size for file in files) // 4
    for start in range(-_FRAME, length, _FRAMES_A_READ * _HOP):
        waves = np.zeros((len(files), 2, (_FRAMES_A_READ + 3) * _HOP), np.float32)
        lead = max(0, -start)
        for wave, file in zip(waves, files, strict=True):
            read = np.fromfile(file, "<i2", 2 * (wave.shape[1] - lead), offset=4 * (start + lead))
            left, right = read.reshape(-1, 2).T / np.float32(32768)
            wave[:, lead : lead + len(left)] = left + right, left - right
        frames = np.lib.stride_tricks.sliding_window_view(waves, _FRAME, axis=2)[:, :, ::_HOP]
        yield np.asarray(np.fft.rfft(frames.swapaxes(1, 2) * _WINDOW), np.complex64)


def _alignment(
    cross: NDArray[np.complex128], most: NDArray[np.float64], chance: NDArray[np.float64], scale: NDArray[np.float64]
) -> Spectra | None:
    """The turn of each bin that undoes a pair's delay and polarity. None if they agree no more than by chance."""
    weight = 1 / (scale + scale.max() / 1000 + 1e-20)  # So that one loud note does not decide.
    steps = 8 * _FRAME
    delays = np.fft.fftfreq(steps, RATE / _FRAME)
    agreement = np.fft.irfft(cross * weight, steps) * (steps / 2) * (np.abs(delays) <= _LONGEST_DELAY)
    best = np.abs(agreement).argmax()
    # A steady tone is too few samples to be sure by their number, but then nearly all of it agrees.
    needed = min(_SURE * np.sqrt(_DEPENDENT_BINS / 2 * chance @ np.square(weight)), 0.6 * most @ weight)
    if abs(agreement[best]) <= needed:
        return None
    return np.asarray(np.sign(agreement[best]) * np.exp(2j * np.pi * _HERTZ * delays[best]), np.complex64)


def _gains(spectra: Spectra, turns: dict[tuple[int, int], Spectra], usual: NDArray[np.float64]) -> list[Floats]:
    """For each track, by audible cell and other track: the most and the least that its gain there can be."""
    bands = np.add.reduceat(np.square(np.abs(spectra)), _OCTAVES, axis=-1)
    power = _with_neighbours(bands.swapaxes(0, 1)).swapaxes(0, 1)
    audible = bands[:, 1:-1] > np.maximum(_AUDIBLE * usual[:, None, None, None], power / 10)
    # A mono copy has no side, and yet repeats all but the sound that is in the side alone.
    audible[:, :, 1] &= power[:, :, 1] > 10 * power[:, :, 0]
    gains = [np.zeros((cells.sum(), len(spectra), 2), np.float32) for cells in audible]
    for pair, turn in turns.items():
        cross = spectra[pair[0]].conj() * spectra[pair[1]] * turn
        # What two tracks share is in phase. Chance is as often out of phase, which shows how much of it there is.
        out_of_phase = np.square(cross.imag) + np.square(np.minimum(0, cross.real))
        shared, chance, most = (
            _with_neighbours(np.add.reduceat(part, _OCTAVES, axis=-1))
            for part in (cross.real, out_of_phase, np.abs(cross))
        )
        doubt = _SURE * np.sqrt(_DEPENDENT_BINS * chance)
        bounds = np.stack([np.clip(shared + doubt, 0, most), np.maximum(0, shared - doubt)], axis=-1)
        bounds[..., -1, 0] = most[..., -1]  # In the top octave, a codec may put other noise in the place of noise.
        for one, other in pair, pair[::-1]:
            cells, own = audible[one], power[one][audible[one]]
            moment = np.broadcast_to(power[other].sum(axis=(1, 2), keepdims=True), cells.shape)[cells]
            gains[one][:, other] = bounds[cells] / own[:, None]
            gains[one][:, other, 0] += np.sqrt(_MASKED * moment / own)
    return gains


def _with_neighbours(frames: Floats) -> Floats:
    """One frame may hold only the edge of a sound, which a slight delay moves into the next."""
    return frames[:-2] + frames[1:-1] + frames[2:]
