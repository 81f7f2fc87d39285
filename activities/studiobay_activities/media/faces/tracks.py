"""One shot's sightings, linked into a track for each face."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studiobay_activities.media.faces.sightings import SAMPLE, SIZE, Numbers, X, Y

_LONGEST_GAP = 10
"""Seconds for which a face that is lost can still be found again."""
_NEAR, _SPEED, _FAR = 0.8, 3.0, 2.5
"""In sizes of the face: how far it can be from where it was, and how that grows each second, and up to what."""


@dataclass(frozen=True, eq=False)
class Track:
    rows: Numbers
    """A table of faces, with no row for a sample in which this one was lost."""

    @cached_property
    def samples(self) -> range:
        return range(int(self.rows[0, SAMPLE]), int(self.rows[-1, SAMPLE]) + 1)

    @cached_property
    def usual(self) -> Numbers:
        """The median of each column."""
        return np.asarray(np.median(np.nan_to_num(self.rows), axis=0))


def linked(faces: Numbers, pace: float, aspect: float) -> list[Track]:
    """In the order in which they start. `aspect` is the frame's width over its height."""
    rows = faces.tolist()
    tracks: list[list[int]] = []
    recent: list[list[int]] = []
    for found in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(faces[:, SAMPLE])) + 1) if rows else ():
        free, sample = found.tolist(), rows[found[0]][SAMPLE]
        recent = [track for track in recent if sample - rows[track[-1]][SAMPLE] <= _LONGEST_GAP * pace]
        pairs = ((_cost(rows[it[-1]], rows[row], pace, aspect), n, row) for n, it in enumerate(recent) for row in free)
        for cost, number, row in sorted(pairs):
            if cost < math.inf and row in free and rows[recent[number][-1]][SAMPLE] < sample:
                recent[number].append(row)
                free.remove(row)
        new = [[row] for row in free]
        tracks += new
        recent += new
    return [Track(faces[track]) for track in tracks]


def _cost(last: list[float], face: list[float], pace: float, aspect: float) -> float:
    seconds = (face[SAMPLE] - last[SAMPLE]) / pace
    small, large = sorted((last[SIZE], face[SIZE]))
    distance = math.hypot((face[X] - last[X]) * aspect, face[Y] - last[Y]) / large
    if distance > min(_NEAR + _SPEED * seconds, _FAR) or large > 1.8 * small:
        return math.inf
    return distance + math.log(large / small) + 0.5 * min(seconds, 1)
