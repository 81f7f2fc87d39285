"""From times in the episode to anchors in the footage, and back after any edit."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from studiobay.base.times import LONGEST_SECONDS, on_frame
from studiobay.video.fastening import Anchor, Fastened
from studiobay.video.intervals import Interval, IntervalIndex, Unclaimed
from studiobay.video.layout import NUDGE, Placed

_HALF = Fraction(1, 2)
_SLOWEST_SOUND = Fraction(1, 4)
_FOREVER = Fraction(2 * LONGEST_SECONDS)


@dataclass(frozen=True)
class Span:
    """A stretch of the episode, in whole frames, during which a title or an overlay is seen."""

    start: Fraction
    end: Fraction
    into: Fraction
    """How many of its own seconds have played at `start`."""
    speed: Fraction = Fraction(1)
    """It changes speed with its footage. At 0 it is held."""

    @property
    def audible(self) -> bool:
        """Sound cannot be stretched further than a clip's can."""
        return self.speed >= _SLOWEST_SOUND

    def played_at(self, time: Fraction) -> Fraction:
        return self.into + (time - self.start) * self.speed


class _Kinship(IntEnum):
    """How a clip that shows an anchor's footage is related to the clip that it was set on, the closest first."""

    SAME = 0
    PIECE = 1
    PLACED_AGAIN = 2


class _Showing(NamedTuple):
    kinship: _Kinship
    placed: Placed


class Resolver:
    """Good for one layout. It is indexed once, so an anchor costs only as much as the clips that show it."""

    def __init__(self, layout: Sequence[Placed]) -> None:
        self.layout = layout
        self.footage_ends = layout[-1].footage_ends if layout else Fraction(0)

    def anchor_at(self, time: Fraction) -> Anchor:
        """The moment that is shown then. In a crossfade, that of the clip that comes in."""
        if time >= self.footage_ends:
            return self._beyond(time)
        placed = self.layout[bisect_right(self.layout, time, key=attrgetter("starts")) - 1]
        return self._anchor(placed, placed.source_time(time), None, Fraction(0))

    def anchors_under(self, start: Fraction, seconds: Fraction) -> tuple[Anchor, ...]:
        """For what is heard, which starts between frames too. An empty timeline gives none."""
        return self._anchors(start, seconds, _heard_stretch)

    def anchors_behind(
        self, start: Fraction, seconds: Fraction, rate_of: Callable[[str], Fraction | None]
    ) -> tuple[Anchor, ...]:
        """For what is seen, on whole frames. `rate_of` gives an asset's own frame rate."""
        return self._anchors(start, seconds, lambda p, first, last: _seen_stretch(p, first, last, rate_of))

    def time_of(self, anchor: Anchor, until: Fraction | None = None) -> Fraction | None:
        """When the first is shown of what is left of its footage, up to that time in the source."""
        if anchor.beyond is not None:
            pieces = [one for one in self._showings(anchor, anchor.at, _FOREVER) if _has(one, anchor.at, _FOREVER)]
            own = [one for one in pieces if one.kinship <= _Kinship.PIECE] or pieces
            ends = max((one.placed.footage_ends for one in own), default=self.footage_ends)
            return ends + anchor.beyond if self.layout else None
        until = _FOREVER if until is None else until

        def order(one: _Showing) -> tuple[Fraction, _Kinship]:
            return max(one.placed.clip.start, anchor.at), one.kinship

        left = (one for one in self._showings(anchor, anchor.at, until) if _has(one, anchor.at, until))
        first = min(left, key=order, default=None)
        return first.placed.episode_time(max(first.placed.clip.start, anchor.at)) if first else None

    def nearest_time(self, anchor: Anchor) -> Fraction | None:
        """When that moment is shown, or else the nearest one of its recording that is."""
        if anchor.beyond is not None:
            return self.time_of(anchor)

        def nearest(placed: Placed) -> Fraction:
            return max(placed.clip.start, min(anchor.at, placed.clip.end - placed.clip.speed / placed.rate))

        showings = self._showings(anchor, Fraction(0), _FOREVER)
        best = min(showings, key=lambda one: (abs(nearest(one.placed) - anchor.at), one.kinship), default=None)
        return best.placed.episode_time(nearest(best.placed)) if best else None

    def start_of(self, cell: Fastened, seconds: Fraction) -> Fraction | None:
        """When something of that length starts, if it plays whole from the first of its footage that is left."""
        if not cell.anchors:
            return cell.at
        for anchor in cell.anchors:
            until = min(anchor.end or _FOREVER, anchor.at + (seconds - anchor.into) * anchor.speed)
            if anchor.into < seconds and (time := self.time_of(anchor, until)) is not None:
                return time
        return None

    def spans_of(self, cell: Fastened, seconds: Fraction, *, repeats: bool) -> list[Span]:
        """Every frame that is left of its footage, in order. With `repeats`, also where that was placed again."""
        if not self.layout:
            return []
        rate, unclaimed = self.layout[0].rate, Unclaimed(Fraction(0), self.layout[-1].ends)
        if cell.anchors and cell.anchors[0].beyond is None:
            found = [pair for anchor in cell.anchors for pair in self._spans(anchor, repeats)]
        elif (at := self.start_of(cell, seconds)) is not None:
            start = on_frame(at, rate)
            found = [(_Kinship.SAME, Span(start, max(start + 1 / rate, on_frame(at + seconds, rate)), Fraction(0)))]
        else:
            return []
        # Both clips of a crossfade ask for the same frames, which must not be drawn on twice.
        parts = (
            replace(span, start=start, end=end, into=span.played_at(start))
            for _, span in sorted(found, key=lambda pair: pair[0])
            for start, end in unclaimed.claim(span.start, span.end)
        )
        spans: list[Span] = []
        for span in sorted(parts, key=attrgetter("start")):
            last = spans[-1] if spans else None
            if last and (last.end, last.played_at(last.end), last.speed) == (span.start, span.into, span.speed):
                spans[-1] = replace(last, end=span.end)
            else:
                spans.append(span)
        return spans

    def _spans(self, anchor: Anchor, repeats: bool) -> Iterator[tuple[_Kinship, Span]]:
        assert anchor.end is not None
        unclaimed = Unclaimed(anchor.at, anchor.end)
        for kinship, placed in sorted(self._showings(anchor, anchor.at, anchor.end), key=attrgetter("kinship")):
            clip = placed.clip
            for stretch in [(anchor.at, anchor.end)] if repeats else unclaimed.claim(clip.start, clip.end):
                start, end = _frames_showing(placed, *stretch)
                if start < end:
                    into = anchor.into + (_played(placed, start) - anchor.at) / anchor.speed
                    yield kinship, Span(start, end, into, clip.speed / anchor.speed)

    def _anchors(
        self, start: Fraction, seconds: Fraction, stretch: Callable[[Placed, Fraction, Fraction], tuple[Fraction, ...]]
    ) -> tuple[Anchor, ...]:
        if start >= self.footage_ends:
            return (self._beyond(start),) if self.layout else ()
        first = bisect_right(self.layout, start, key=attrgetter("footage_ends"))
        anchors = []
        for placed in self.layout[first : bisect_left(self.layout, start + seconds, key=attrgetter("starts"))]:
            at, end, time = stretch(placed, max(start, placed.starts), min(start + seconds, placed.footage_ends))
            anchors.append(self._anchor(placed, at, end, time - start))
        return tuple(anchors)

    def _beyond(self, time: Fraction) -> Anchor:
        last = self.layout[-1]
        anchor = self._anchor(last, last.clip.start, last.clip.end, Fraction(0))
        return anchor.model_copy(update={"beyond": time - self.footage_ends})

    def _anchor(self, placed: Placed, at: Fraction, end: Fraction | None, into: Fraction) -> Anchor:
        clip = placed.clip

        def shows(other: Placed) -> bool:
            if end is None:
                return other.clip.start <= at < other.clip.end
            start, until = _frames_showing(other, at, end)
            return start < until

        near = self._indexes[clip.asset, clip.text].overlapping(at, end or at + NUDGE)
        others = {other.showing for other in near if shows(other)} - {placed.showing}
        return Anchor(
            asset=clip.asset,
            card=clip.text,
            clip=placed.id,
            origin=clip.origin,
            others=tuple(sorted(others)),
            at=at,
            end=end,
            into=into,
            speed=clip.speed,
        )

    def _showings(self, anchor: Anchor, start: Fraction, end: Fraction) -> Iterator[_Showing]:
        """The clips that it may go to, of those that show any of that stretch of its source or lie right beside it."""
        footage = (anchor.asset, anchor.card)
        if footage == ("", ""):  # It knows its title card only by the id.
            yield from (_Showing(_Kinship.SAME, p) for p in [self._cards.get(anchor.clip)] if p)
        elif index := self._indexes.get(footage):
            others, own = set(anchor.others), anchor.origin or anchor.clip
            for placed in index.overlapping(start, end):
                if placed.showing not in others:
                    kinship = _Kinship.PIECE if placed.showing == own else _Kinship.PLACED_AGAIN
                    yield _Showing(_Kinship.SAME if placed.id == anchor.clip else kinship, placed)

    @cached_property
    def _cards(self) -> dict[str, Placed]:
        return {placed.id: placed for placed in self.layout if not placed.clip.asset}

    @cached_property
    def _indexes(self) -> dict[tuple[str, str], IntervalIndex[Placed]]:
        by_footage = defaultdict(list)
        for placed in self.layout:
            by_footage[placed.clip.asset, placed.clip.text].append((*_reach(placed), placed))
        return {footage: IntervalIndex(reaches) for footage, reaches in by_footage.items()}


def _has(showing: _Showing, start: Fraction, end: Fraction) -> bool:
    return start < showing.placed.clip.end and showing.placed.clip.start < end


def _played(placed: Placed, time: Fraction) -> Fraction:
    """The time in the source at which the frame of that time in the episode starts."""
    return (time + (placed.source_frame - placed.first_frame) / placed.rate) * placed.clip.speed


def _reach(placed: Placed) -> Interval:
    """A clip's frames can reach a little past its ends, after a change of speed or rate."""
    start, end = _played(placed, placed.starts), _played(placed, placed.footage_ends)
    return min(placed.clip.start, start), max(placed.clip.end, end)


def _frames_showing(placed: Placed, start: Fraction, end: Fraction) -> Interval:
    """When the clip shows that stretch of its source. A frame shows the source as it is just before its middle."""
    clip = placed.clip

    def edge(time: Fraction) -> Fraction:
        frame = math.ceil((time + NUDGE) / clip.speed * placed.rate - _HALF) - placed.source_frame
        return (placed.first_frame + max(0, min(frame, placed.frames))) / placed.rate

    return (
        placed.starts if start <= clip.start < end else edge(start),
        placed.footage_ends if start < clip.end <= end else edge(end),
    )


def _heard_stretch(placed: Placed, start: Fraction, end: Fraction) -> tuple[Fraction, Fraction, Fraction]:
    """Its start and end in the source, and the time in the episode that the start stands for."""
    first = placed.source_time(start)
    return first, first + (end - start) * placed.clip.speed, start


def _seen_stretch(
    placed: Placed, start: Fraction, end: Fraction, rate_of: Callable[[str], Fraction | None]
) -> tuple[Fraction, Fraction, Fraction]:
    """The same, but with the whole of each frame of the source that only those frames show.

    Slowed down or at another rate, the rest of such a frame gets frames of its own.
    """
    clip, half = placed.clip, placed.clip.speed / placed.rate / 2
    nominal = first = _played(placed, start)
    last = _played(placed, end)
    if rate := rate_of(clip.asset):
        earlier = math.floor((first + half - NUDGE) * rate) / rate
        later = (math.floor((last - half - NUDGE) * rate) + 1) / rate
        first = min(first, earlier) if earlier > first - half - NUDGE else first
        last = max(last, later) if later <= last + half - NUDGE else last
    # Its ends say whether it has the clip's very first and last frames.
    first = min(first, clip.start) if start == placed.starts else max(first, min(clip.start + NUDGE, nominal))
    last = max(last, clip.end) if end == placed.footage_ends else min(last, max(clip.end - NUDGE, _played(placed, end)))
    return first, last, start + (first - nominal) / clip.speed
