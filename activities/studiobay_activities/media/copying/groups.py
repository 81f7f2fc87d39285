"""A recording's groups of pictures, placed among a render's frames.

A copy begins with an IDR frame, since the decoder must forget all that came before. It can end wherever the frames
decoded so far are just those shown so far, which with B-frames is every few frames.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from studiobay.video.layout import NUDGE
from studiobay_activities.media.copying.packet_index import PacketIndex

HELD = "is held still or retimed there"
_UNEVEN = "has a variable frame rate"
_OPEN = "has open groups of pictures"

_FEWEST_FRAMES = 10
"""Of part of a group. What is left of it needs a keyframe of its own, which fewer are not worth."""
_LONGEST_OPEN_SECONDS = 10
"""Only IDR frames are marked for seeking."""
_ROUNDING_SECONDS = 1e-5

Times = NDArray[np.float64]


@dataclass(frozen=True)
class Group:
    """What can be done with those of a group's frames that are wanted. Frames are counted from the asset's 0:00."""

    start: int
    end: int
    flaw: str | None
    """Why not all are copied, if that is the recording's doing."""
    packet: int = 0
    stops: tuple[int, ...] = ()
    """The numbers of frames after which a copy from `start`, and from that packet, can end."""

    @property
    def copied(self) -> int:
        most = max(self.stops, default=0)
        return most if most >= min(_FEWEST_FRAMES, self.end - self.start) else 0


@dataclass(frozen=True)
class Groups:
    """Each frame goes where the filters of `picture` would show it."""

    index: PacketIndex
    zero: float
    """The timestamp of 0:00."""
    pace: Fraction
    """Frames taken from each second."""

    def within(self, start: int, end: int) -> Iterator[Group]:
        """They cover all those frames, in order."""
        times = self.index.group_times
        number = bisect_right(times[:-1], float(start), key=lambda time: float(self._frames(time))) - 1
        while start < end:
            last = self._frames(times[number + 1]) if number + 1 < len(times) else end
            # The last time is that of the last frame, which is held after it has been shown.
            following = int(min(end, max(start, last + (number + 2 == len(times)))))
            if start < following:
                is_shown = 0 <= number < len(times) - 1
                yield self._group(number, start, following) if is_shown else Group(start, following, HELD)
            start, number = following, number + 1

    def _frames(self, times: Times, later: float = 0) -> Times:
        return np.floor((times + (later + float(NUDGE) - self.zero)) * float(self.pace) + 0.5)

    def _group(self, number: int, start: int, end: int) -> Group:
        first, last = map(int, self.index.group_edges[number : number + 2])
        packets = self.index.packets[first:last]
        is_open = not packets["is_idr"][0] or bool(packets["is_keyframe"][1:].any())
        if not packets["is_idr"][0] or (is_open and last - first > _LONGEST_OPEN_SECONDS * self.pace):
            return Group(start, end, _OPEN)
        frames = self._frames(packets["time"], -_ROUNDING_SECONDS)
        # With the next group's first frame, since one that is missing or is one too many may be this group's last.
        shown = np.sort(np.append(frames, self._frames(self.index.group_times[:-1][number + 1 : number + 2])))
        steps = np.diff(shown[np.isfinite(shown)])
        is_sure = (frames == self._frames(packets["time"], _ROUNDING_SECONDS)) & (start <= frames) & (frames < end)
        is_sure &= ~np.isin(frames, shown[: len(steps)][steps == 0])
        is_whole = np.maximum.accumulate(frames) == start + np.arange(len(frames))
        stops = tuple(map(int, np.flatnonzero(np.logical_and.accumulate(is_sure) & is_whole) + 1))
        flaw = _UNEVEN if (steps != 1).any() else _OPEN if is_open and not stops else None
        return Group(start, end, flaw, first, stops)
