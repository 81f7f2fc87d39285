"""A window is the part of a source that fills a frame. A path says how it moves.

A window has the frame's shape, so it may reach past the source's edges, as it does around a picture that is fitted.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from studiobay.video.clips import Fit, Picture, Region
from studiobay.video.regions import Zoom

Key = tuple[float, Region | None]
"""A time and the window then. None is the one that the fit gives, so a path that only has that can be dropped."""

Path = tuple[Key, ...]
"""The window eases from each key to the next, and rests before the first and after the last."""

WHOLE: Region = (0, 0, 1, 1)

_TOUCHING = 0.1
"""Seconds. Between zooms that are this near, the window goes straight from one box to the other."""

_TIME = itemgetter(0)


@dataclass(frozen=True)
class Windows:
    """Those of one picture in a frame of one size."""

    picture: Picture
    size: tuple[int, int]
    fit: Fit

    @property
    def usual(self) -> Region:
        return self.around(WHOLE)

    def around(self, box: Region) -> Region:
        """The smallest that holds the box. With `crop` it stays within the picture, and may hold only its middle."""
        left, top, width, height = box
        wide = max(width, height * self._shape)
        wide = min(wide, 1, self._shape) if self.fit == "crop" else wide
        return self._centred(left + width / 2, top + height / 2, wide)

    def at(self, x: float, y: float) -> Region:
        """The usual one, as near to being centred on that point as it can be."""
        return self._centred(x, y, self.usual[2])

    def zoomed(self, path: Path, zooms: Sequence[Zoom]) -> Path:
        """The path, in seconds, as zooms take over from it. They are in order of their starts."""
        keys: list[Key] = []
        left = -1.0
        for index, zoom in enumerate(zooms):
            # An undo can bring one back under another, which then cuts it short.
            ends = (zoom.end, *(following.start for following in zooms[index + 1 : index + 2]))
            end = min((time for time in ends if time is not None), default=None)
            start, box = float(zoom.start), self.around(zoom.box)
            ease = float(zoom.ease if end is None else min(zoom.ease, (end - zoom.start) / 2))
            if keys and start - left < _TOUCHING:
                keys.pop()
            else:
                keys += path[bisect_right(path, left, key=_TIME) : bisect_left(path, start, key=_TIME)]
                keys.append((start, window_at(path, start)))
            keys.append((start + ease, box))
            if end is None:
                return tuple(keys)
            left = float(end)
            keys += [(max(start + ease, left - ease), box), (left, window_at(path, left))]
        return (*keys, *path[bisect_right(path, left, key=_TIME) :])

    @property
    def _shape(self) -> float:
        """A window's width over its height, both as shares of the picture's."""
        return self.size[0] / self.size[1] * self.picture.height / self.picture.width

    def _centred(self, x: float, y: float, width: float) -> Region:
        def edge(middle: float, length: float) -> float:
            return (1 - length) / 2 if length >= 1 else min(max(0, middle - length / 2), 1 - length)

        height = width / self._shape
        return _rounded((edge(x, width), edge(y, height), width, height))


def eased(share: float) -> float:
    """It starts and ends at rest."""
    return share * share * (3 - 2 * share)


def between(first: Sequence[float], last: Sequence[float], share: float) -> Region:
    left, top, width, height = (a + (b - a) * share for a, b in zip(first, last, strict=True))
    return left, top, width, height


def window_at(path: Path, time: float, usual: Region | None = None) -> Region | None:
    """`usual` is needed only on a path that moves from or to it."""
    following = bisect_right(path, time, key=_TIME)
    (start, first), (end, last) = path[max(0, following - 1)], path[min(following, len(path) - 1)]
    if first == last or time == start:
        return first
    first, last = first or usual, last or usual
    assert first and last
    return _rounded(between(first, last, eased((time - start) / (end - start))))


def part_of(path: Path, first: float, last: float) -> Path:
    """Only the keys that decide the windows from `first` to `last`, so that a chunk's cache key holds no others."""
    opens, closes = max(0, bisect_right(path, first, key=_TIME) - 1), bisect_right(path, last, key=_TIME)
    keys = list(path[opens : closes + (closes == 0 or path[closes - 1][0] < last)])
    while keys[1:] and keys[-1][1] == keys[-2][1]:
        keys.pop()
    while keys[1:] and keys[0][1] == keys[1][1]:
        del keys[0]
    if len(keys) == 1:
        return () if keys[0][1] is None else ((first, keys[0][1]),)
    return tuple(keys)


def shifted(path: Path, by: float, pace: float = 1) -> Path:
    # Rounded, so that the same frames have the same keys wherever they are in the episode.
    return tuple((round(time * pace + by, 3) + 0.0, window) for time, window in path)


def _rounded(window: Region) -> Region:
    left, top, width, height = (round(float(share), 6) for share in window)
    return left, top, width, height
