"""Whether two recordings are of the same moments, and exactly how their clocks relate.

A candidate is tested on the waves themselves, in short windows all along the overlap. Chance puts a window's best lag
anywhere in a fifth of a second, so only the same sound makes many of them agree within a millisecond or two.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studiobay.base.times import clock
from studiobay_activities.media.levels import Floats
from studiobay_activities.media.sliding import averaged
from studiobay_activities.media.takes.candidates import MOST_DRIFT, Line, between_samples, candidates
from studiobay_activities.media.takes.sketch import FRAMES_PER_SECOND, RATE, Sketch

Numbers = NDArray[np.float64]
Span = tuple[float, float]

_MOST_WINDOWS = 48
_SHORTEST_WINDOW, _LONGEST_WINDOW = 0.4, 2
_REACH = 0.1
"""Seconds searched on either side of the candidate."""
_SOUNDING = 0.2
"""How much more than its background a window's sound must rise, as a logarithm, to be worth comparing."""
_CLEAR = 5.0
"""Standard deviations by which a window's best lag must stand out."""

_SAME_PATH = 0.0015
_SAME_ROOM = 0.025
"""Seconds. Each speaker's voice takes its own time to each microphone: 3 ms a metre."""
_FEWEST_WINDOWS = 3
_LEAST_SHARE = 0.4
_SHORTEST_SLIP, _LONGEST_WALK = 3, 30
_NO_DRIFT = 0.001
"""Seconds in a whole recording. Less is not worth resampling for."""


@dataclass(frozen=True)
class Doubt:
    """They have sound in common, but no one offset is the answer."""

    reason: str
    """A clause, in which {one} and {other} stand for their names."""


@dataclass(frozen=True)
class _Match:
    line: Line
    tried: Numbers
    """The time of each window that had sound in both recordings."""
    agreed: Numbers
    overlap: Span
    likeness: float

    @property
    def share(self) -> float:
        return len(self.agreed) / len(self.tried)

    @property
    def seconds(self) -> float:
        return self.overlap[1] - self.overlap[0]

    @property
    def fit(self) -> float:
        return self.share * max(0, self.likeness)

    def differs_from(self, line: Line) -> bool:
        middle = float(np.median(self.agreed))
        return bool(abs(self.line.lag_at(middle) - line.lag_at(middle)) > _SAME_ROOM)


def match(one: Sketch, other: Sketch) -> Line | Doubt | None:
    """None if they have nothing in common."""
    if one.is_silent or other.is_silent:
        return None
    if not (found := _matches(one, other, (0, one.seconds))):
        return None
    best = max(found, key=lambda it: (it.share >= _LEAST_SHARE, it.seconds * it.fit**3))
    if (time := _slip(one, other, best)) is not None:
        return Doubt(f"{{one}} and {{other}} slip apart near {clock(round(time))} of {{one}}: one was paused or cut")
    if best.share < _LEAST_SHARE:
        return Doubt("only parts of {one} and {other} fit each other: one may have been paused, cut or damaged")
    if any(it.differs_from(best.line) and it.fit >= 0.8 * best.fit and it.seconds >= best.seconds / 3 for it in found):
        return Doubt("{one} and {other} fit at more than one offset, as sound that repeats does, or a call's two ends")
    return best.line


def _matches(one: Sketch, other: Sketch, span: Span) -> list[_Match]:
    return [it for line in candidates(one, other, *span) if (it := _tested(one, other, line, span))]


def _tested(one: Sketch, other: Sketch, line: Line, span: Span) -> _Match | None:
    """Within that span of `one`. The second pass knows the drift, which blurs the first one's windows."""
    for _ in range(2):
        start, end = max(span[0], line.inverse.lag), min(span[1], line.inverse.time_in_other(other.seconds))
        tried, times, lags = _measured(one, other, line, start, end)
        if len(times) < _FEWEST_WINDOWS:
            return None
        expected, line = line, _line_through(times, lags, max(one.seconds, other.seconds))
        if abs(line.drift - expected.drift) * _window_seconds(start, end) < 0.5 / RATE:
            break
    off = lags - line.lag_at(times)
    on_it = np.abs(off) <= _SAME_ROOM
    if (np.abs(off[on_it] - off[on_it, None]) <= _SAME_PATH).sum(axis=1).max(initial=0) < _FEWEST_WINDOWS:
        return None
    return _Match(line, tried, times[on_it], (start, end), _likeness(one, other, line, start, end))


def _measured(one: Sketch, other: Sketch, line: Line, start: float, end: float) -> tuple[Numbers, Numbers, Numbers]:
    """The times of the windows that were tried, and the times and lags of those that have a clear one."""
    seconds = _window_seconds(start, end)
    tried = _windows(one, other, line, start, end, seconds)
    lags, clarity = np.array([_lag(one, other, line, time, seconds) for time in tried]).reshape(-1, 2).T
    return tried, tried[clarity >= _CLEAR], lags[clarity >= _CLEAR]


def _window_seconds(start: float, end: float) -> float:
    return min(max((end - start) / 12, _SHORTEST_WINDOW), _LONGEST_WINDOW)


def _windows(one: Sketch, other: Sketch, line: Line, start: float, end: float, seconds: float) -> Numbers:
    """The middle of the window in each part of the overlap in which both recordings have the most going on."""
    frames, there = _frames(line, start, end)
    reach = round(seconds * FRAMES_PER_SECOND / 2)
    if not (count := min(_MOST_WINDOWS, len(frames) // (2 * reach))):
        return np.zeros(0)
    shared = averaged(np.minimum(one.activity[frames], other.activity.take(there, mode="clip")), reach)
    edges = np.linspace(0, len(frames), count + 1).astype(int)
    best = [low + reach + shared[low + reach : high - reach + 1].argmax() for low, high in pairwise(edges)]
    least = min(_SOUNDING, shared[best].max() / 2)  # Dense music never falls back to a background.
    return np.array([frames[index] / FRAMES_PER_SECOND for index in best if shared[index] > least])


def _likeness(one: Sketch, other: Sketch, line: Line, start: float, end: float) -> float:
    """The correlation of their rhythms. A note that comes again and again fits anywhere, but its rhythm does not."""
    here, there = (
        sketch.rhythm.take(at, axis=1, mode="clip")
        for sketch, at in zip((one, other), _frames(line, start, end), strict=True)
    )
    return float(np.vdot(here, there) / (np.sqrt(np.vdot(here, here) * np.vdot(there, there)) + 1e-20))


def _frames(line: Line, start: float, end: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Those of that stretch in the one recording, and the same moments' in the other."""
    frames = np.arange(round(start * FRAMES_PER_SECOND), int(end * FRAMES_PER_SECOND))
    return frames, np.rint(frames + line.lag_at(frames / FRAMES_PER_SECOND) * FRAMES_PER_SECOND).astype(np.intp)


def _lag(one: Sketch, other: Sketch, line: Line, time: float, seconds: float) -> tuple[float, float]:
    """A window's best lag, and how far that stands out."""
    count, first = round(seconds * RATE), round((time - seconds / 2) * RATE)
    there = (first + np.arange(count)) * (1 + line.drift) + line.lag * RATE
    low = int(np.floor(there[0]))
    wave = other.wave(low, int(there[-1]) - low + 3)
    size = 2 << count.bit_length() - 1
    spectra = (
        _spectrum(it, size) for it in (one.wave(first, count), np.interp(there - low, np.arange(len(wave)), wave))
    )
    fit = np.abs(np.fft.irfft(next(spectra).conj() * next(spectra), size))  # A cable may turn the wave over.
    reach = round(_REACH * RATE)
    near = np.concatenate([fit[-reach:], fit[: reach + 1]])
    best = int(near.argmax())
    lag = (best + between_samples(near, best) - reach) / RATE
    return float(line.lag_at(time)) + lag, float(near[best] / (np.sqrt(np.square(near).mean()) + 1e-20))


def _spectrum(wave: Floats | Numbers, size: int) -> NDArray[np.complex128]:
    """Mostly its phases, so that neither a hum nor a microphone's tone decides, and a room's echoes stay apart."""
    ramp = np.minimum(np.arange(len(wave)), np.arange(len(wave))[::-1]) * (10 / len(wave))
    spectrum = np.fft.rfft(wave * ramp.clip(0, 1), size)
    spectrum[: 100 * size // RATE] = 0
    sizes = np.abs(spectrum)
    return np.asarray(spectrum / (sizes + sizes.mean() / 100 + 1e-20) ** 0.8)


def _line_through(times: Numbers, lags: Numbers, longest: float) -> Line:
    """Two speakers make two parallel lines, so the drift is that at which most pairs of windows agree."""
    first, second = np.triu_indices(len(times), 1)
    apart, moved = times[second] - times[first], lags[second] - lags[first]
    drifts = np.append(0, (moved / apart)[np.argsort(-apart)[:300]])
    drifts = drifts[np.abs(drifts) <= MOST_DRIFT]
    agreement = (1 / (1 + np.square((moved - drifts[:, None] * apart) / (_SAME_PATH / 4)))).sum(axis=1)
    drift = float(drifts[agreement.argmax()])
    # Drift that the windows hardly show is only their scatter, which a far longer recording would magnify.
    span = float(times[-1] - times[0])
    may_be_a_walk = span < min(_LONGEST_WALK, longest / 4) and abs(drift) * span < _SAME_ROOM / 2
    if may_be_a_walk or abs(drift) * longest < _NO_DRIFT or agreement[0] > 0.98 * agreement.max():
        drift = 0
    level = lags - drift * times
    near = np.abs(level - level[:, None]) <= _SAME_ROOM
    return Line(float(np.quantile(level[near[near.sum(axis=1).argmax()]], (0.25, 0.75)).mean()), drift)


def _slip(one: Sketch, other: Sketch, best: _Match) -> float | None:
    """Where its offset gives way to another. An hour's windows lie far apart, so each end is looked at closely."""
    line, first, last = best.line, float(best.agreed.min()), float(best.agreed.max())
    if len(best.agreed) < 0.7 * np.count_nonzero((best.tried >= first) & (best.tried <= last)):
        return None
    for edge, end in zip((first, last), best.overlap, strict=True):
        _, times, lags = _measured(one, other, line, *sorted((edge, end)))
        held = times[np.abs(lags - line.lag_at(times)) <= _SAME_PATH * 2]
        # One window may agree by chance.
        edge = sorted([edge, edge, *held.tolist()], key=lambda time: abs(time - end))[1]
        rest = min(edge, end), max(edge, end)
        if rest[1] - rest[0] < _SHORTEST_SLIP:
            continue
        # What one has there may be missing from the other, or the reverse.
        theirs = max(0, line.time_in_other(rest[0])), line.time_in_other(rest[1])
        for found, expected in (_matches(one, other, rest), line), (_matches(other, one, theirs), line.inverse):
            if any(
                it.differs_from(expected) and it.share >= _LEAST_SHARE and it.likeness > best.likeness / 2
                for it in found
            ):
                return edge
    return None
