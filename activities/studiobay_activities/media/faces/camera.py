"""How a camera operator who knew what was coming would follow one face: at rest for as long as can be, then one move.

Places are (x, y), as shares of the frame. Times are indexes into the face's places, of which there is one a sample.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from studiobay_activities.media.faces.sightings import Numbers

Key = tuple[int, Numbers]

_NARROWEST = 9 / 16
_USUAL_OVER = 1.5
"""Seconds on either side. What is over sooner is a sway or a lean, and not a new place."""
_LOOK_AHEAD = 0.6
"""Seconds by which a move starts before the face's, and ends after it."""


@dataclass(frozen=True)
class Leeway:
    """How far from the point in view the face may be."""

    staying: Numbers
    """The dead zone: for as long as it likes."""
    passing: Numbers
    """For a moment. Any further, and some of it would be cut off."""

    @staticmethod
    def of(size: float, aspect: float) -> "Leeway":
        half = min(_NARROWEST / aspect, 1) / 2
        # A face that is wider than the crop cannot be kept in it, and chasing it would only shake the picture.
        room = max(0.9 * (half - size / aspect / 2), 0.3 * half)
        return Leeway(np.array([min(0.3 * half, 0.8 * room), 0.1]), np.array([room, 0.2]))


@dataclass(frozen=True)
class _Rest:
    start: int
    end: int
    place: Numbers


def camera_keys(places: Numbers, leeway: Leeway, pace: float, before: Numbers | None) -> list[Key]:
    """From the first place's time to the last's. It stays at `before`, where it was, if that does as well."""
    last, ahead = len(places) - 1, round(_LOOK_AHEAD * pace)
    rests = _rests(places, leeway, pace, before)
    keys: list[Key] = []
    for number, rest in enumerate(rests):
        # A face that drifts has one rest right after another, and the move between them needs time.
        spare = (rest.end - rest.start) // 2
        early = number and rest.start - rests[number - 1].end < 2 * ahead
        late = number + 1 < len(rests) and rests[number + 1].start - rest.end < 2 * ahead
        keys += [
            (rest.start + min(ahead, spare) * early, rest.place),
            (rest.end - min(ahead, spare) * late, rest.place),
        ]
    if not keys or keys[0][0] > 0:
        keys.insert(0, (0, keys[0][1] if keys and _holds(keys[0][1], places[: keys[0][0]], leeway) else places[0]))
    if keys[-1][0] < last:
        keys.append((last, keys[-1][1] if _holds(keys[-1][1], places[keys[-1][0] :], leeway) else places[last]))
    return [keys[0], *(key for one, other in pairwise(keys) for key in _move(one, other, places, leeway))]


def _rests(places: Numbers, leeway: Leeway, pace: float, before: Numbers | None) -> list[_Rest]:
    """Each takes in as much time as one point of view can serve."""
    usual = np.median(_around(places, round(_USUAL_OVER * pace)), axis=-1)
    settled = (np.ptp(_around(usual, round(_LOOK_AHEAD * pace)), axis=-1) < leeway.staying / 2).all(axis=1)
    slack = np.where(settled[:, np.newaxis], leeway.staying, np.inf)
    lowest = np.maximum(places - leeway.passing, usual - slack)
    highest = np.minimum(places + leeway.passing, usual + slack)
    rests: list[_Rest] = []
    for time in np.flatnonzero(settled & (lowest <= highest).all(axis=1)).tolist():
        if rests and time <= rests[-1].end:
            continue
        end, low, high = time, lowest[time], highest[time]
        so_far = low, high
        for later in range(time + 1, len(places)):
            so_far = np.maximum(so_far[0], lowest[later]), np.minimum(so_far[1], highest[later])
            if (so_far[0] > so_far[1]).any():
                break
            if settled[later]:
                end, (low, high) = later, so_far
        place = np.clip(np.median(usual[time : end + 1], axis=0), low, high)
        if (earlier := rests[-1].place if rests else before) is not None:
            near = (low <= earlier) & (earlier <= high) & (abs(earlier - place) < leeway.staying / 2)
            place = np.where(near, earlier, place)
        rests.append(_Rest(time, end, place))
    return rests


def _move(start: Key, end: Key, places: Numbers, leeway: Leeway) -> list[Key]:
    """The keys after `start`. Where one ease would lose the face, it goes by the place where the face is furthest."""
    keys, ahead = [start], [end]
    while ahead:
        (leaves, here), (arrives, there) = keys[-1], ahead[-1]
        share = np.linspace(0, 1, arrives - leaves + 1)[1:-1, np.newaxis]
        view = here + (there - here) * share * share * (3 - 2 * share)
        off = (abs(places[leaves + 1 : arrives] - view) / leeway.passing).max(axis=1)
        if len(off) and off.max() > 1.001:
            worst = leaves + 1 + int(off.argmax())
            ahead.append((worst, places[worst]))
        else:
            keys.append(ahead.pop())
    return keys[1:]


def _holds(view: Numbers, places: Numbers, leeway: Leeway) -> bool:
    return bool((abs(places - view) <= leeway.passing).all())


def _around(places: Numbers, reach: int) -> Numbers:
    return sliding_window_view(np.pad(places, ((reach, reach), (0, 0)), "edge"), 2 * reach + 1, axis=0)
