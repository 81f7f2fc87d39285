"""From sightings to the keys of a path: a cut at each shot change and each change of speaker, and moves in between."""

from itertools import pairwise

import numpy as np

from studiobay.video.regions import FaceKey
from studiobay_activities.media.faces.blocks import Grid
from studiobay_activities.media.faces.camera import Leeway, camera_keys
from studiobay_activities.media.faces.shots import shot_changes
from studiobay_activities.media.faces.sightings import SAMPLE, SIZE, Numbers, Sightings, X, Y
from studiobay_activities.media.faces.speakers import turns
from studiobay_activities.media.faces.subjects import subjects
from studiobay_activities.media.faces.tracks import Track, linked

_MIDDLE = np.array([0.5, 0.5])
_STRAY = 0.06
"""Of the frame. No face goes so far and comes back within two samples."""
_FLASH = 0.5
"""Seconds. A shorter shot with no face leaves the view where it is, and a longer one is shown from its middle."""


class PathBuilder:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._aspect = grid.picture.width / grid.picture.height
        self._keys: list[FaceKey] = []
        self.seen = np.zeros(-(-grid.frames // grid.step), bool)
        """For each sample, whether it shows a subject."""

    @property
    def keys(self) -> tuple[FaceKey, ...]:
        """Without those that change nothing, since the first and the last are held."""
        places = [key[1:] for key in self._keys]
        beside = zip(places[:1] + places[:-1], places, places[1:] + places[-1:], strict=True)
        needed = tuple(key for key, three in zip(self._keys, beside, strict=True) if len(set(three)) > 1)
        return needed or tuple(self._keys[:1])

    def add(self, first_frame: int, sightings: Sightings) -> None:
        """A run of frames that comes after all that were added before."""
        changes = shot_changes(sightings.changes, float(self._grid.rate))
        for start, end in pairwise(sorted({0, *changes, len(sightings.changes)})):
            self._add_shot(range(first_frame + start, first_frame + end), sightings.faces)

    def _add_shot(self, frames: range, faces: Numbers) -> None:
        step, pace = self._grid.step, self._grid.pace
        samples = range(-(-frames.start // step), -(-frames.stop // step))
        first, end = np.searchsorted(faces[:, SAMPLE], (samples.start, samples.stop))
        tracks = subjects(linked(faces[first:end], pace, self._aspect), len(samples), pace, self._aspect)
        for track in tracks:
            self.seen[track.samples.start : track.samples.stop] |= track.seen
        if not (chosen := turns(tracks, samples, pace)):
            if len(frames) > _FLASH * self._grid.rate:
                self._cut(frames.start, _MIDDLE)
            return
        bounds = pairwise([samples.start, *(turn.start for turn in chosen[1:]), samples.stop])
        for turn, (start, stop) in zip(chosen, bounds, strict=True):
            self._follow(turn.track, range(start, stop), frames.start if turn is chosen[0] else start * step)

    def _follow(self, track: Track, samples: range, first_frame: int) -> None:
        pace = self._grid.pace
        leeway = Leeway.of(float(track.usual[SIZE]), self._aspect)
        before = np.array(self._keys[-1][1:]) if self._keys else None
        first, *later = camera_keys(_places(track, samples, pace), leeway, pace, before)
        self._cut(first_frame, first[1])
        for time, place in later:
            self._put(round(1000 * samples[time] / pace), place)

    def _cut(self, frame: int, place: Numbers) -> None:
        """Midway between that frame and the one before, so that no rounding puts either on the wrong side."""
        at = max(0, round(1000 * (frame - 0.5) / self._grid.rate))
        if self._keys:
            self._put(at - 1, np.array(self._keys[-1][1:]))
        self._put(at, place)

    def _put(self, millisecond: int, place: Numbers) -> None:
        if not self._keys or millisecond > self._keys[-1][0]:
            x, y = np.clip(place, 0, 1).round(4).tolist()
            self._keys.append((millisecond, x, y))


def _places(track: Track, samples: range, pace: float) -> Numbers:
    """One for each sample. A lost face is taken to stay where it was until a second before it is found."""
    first, end = np.searchsorted(track.rows[:, SAMPLE], (samples.start, samples.stop))
    rows = track.rows[max(0, first - 1) : end + 1]
    times, places = rows[:, SAMPLE], rows[:, [X, Y]]
    if len(rows) > 2:  # One stray detection moves nothing.
        middle = np.median([places[:-2], places[1:-1], places[2:]], axis=0)
        places[1:-1] = np.where(abs(places[1:-1] - middle) > _STRAY, middle, places[1:-1])
    gaps = np.flatnonzero(np.diff(times) > pace)
    times, places = (
        np.insert(times, gaps + 1, times[gaps + 1] - pace),
        np.insert(places, gaps + 1, places[gaps], axis=0),
    )
    return np.column_stack([np.interp(samples, times, along) for along in places.T])
