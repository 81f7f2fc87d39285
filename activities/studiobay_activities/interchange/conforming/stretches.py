"""Pieces as the project would play them: on its grid of frames, and a take's members as their take."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from studiobay.base.times import clock, nearest_frame, on_frame
from studiobay.video.clips import Asset, Member
from studiobay.video.intervals import IntervalIndex, most_at_once
from studiobay_activities.interchange.cut import Cut, Kind, Piece
from studiobay_activities.interchange.losses import Losses
from studiobay_activities.interchange.reading.limits import MOST_AT_ONCE, Unreadable

_SLOWEST, _FASTEST = Fraction(1, 4), Fraction(16)
_OVERRUN = 1
"""Seconds. Programs differ by a few frames over where a file ends. More than this is another file."""


@dataclass(frozen=True, eq=False)
class Stretch:
    piece: Piece
    layer: int
    asset: str
    """Empty for lettering and black."""
    at: int
    end: int
    shift: int
    """What to add to a frame of the timeline for that of the asset, as it plays at its speed."""
    speed: Fraction = Fraction(1)
    member: Member | None = None

    def part(self, at: int, end: int) -> "Stretch":
        return replace(self, at=at, end=end)

    def is_in_step(self, other: "Stretch") -> bool:
        """Each member of a take was rounded to its own frames."""
        slack = math.ceil(1 / self.speed) if self.member else 0
        is_alike = self.asset != "" and (self.asset, self.speed) == (other.asset, other.speed)
        return is_alike and abs(self.shift - other.shift) <= slack


class StretchIndex:
    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self._index = IntervalIndex((it.at, it.end, it) for it in stretches)

    def during(self, at: int, end: int) -> list[Stretch]:
        return self._index.overlapping(at, end)

    def in_step_with(self, stretch: Stretch) -> list[Stretch]:
        return [it for it in self.during(stretch.at, stretch.end) if it.is_in_step(stretch)]


def played_frames(asset: Asset, speed: Fraction, rate: Fraction) -> int:
    """How many frames of the timeline all of it fills."""
    return max(1, math.ceil(max(asset.seconds, on_frame(asset.seconds, rate)) / speed * rate - Fraction(1, 100)))


def stretches_of(cut: Cut, takes: Mapping[str, tuple[str, Member]], losses: Losses) -> dict[Kind, list[Stretch]]:
    """The lowest first. `takes` has the take and the member that each such asset stands for."""
    found: dict[Kind, list[Stretch]] = defaultdict(list)
    length = cut.frames
    for layer, track in enumerate(cut.tracks):
        for n, piece in enumerate(track.pieces):
            # The last frame is held by itself for as long as narration goes on.
            goes_on = n > 0 and (track.pieces[n - 1].source, track.pieces[n - 1].end) == (piece.source, piece.at)
            if not (goes_on and not piece.speed and piece.end == length):
                found[track.kind] += _stretch(piece, track.kind, layer, cut, takes, losses)
    if most_at_once((it.at, it.end) for one in found.values() for it in one) > MOST_AT_ONCE:
        raise Unreadable(f"plays more than {MOST_AT_ONCE} clips at once", "Switch off the tracks that are not needed.")
    return found


def _stretch(
    piece: Piece, kind: Kind, layer: int, cut: Cut, takes: Mapping[str, tuple[str, Member]], losses: Losses
) -> Iterator[Stretch]:
    source, rate = piece.source, cut.rate
    if source is None or source.asset.is_still:
        yield from [Stretch(piece, layer, source.name if source else "", piece.at, piece.end, -piece.at)] * (
            kind == "Video"
        )
        return
    if not (source.asset.is_video if kind == "Video" else source.asset.sound_tracks):
        return
    name, member = takes.get(source.name, (source.name, None))
    speeds = {it.limit_denominator(1001) for it in (piece.speed, piece.speed / (member.pace if member else 1))}
    wanted = min(speeds, key=lambda speed: (speed.denominator, speed))
    speed = max(_SLOWEST, min(wanted or Fraction(1), _FASTEST))
    if not wanted:
        losses.add("held frames (each plays on)", source.name)
    elif speed != wanted:
        losses.add(f"speeds below {float(_SLOWEST)}× or above {_FASTEST}×", source.name)
    last = piece.start + piece.frames * piece.speed / rate
    if piece.start < -_OVERRUN or last > source.asset.seconds + _OVERRUN * max(Fraction(1), speed):
        asked = f"up to {clock(last)} of" if piece.start >= 0 else f"{clock(-piece.start)} before the start of"
        raise Unreadable(
            f"asks for {asked} {source.file_name}, which is {clock(source.asset.seconds)} long",
            "Check that the project's file is the one that was edited. `assets` can name another.",
        )
    own = nearest_frame(piece.start / speed, rate) - piece.at
    at, end = max(piece.at, -own), min(piece.end, played_frames(source.asset, speed, rate) - own)
    if member:
        # A tie was rounded up when it was written, so it is rounded down here.
        time = member.offset + piece.start / member.pace
        if cut.counts_source_frames and speed < 1:
            own = nearest_frame(-on_frame(-time, rate) / speed, rate) - piece.at
        else:
            own = -nearest_frame(-time / speed, rate) - piece.at
    if at < end:
        yield Stretch(piece, layer, name, max(at, -own), end, own, speed, member)
