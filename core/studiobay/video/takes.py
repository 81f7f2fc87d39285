"""A take is recordings that ran together, as one asset. This says which of them are seen at each moment of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from operator import itemgetter
from typing import Annotated

from pydantic import Field

from studiobay.acts.cell import Cell
from studiobay.acts.project import Project
from studiobay.base.model import Name
from studiobay.base.spelling import counted
from studiobay.base.times import SignedSeconds
from studiobay.video.clips import Asset, Member, View

MOST_MEMBERS = 12

Offsets = Annotated[dict[Name, SignedSeconds], Field(max_length=MOST_MEMBERS)]

_FLASH = Fraction(1, 2)
"""A shorter shot would only flash by, so its neighbour takes its time, and holds a frame if it has none for it."""

_MILLISECOND = itemgetter(0)


class TakeView(Cell):
    """Its id is the take's."""

    kind = "studiobay_layout"

    view: View

    def describe(self) -> str:
        return self.view.describe()


class Switches(Cell):
    """Its id is the take's. They are in the take's time, so they stay with the speech through every cut."""

    kind = "studiobay_switches"

    cameras: tuple[str, ...]
    cuts: tuple[tuple[int, int], ...]
    """The millisecond from which each camera is shown, with its index. The first is at 0."""

    def describe(self) -> str:
        return f"{counted(len(self.cuts), 'shot')} of {', '.join(self.cameras)}"


VIEW_READS = (TakeView.key("*"), Switches.key("*"))
"""What a tool must declare in order to make a `TakePicture`."""


@dataclass(frozen=True)
class Shot:
    start: Fraction
    end: Fraction
    """Seconds of the take."""
    members: tuple[Member, ...]
    """In the view's order. There are none where no camera was running."""


@dataclass(frozen=True)
class TakePicture:
    take: Asset
    view: View
    switches: Switches | None

    @classmethod
    def of(cls, project: Project, name: str, take: Asset, own: View | None = None) -> "TakePicture":
        """`own` is that of a clip."""
        seen = View(members=[member.recorder for member in take.members if member.seen])
        view = own or (cell.view if (cell := project.find(TakeView, name)) else seen)
        return cls(take, view, project.find(Switches, name) if view.layout == "speaker" else None)

    def shots(self, start: Fraction, end: Fraction) -> list[Shot]:
        """They fill that stretch."""
        cuts = self.switches.cuts if self.switches else ()
        near = cuts[bisect_left(cuts, start * 1000, key=_MILLISECOND) : bisect_left(cuts, end * 1000, key=_MILLISECOND)]
        edges = {Fraction(millisecond, 1000) for millisecond, _ in near}
        edges.update(edge for member in cameras(self.take) for edge in (member.offset, member.ends))
        times = [start, *sorted(edge for edge in edges if start < edge < end), end]
        shots = _joined([Shot(first, last, self._shown_at(first)) for first, last in pairwise(times)])
        lasting = [shot for shot in shots if shot.end - shot.start >= _FLASH]
        lasting = lasting or [max(shots, key=lambda shot: shot.end - shot.start)]
        times = [start, *(shot.start for shot in lasting[1:]), end]
        return _joined([Shot(*span, shot.members) for span, shot in zip(pairwise(times), lasting, strict=True)])

    def _shown_at(self, time: Fraction) -> tuple[Member, ...]:
        running = {member.recorder: member for member in cameras(self.take) if member.offset <= time < member.ends}
        wanted = self.view.members
        if switches := self.switches:
            _, camera = switches.cuts[bisect_right(switches.cuts, time * 1000, key=_MILLISECOND) - 1]
            wanted = (switches.cameras[camera],)
        return tuple(running[name] for name in wanted if name in running) or tuple(running.values())[:1]


def cameras(take: Asset) -> list[Member]:
    """The members that have a picture, screens too, with the one that is seen by default first."""
    return sorted((member for member in take.members if member.picture), key=lambda member: not member.seen)


def _joined(shots: Sequence[Shot]) -> list[Shot]:
    joined = list(shots[:1])
    for shot in shots[1:]:
        if shot.members == joined[-1].members:
            joined[-1] = replace(joined[-1], end=shot.end)
        else:
            joined.append(shot)
    return joined
