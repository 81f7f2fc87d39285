"""Which faces of a shot could be its subject: not a webcam's inset, a poster, or someone who passes or sits behind."""

from collections.abc import Sequence

import numpy as np

from studiobay.video.intervals import IntervalIndex
from studiobay_activities.media.faces.sightings import FLAT, MOUTH, SIZE, X, Y
from studiobay_activities.media.faces.tracks import Track

_GLIMPSE = 0.5
"""Seconds. A face that is seen for less is taken for a false detection, unless the shot is as short."""
_LONGEST_PASSING = 8
_INSET_SIZE = 0.17
_SCREEN_FLATNESS = 0.4
_BACKGROUND_SIZE = 0.5
"""Against another face."""
_POSTER_DRIFT, _POSTER_MOUTH = 0.03, 0.005
"""The most that detections of one unmoving picture differ by: in sizes of the face, and as the gap of its lips."""


def subjects(tracks: Sequence[Track], samples: int, pace: float, aspect: float) -> list[Track]:
    """A face is only passed over for another, so a photograph or a walking speaker is followed when it is alone."""
    seen = [it for it in tracks if len(it.rows) >= min(_GLIMPSE * pace, samples / 2) and not _is_inset(it, aspect)]
    passing = {it for it in seen if len(it.samples) < _LONGEST_PASSING * pace and _travel(it, aspect) > 2}
    posters = {it for it in seen if _is_unmoving(it, aspect)}
    near = round(2 * pace)  # Whoever passes in front hides the subject meanwhile.
    index = IntervalIndex((it.samples.start - near, it.samples.stop + near, it) for it in seen)

    def gives_way(track: Track, other: Track) -> bool:
        if track in passing:
            return other not in passing and other not in posters and len(other.rows) > len(track.rows)
        if other in passing or other in posters or len(other.rows) < len(track.rows) / 4:
            return False
        return track in posters or bool(track.usual[SIZE] < _BACKGROUND_SIZE * other.usual[SIZE])

    kept = [it for it in seen if not any(gives_way(it, other) for other in _beside(it, index))]
    return kept or seen


def _beside(track: Track, index: IntervalIndex[Track]) -> list[Track]:
    return [it for it in index.overlapping(track.samples.start, track.samples.stop) if it is not track]


def _is_inset(track: Track, aspect: float) -> bool:
    """Small, and fixed either at the edge of a screen or further into a corner than a camera would put anyone."""
    if track.usual[SIZE] * max(1, 1 / aspect) > _INSET_SIZE or _travel(track, aspect) > 2:
        return False
    x, y = abs(track.usual[X] - 0.5), track.usual[Y] - 0.5
    if track.usual[FLAT] > _SCREEN_FLATNESS:
        return bool(max(x, abs(y)) > 0.27)
    return bool((x > 0.25 and y > 0.22) or (x > 0.33 and y < -0.3))


def _is_unmoving(track: Track, aspect: float) -> bool:
    mouth = track.rows[~np.isnan(track.rows[:, MOUTH]), MOUTH]
    return _travel(track, aspect) < 3 * _POSTER_DRIFT and (len(mouth) < 2 or float(mouth.std()) < _POSTER_MOUTH)


def _travel(track: Track, aspect: float) -> float:
    """The extent of most of its places, in sizes of the face."""
    low, high = np.percentile(track.rows[:, [X, Y]], (5, 95), axis=0)
    return float(np.hypot(*((high - low) * (aspect, 1))) / track.usual[SIZE])
