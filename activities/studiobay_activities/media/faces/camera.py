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
    keys[1:] = [key for one, other in pairwise(keys) for key in _move(one, other, places, leeway)]
    return _unhurried(_unhurried(keys, places, leeway, 2 * ahead), places, leeway, 2 * ahead)


def _rests(places: Numbers, leeway: Leeway, pace: float, before: Numbers | None) -> list[_Rest]:
    """Each takes in as much time as one point of view can serve."""
    usual = np.median(_around(places, round(_USUAL_OVER * pace)), axis=-1)
    ahead = round(_LOOK_AHEAD * pace)
    settled = (np.ptp(_around(usual, ahead), axis=-1) < leeway.staying / 2).all(axis=1)
    slack = np.where(settled[:, np.newaxis], leeway.staying, np.inf)
    # A rest that lasted until the face was at the crop's edge would have to end in a jerk.
    soon = _around(places, ahead)
    lowest = np.maximum(soon.max(axis=-1) - leeway.passing, usual - slack)
    highest = np.minimum(soon.min(axis=-1) + leeway.passing, usual + slack)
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
        if (off := _off(keys[-1], ahead[-1], places, leeway)).max(initial=0) > 1:
            worst = keys[-1][0] + 1 + int(off.argmax())
            ahead.append((worst, places[worst]))
        else:
            keys.append(ahead.pop())
    return keys[1:]


def _unhurried(keys: list[Key], places: Numbers, leeway: Leeway, shortest: int) -> list[Key]:
    """A key that starts or ends a shorter move is dropped, or else shifted in time, as far as the face allows."""

    def keeps_face(*path: Key) -> bool:
        return all(_off(one, other, places, leeway).max(initial=0) <= 1 for one, other in pairwise(path))

    def acceleration(path: tuple[Key, ...]) -> float:
        return max(float(abs(b[1] - a[1]).max()) / max(1, b[0] - a[0]) ** 2 for a, b in pairwise(path))

    kept = keys[:1]
    for key, after in pairwise(keys[1:]):
        before, (time, place) = kept[-1], key
        sides = [(b[0] - a[0] < shortest, bool((a[1] != b[1]).any())) for a, b in pairwise((before, key, after))]
        bounds_rest = any(not short and not moves for short, moves in sides)
        if not any(short and moves for short, moves in sides):
            kept.append(key)
        elif bounds_rest or not keeps_face(before, after):
            times = range(max(before[0] + 1, time - shortest), min(after[0], time + shortest + 1))
            paths = ((before, (it, place), after) for it in times if _holds(place, places[it], leeway))
            kept.append(next((it[1] for it in sorted(paths, key=acceleration) if keeps_face(*it)), key))
    return kept + keys[1:][-1:]


def _off(start: Key, end: Key, places: Numbers, leeway: Leeway) -> Numbers:
    """How far the face is from the view at each time between two keys, where 1 is as far as it may be."""
    (leaves, here), (arrives, there) = start, end
    share = np.linspace(0, 1, arrives - leaves + 1)[1:-1, np.newaxis]
    view = here + (there - here) * share * share * (3 - 2 * share)
    return np.asarray((abs(places[leaves + 1 : arrives] - view) / leeway.passing).max(axis=1).round(3))


def _holds(view: Numbers, places: Numbers, leeway: Leeway) -> bool:
    return bool((abs(places - view) <= leeway.passing).all())


def _around(places: Numbers, reach: int) -> Numbers:
    return sliding_window_view(np.pad(places, ((reach, reach), (0, 0)), "edge"), 2 * reach + 1, axis=0)
