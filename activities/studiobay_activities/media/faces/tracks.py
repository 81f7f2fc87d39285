"""One shot's sightings, linked into a track for each face."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.faces.sightings import MOUTH, SAMPLE, SIZE, Numbers, X, Y
from studiobay_activities.media.sliding import averaged

_LONGEST_GAP = 10
"""Seconds for which a face that is lost can still be found again."""
_NEAR, _SPEED, _FAR = 0.8, 3.0, 2.5
"""In sizes of the face: how far it can be from where it was, and how that grows each second, and up to what."""
_BRIEFLY = 2
"""Seconds. A face that is lost for no longer counts as seen meanwhile."""
_QUIET, _SPEAKING = 0.004, 0.015
"""How much the gap between the lips changes from sample to sample, on average."""


@dataclass(frozen=True, eq=False)
class Track:
    rows: Numbers
    """A table of faces, with no row for a sample in which this one was lost."""
    pace: float
    """Samples a second."""

    @cached_property
    def samples(self) -> range:
        return range(int(self.rows[0, SAMPLE]), int(self.rows[-1, SAMPLE]) + 1)

    @cached_property
    def usual(self) -> Numbers:
        """The median of each column."""
        return np.asarray(np.median(np.nan_to_num(self.rows), axis=0))

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        """For each of its samples."""
        gaps = np.diff(self.rows[:, SAMPLE], append=self.samples.stop).astype(int)
        return np.repeat(gaps <= _BRIEFLY * self.pace, gaps) | np.isin(self.samples, self.rows[:, SAMPLE])

    @cached_property
    def speaking(self) -> Numbers:
        """From 0 to 1, for each of its samples."""
        mouth = np.full(len(self.samples), np.nan)
        mouth[self.rows[:, SAMPLE].astype(int) - self.samples.start] = self.rows[:, MOUTH]
        # A yawn or a smile is one large change, and speech is many.
        moved = np.minimum(np.nan_to_num(np.abs(np.diff(mouth, append=mouth[-1]))), 2 * _SPEAKING)
        mean = averaged(moved.astype(np.float32), round(self.pace / 2))
        return np.asarray(np.interp(mean, (_QUIET, _SPEAKING), (0, 1)))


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
    return [Track(faces[track], pace) for track in tracks]


def _cost(last: list[float], face: list[float], pace: float, aspect: float) -> float:
    seconds = (face[SAMPLE] - last[SAMPLE]) / pace
    small, large = sorted((last[SIZE], face[SIZE]))
    distance = math.hypot((face[X] - last[X]) * aspect, face[Y] - last[Y]) / large
    if distance > min(_NEAR + _SPEED * seconds, _FAR) or large > 1.8 * small:
        return math.inf
    return distance + math.log(large / small) + 0.5 * min(seconds, 1)
