"""The fades and crossfades of the main track."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from studiobay.base.times import clock
from studiobay.video.clips import Asset
from studiobay_activities.interchange.conforming.stretches import Stretch, played_frames
from studiobay_activities.interchange.cut import Cut, Dissolve, Kind
from studiobay_activities.interchange.losses import Losses


@dataclass
class Join:
    """The frames by which the clips on either side of a cut reach past it, and so overlap."""

    before: int = 0
    after: int = 0

    @property
    def frames(self) -> int:
        return self.before + self.after

    def shorten(self, most: int) -> None:
        if self.frames > most:
            before = most * self.before // self.frames
            self.before, self.after = before, most - before


def pair_fades(cut: Cut) -> None:
    """A fade out on one track, under a fade in on another over the same frames, is a dissolve between the two."""
    pieces = [piece for track in cut.tracks for piece in track.pieces]
    coming = {(it.at, it.fade_in) for it in pieces if it.fade_in}
    paired = coming.intersection((it.end - it.fade_out, it.fade_out) for it in pieces)
    spans = {(at, frames): Dissolve(at + frames // 2, frames // 2, frames - frames // 2) for at, frames in paired}
    spans |= {(it.at - it.before, it.before + it.after): it for track in cut.tracks for it in track.dissolves.values()}
    for track in cut.tracks:
        for n, piece in enumerate(track.pieces):
            if piece.fade_out and (it := spans.get((piece.end - piece.fade_out, piece.fade_out))) and it.at > piece.at:
                piece, track.dissolves[it.at] = replace(piece.part(piece.at, it.at, cut.rate), fade_out=0), it
            if piece.fade_in and (it := spans.get((piece.at, piece.fade_in))) and it.at < piece.end:
                piece, track.dissolves[it.at] = replace(piece.part(it.at, piece.end, cut.rate), fade_in=0), it
            track.pieces[n] = piece


def dissolves_of(cut: Cut, kind: Kind) -> dict[int, Dissolve]:
    """The lowest track decides."""
    return {at: it for track in reversed(cut.tracks) if track.kind == kind for at, it in track.dissolves.items()}


def joins_of(main: Sequence[Stretch], cut: Cut, assets: Mapping[str, Asset], losses: Losses) -> list[Join]:
    """The one before each stretch, and an empty one after the last."""
    seen, heard, joins = dissolves_of(cut, "Video"), dissolves_of(cut, "Audio"), [Join() for _ in range(len(main) + 1)]
    wanted = {}
    for n in range(1, len(main)):
        sides = [assets.get(it.asset) for it in main[n - 1 : n + 1]]
        has_picture = all(it is None or it.is_video or it.is_still for it in sides)
        if dissolve := seen.get(main[n].at) or (None if has_picture else heard.get(main[n].at)):
            wanted[n], (going, coming) = dissolve.before + dissolve.after, sides
            joins[n] = Join(dissolve.before, dissolve.after)
            if coming and not coming.is_still:
                joins[n].before = min(dissolve.before, main[n].at + main[n].shift)
            if going and not going.is_still:
                left = played_frames(going, main[n - 1].speed, cut.rate) - main[n - 1].end - main[n - 1].shift
                joins[n].after = max(0, min(dissolve.after, left))
    _fit(joins, [stretch.end - stretch.at for stretch in main])
    losses.add_each(
        "the full length of crossfades", (_when(main[n].at, cut.rate) for n in wanted if joins[n].frames < wanted[n])
    )
    used = {main[0].at, main[-1].end, *(main[n].at for n in wanted)}
    losses.add_each("transitions off the main track", (_when(at, cut.rate) for at in sorted(seen.keys() - used)))
    if heard.keys() - seen.keys() - used:
        losses.add("crossfades of the sound alone")
    return joins


def _fit(joins: list[Join], lengths: list[int]) -> None:
    """A crossfade takes at most half of either clip. To shorten it shortens both, so the next are tried again."""
    waiting = list(range(1, len(lengths)))
    while waiting:
        n = waiting.pop()
        if joins[n].frames > min(joins[m].before + lengths[m] + joins[m + 1].after for m in (n - 1, n)) // 2:
            joins[n].shorten(min(lengths[n - 1 : n + 1]) // 2)
            waiting += (m for m in (n - 1, n + 1) if 0 < m < len(lengths))


def _when(frame: int, rate: Fraction) -> str:
    return clock(frame / rate)
