"""A recording's groups of pictures, placed among a render's frames.

A copy begins with an IDR frame, since the decoder must forget all that came before. It can end wherever the frames
decoded so far are just those shown so far, which with B-frames is every few frames.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from studiobay.video.layout import NUDGE
from studiobay_activities.media.copying.packet_index import PacketIndex

_UNEVEN = "has a variable frame rate"
_OPEN = "has open groups of pictures"

_FEWEST_FRAMES = 10
"""Of part of a group. What is left of it needs a keyframe of its own, which fewer are not worth."""
_LONGEST_OPEN_SECONDS = 10
"""Only IDR frames are marked for seeking."""
_ROUNDING_SECONDS = 1e-5


@dataclass(frozen=True)
class Group:
    """What can be done with those of a group's frames that are wanted. Frames are counted from the asset's 0:00."""

    start: int
    end: int
    packet: int
    copied: int
    """The frames from `start` that are the packets from `packet`."""
    flaw: str | None
    """Why the others are not, if it is the recording's doing."""


class Groups:
    def __init__(self, index: PacketIndex, zero: float, rate: Fraction) -> None:
        """`zero` is the timestamp of 0:00. Each frame goes where the filters of `picture` would show it."""
        packets, self._rate = index.packets, rate
        at = (packets["time"] - zero + float(NUDGE)) * float(rate) + 0.5
        frames, margin = np.floor(at), _ROUNDING_SECONDS * float(rate)
        order = frames.argsort(kind="stable")
        shares_a_frame = np.diff(frames[order]) == 0
        self._is_sure = np.floor(at - margin) == np.floor(at + margin)
        self._is_sure[order[:-1][shares_a_frame]] = self._is_sure[order[1:][shares_a_frame]] = False
        self._frames, self._keyframes = frames, packets["is_keyframe"]
        firsts = np.flatnonzero(packets["is_idr"])
        # The packets before the first IDR frame, if there are any, are a group that cannot be copied.
        self._edges = np.union1d([0, len(packets)], firsts)
        self._is_closed = np.isin(self._edges[:-1], firsts)
        starts = np.fmin.reduceat(frames, self._edges[:-1])
        self._starts = np.maximum.accumulate(np.nan_to_num(starts, nan=-np.inf))

    def within(self, start: int, end: int) -> Iterator[Group]:
        """They cover all those frames, in order."""
        number = int(self._starts.searchsorted(start, "right")) - 1
        while start < end:
            following = int(min(end, self._starts[number + 1])) if number + 1 < len(self._starts) else end
            if start < following:
                yield self._group(number, start, following) if number >= 0 else Group(start, following, 0, 0, None)
            start, number = max(start, following), number + 1

    def stops(self, packet: int, start: int, most: int) -> list[int]:
        """The numbers of frames after which a copy from that packet, shown from that frame, can end."""
        frames = self._frames[packet : packet + most] - start
        is_sure = np.logical_and.accumulate(self._is_sure[packet : packet + most] & (frames >= 0))
        return list(map(int, np.flatnonzero(is_sure & (np.maximum.accumulate(frames) == np.arange(len(frames)))) + 1))

    def _group(self, number: int, start: int, end: int) -> Group:
        first, last = map(int, self._edges[number : number + 2])
        is_open = not self._is_closed[number] or bool(self._keyframes[first + 1 : last].any())
        if not self._is_closed[number] or (is_open and last - first > _LONGEST_OPEN_SECONDS * self._rate):
            return Group(start, end, first, 0, _OPEN)
        copied = max(self.stops(first, start, min(last - first, end - start)), default=0)
        if copied < min(_FEWEST_FRAMES, end - start):
            copied = 0
        # Up to the next group's first frame, since the one that is missing may be this group's last.
        frames = np.append(self._frames[first:last], self._starts[number + 1 : number + 2])
        if (np.diff(np.sort(frames[np.isfinite(frames)])) != 1).any():
            return Group(start, end, first, copied, _UNEVEN)
        return Group(start, end, first, copied, _OPEN if is_open and not copied else None)
