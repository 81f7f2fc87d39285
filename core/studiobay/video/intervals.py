"""Ranges of time, each from its start up to but not including its end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import accumulate
from operator import itemgetter
from typing import Any, Generic, TypeVar

T = TypeVar("T")
N = TypeVar("N", Fraction, int)

Interval = tuple[Fraction, Fraction]

Time = Fraction | int
"""Seconds, or frames."""

_START, _END = itemgetter(0), itemgetter(1)


class IntervalIndex(Generic[T]):
    """Finds the items that overlap a range without looking at the rest."""

    def __init__(self, items: Iterable[tuple[Time, Time, T]]) -> None:
        # Nothing overlaps within a lane, so both its starts and its ends are in order.
        self._lanes: list[list[tuple[Time, Time, int, T]]] = []
        ends: list[tuple[Time, int]] = []
        for row in sorted(((start, end, number, item) for number, (start, end, item) in enumerate(items)), key=_START):
            if ends and ends[0][0] <= row[0]:
                _, lane = heappop(ends)
            else:
                lane = len(self._lanes)
                self._lanes.append([])
            self._lanes[lane].append(row)
            heappush(ends, (row[1], lane))

    def overlapping(self, start: Time, end: Time) -> list[T]:
        """In the order that they were given."""
        rows = (row for lane in self._lanes for row in lane[_overlap(lane, start, end)])
        return [row[3] for row in sorted(rows, key=itemgetter(2))]


class Unclaimed(Generic[N]):
    """What is left of a range as parts of it are claimed."""

    def __init__(self, start: N, end: N) -> None:
        self._left: list[tuple[N, N]] = [(start, end)]

    def claim(self, start: N, end: N) -> list[tuple[N, N]]:
        """Gives the parts that nothing had claimed before."""
        touched = _overlap(self._left, start, end)
        claimed = [(max(low, start), min(high, end)) for low, high in self._left[touched] if start < end]
        if claimed:
            outer = ((self._left[touched.start][0], start), (end, self._left[touched.stop - 1][1]))
            self._left[touched] = [(low, high) for low, high in outer if low < high]
        return claimed


def most_at_once(intervals: Iterable[tuple[N, N]]) -> int:
    edges = sorted(edge for start, end in intervals for edge in ((start, 1), (end, -1)))
    return max(accumulate(step for _, step in edges), default=0)


def joined(intervals: Iterable[tuple[N, N]]) -> Iterator[tuple[N, N]]:
    """Their union, in order."""
    current = None
    for start, end in sorted(intervals):
        if current and start <= current[1]:
            current = (current[0], max(current[1], end))
        else:
            if current:
                yield current
            current = (start, end)
    if current:
        yield current


def _overlap(apart: Sequence[tuple[Any, ...]], start: Time, end: Time) -> slice:
    return slice(bisect_right(apart, start, key=_END), bisect_left(apart, end, key=_START))
