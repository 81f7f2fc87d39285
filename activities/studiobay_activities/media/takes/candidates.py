"""Where one recording might lie in another, by the rhythm of their loudness. `matching.py` puts each to the test."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.levels import Floats
from studiobay_activities.media.takes.sketch import FRAMES_PER_SECOND, Sketch

MOST_DRIFT = 2.5e-3
"""Clocks differ by up to about 0.0002. Sound that was pulled down to 29.97 frames a second differs by 0.001."""

_MOST_BLOCKS = 16
_SHORTEST_BLOCK = 20 * FRAMES_PER_SECOND
_PEAKS_A_BLOCK = 4
_PEAK_REACH = 8
_TOLERANCE = 0.06
_MOST_CANDIDATES = 6


@dataclass(frozen=True)
class Line:
    """What is heard at `time` in one recording is heard at `time + lag + drift * time` in the other."""

    lag: float
    drift: float = 0

    def lag_at(self, time: float | NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(self.lag + self.drift * time)

    def time_in_other(self, time: float) -> float:
        return time + self.lag + self.drift * time

    @property
    def inverse(self) -> "Line":
        return Line(-self.lag / (1 + self.drift), -self.drift / (1 + self.drift))

    def then(self, other: "Line") -> "Line":
        """From this one's first recording to the other's second."""
        return Line(self.lag * (1 + other.drift) + other.lag, (1 + self.drift) * (1 + other.drift) - 1)


def candidates(one: Sketch, other: Sketch, start: float, end: float) -> list[Line]:
    """For that stretch of `one`, the likeliest first."""
    first, last = int(start * FRAMES_PER_SECOND), round(end * FRAMES_PER_SECOND)
    times, lags, scores = np.array(list(_peaks(one.rhythm[:, first:last], other.rhythm))).reshape(-1, 3).T
    times, lags = times + first / FRAMES_PER_SECOND, lags - first / FRAMES_PER_SECOND
    lines: list[Line] = []
    while len(times) and len(lines) < _MOST_CANDIDATES:
        # Every line that is level with one peak, or goes through two.
        apart = times - times[:, None]
        drifts = np.divide(lags - lags[:, None], apart, out=np.zeros_like(apart), where=apart != 0)
        through, second = np.nonzero(np.abs(drifts) <= MOST_DRIFT)
        near = np.abs(lags - lags[through, None] - drifts[through, second, None] * apart[through]) <= _TOLERANCE
        on_it = near[(near @ scores).argmax()]
        lines.append(_fitted(times[on_it], lags[on_it], scores[on_it]))
        times, lags, scores = times[~on_it], lags[~on_it], scores[~on_it]
    return lines


def _peaks(one: Floats, other: Floats) -> Iterator[tuple[float, float, float]]:
    """The time, lag and score of the best places in `other` for each block of `one`. Drift is slight within a block."""
    blocks = min(_MOST_BLOCKS, max(1, one.shape[1] // _SHORTEST_BLOCK))
    length = -(-one.shape[1] // blocks)
    places = other.shape[1] + length - 1
    size = 1 << (places - 1).bit_length()
    spectra = np.fft.rfft(other, size)
    # A block that hangs over an end, or lies in a pause, has less to agree with by chance.
    sums = np.cumsum(np.pad(np.square(other).sum(axis=0), (length, length - 1)), dtype=np.float64)
    energy = sums[length:] - sums[:-length]
    chance = np.sqrt(energy + sums[-1] / other.shape[1] * FRAMES_PER_SECOND + 1e-9).astype(np.float32)
    for start, end in pairwise(range(0, one.shape[1] + length, length)):
        block = np.pad(one[:, start:end], ((0, 0), (0, max(0, end - one.shape[1]))))
        if not (power := np.square(block).sum(axis=0)).any():
            continue
        scores = np.fft.irfft((np.fft.rfft(block[:, ::-1], size) * spectra).sum(axis=0), size)[:places] / chance
        middle = start + float(power @ np.arange(length) / power.sum())
        for _ in range(_PEAKS_A_BLOCK):
            if (score := float(scores[best := int(scores.argmax())])) > 0:
                lag = best + between_samples(scores, best) - (length - 1) - start
                yield middle / FRAMES_PER_SECOND, lag / FRAMES_PER_SECOND, score**2 / float(power.mean())
            scores[max(0, best - _PEAK_REACH) : best + _PEAK_REACH + 1] = 0


def between_samples(values: NDArray[np.floating], peak: int) -> float:
    """How far from its highest sample the top of a peak lies."""
    if not 0 < peak < len(values) - 1:
        return 0
    before, top, after = values[peak - 1 : peak + 2].tolist()
    return float((before - after) / (2 * curve)) if (curve := before - 2 * top + after) < 0 else 0


def _fitted(times: NDArray[np.float64], lags: NDArray[np.float64], scores: NDArray[np.float64]) -> Line:
    time, lag = np.average([times, lags], axis=1, weights=scores)
    # Peaks that lie close together say little of drift.
    spread = np.average(np.square(times - time), weights=scores) + 10**2
    drift = np.average((times - time) * (lags - lag), weights=scores) / spread
    return Line(float(lag - drift * time), float(drift))
