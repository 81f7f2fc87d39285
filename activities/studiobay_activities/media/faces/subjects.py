"""Which faces of a shot could be its subject: not a webcam's inset, a poster, or someone who passes or sits behind."""

from collections.abc import Sequence

import numpy as np

from studiobay.video.intervals import IntervalIndex
from studiobay_activities.media.faces.sightings import FLAT, MOUTH, SIZE, X, Y
from studiobay_activities.media.faces.tracks import Track

_GLIMPSE = 0.5
"""Seconds. A face that is seen for less is taken for a false detection, unless the shot is as short."""
_LONGEST_PASSING, _LONGEST_STILLNESS = 8, 5
"""Seconds that someone takes to walk by, and for which a living face may pass for a picture."""
_INSET_SIZE = 0.17
_SCREEN_FLATNESS = 0.4
_BACKGROUND_SIZE = 0.5
"""Against another face."""
_IN_PLACE = 2
_POSTER_DRIFT = 0.1
"""In sizes of the face: the most that it travels if it stays in its place, and if it is a picture on a wall."""


def subjects(tracks: Sequence[Track], samples: int, pace: float, aspect: float) -> list[Track]:
    """Only an inset is passed over when it is alone. A photograph is then followed, and so is someone who walks by."""
    seen = [it for it in tracks if len(it.rows) >= min(_GLIMPSE * pace, samples / 2)]
    travel = {it: _travel(it, aspect) for it in seen}
    passing = {it for it in seen if len(it.samples) < _LONGEST_PASSING * pace and travel[it] > _IN_PLACE}
    insets = {it for it in seen if travel[it] <= _IN_PLACE and _is_placed_as_inset(it, aspect)}
    talkers = {it for it in seen if it.speaking.max() > 0.5}
    watched = [it for it in seen if len(it.rows) >= _LONGEST_STILLNESS * pace]
    # A hand that passes over a poster's lips seems to move them.
    unmoving = {it for it in watched if travel[it] < _POSTER_DRIFT and np.mean(it.speaking > 0.5) < 0.03}
    # A poster moves in the frame if the camera does. A face in profile shows no lips, and may well be speaking.
    mute = {it for it in watched if np.isnan(it.rows[:, MOUTH]).mean() < 0.5} - talkers
    near = round(2 * pace)  # Whoever passes in front hides the subject meanwhile.
    index = IntervalIndex((it.samples.start - near, it.samples.stop + near, it) for it in seen)

    def gives_way(track: Track, other: Track) -> bool:
        if other in passing or other in unmoving or other in insets or len(other.rows) < len(track.rows) / 4:
            return False
        behind = bool(track.usual[SIZE] < _BACKGROUND_SIZE * other.usual[SIZE])
        lifeless = track in unmoving or (track in mute and other in talkers)
        return track in passing or lifeless or (behind and (other in talkers or track not in talkers))

    def is_subject(track: Track) -> bool:
        others = [it for it in index.overlapping(track.samples.start, track.samples.stop) if it is not track]
        # The gallery of a call has faces as small at its edges, but has them in its middle too.
        if track in insets and all(it in insets or it in unmoving for it in others):
            return False
        return not any(gives_way(track, other) for other in others)

    return [track for track in seen if is_subject(track)]


def _is_placed_as_inset(track: Track, aspect: float) -> bool:
    """Small, and either at the edge of a screen or further into a corner than a camera would put anyone."""
    if track.usual[SIZE] * max(1, 1 / aspect) > _INSET_SIZE:
        return False
    x, y = abs(track.usual[X] - 0.5), track.usual[Y] - 0.5
    if track.usual[FLAT] > _SCREEN_FLATNESS:
        return bool(max(x, abs(y)) > 0.27)
    return bool((x > 0.25 and y > 0.22) or (x > 0.33 and y < -0.3))


def _travel(track: Track, aspect: float) -> float:
    """The extent of most of its places, in sizes of the face."""
    low, high = np.percentile(track.rows[:, [X, Y]], (5, 95), axis=0)
    return float(np.hypot(*((high - low) * (aspect, 1))) / track.usual[SIZE])
