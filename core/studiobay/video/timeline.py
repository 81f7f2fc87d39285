"""A project's clips as an episode."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from operator import itemgetter

from studiobay.acts.project import Project
from studiobay.base.ordering import Position, between
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean, unused_name
from studiobay.video.clips import Asset, Clip, Format
from studiobay.video.intervals import Interval
from studiobay.video.layout import Placed, held_until, lay_out
from studiobay.video.resolver import Resolver
from studiobay.video.sound import CHARACTERS_A_SECOND, Narration
from studiobay.video.visuals import Overlay, Title

_POSITION = itemgetter(0)


class Origins:
    """Hands out origins that no clip has and no anchor passes over, which would leave the clip bare."""

    def __init__(self, project: Project) -> None:
        cells = (cell for kind in (Title, Overlay, Narration) for cell in project.peek_all(kind).values())
        self._taken = {origin for cell in cells for anchor in cell.anchors for origin in anchor.others}
        self._taken |= {one.origin or id for id, one in project.peek_all(Clip).items()}

    def new(self, clip: str) -> str:
        """Empty if the clip's id will do."""
        self._taken.add(origin := unused_name(clip, self._taken))
        return "" if origin == clip else origin


class Timeline:
    """Order, frame rate, length and anchors can be asked without counting as reads.

    They are worked out from whatever clips there are, so no undo can leave them dangling.
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def position_before(self, clip: str | None) -> Position:
        """A new position just before that clip, or at the end."""
        order, high = self._project.peek_order(Clip), None
        if clip is not None:
            if (found := self._project.peek(Clip, clip)) is None:
                known = (id for _, id in order)
                raise Refusal(f"{self._project.name} has no clip `{clip}`.", did_you_mean(clip, known))
            high = found.position
        earlier = len(order) if high is None else bisect_left(order, high, key=_POSITION)
        return self.position_between(order[earlier - 1][0] if earlier else None, high)

    def position_after(self, position: Position) -> Position:
        order = self._project.peek_order(Clip)
        later = bisect_right(order, position, key=_POSITION)
        return self.position_between(position, order[later][0] if later < len(order) else None)

    def position_between(self, low: Position | None, high: Position | None) -> Position:
        return between(low, high, stamp=self._project.revision)

    @property
    def rate(self) -> Fraction | None:
        """Frames a second. None until it is set or a clip is placed."""
        if format := self._project.peek(Format):
            return format.rate
        order = self._project.peek_order(Clip)
        first = self._project.peek(Clip, order[0][1]) if order else None
        return first.rate if first else None

    @property
    def seconds(self) -> Fraction:
        """The episode runs on after its footage until the narration has ended."""
        return layout[-1].ends if (layout := self._layout()) else Fraction(0)

    def layout(self) -> list[Placed]:
        self._project.note_read(Clip.key("*"))
        return self._layout()

    def resolver(self) -> Resolver:
        """For making anchors. They name footage, and so hold whichever edit of the clips is undone."""
        return Resolver(self._layout())

    def picture_rate(self, asset: str) -> Fraction | None:
        found = self._project.peek(Asset, asset)
        return found.picture.rate if found and found.picture else None

    def narration_seconds(self, narration: Narration) -> Fraction:
        """How long it is, or will be about once it is spoken."""
        spoken = self._project.peek(Asset, narration.asset or "")
        return spoken.seconds if spoken else Fraction(len(narration.text), CHARACTERS_A_SECOND)

    def narration_times(self, resolver: Resolver) -> dict[str, Interval]:
        """By id, for those whose footage is not all cut. Text takes no time until it is spoken."""
        times = {}
        for id, narration in self._project.peek_all(Narration).items():
            seconds = self.narration_seconds(narration)
            if (start := resolver.start_of(narration, seconds)) is not None:
                times[id] = (start, start + seconds if narration.asset else start)
        return times

    def _layout(self) -> list[Placed]:
        rate = self.rate
        layout = lay_out(self._project.peek_all(Clip), rate) if rate else []
        heard = self.narration_times(Resolver(layout)).values()
        return held_until(layout, max((end for start, end in heard if start < end), default=Fraction(0)))


class TimelineForecast:
    """What the editing tools note for each other in a `Forecast`."""

    def __init__(self, project: Project) -> None:
        self.assets = {name: float(asset.seconds) for name, asset in project.all(Asset).items()}
        """Seconds of each asset there will be; 0 where that is not known."""
        self.seconds = float(Timeline(project).seconds)
        """The timeline's length, at most, as far as can be known."""
        self.ingested: set[str] = set()
        """The assets that the plan's earlier steps bring in, or find there already."""
        self.members = {member.asset for asset in project.all(Asset).values() for member in asset.members}
        """The assets that are in a take, and are not placed or transcribed by themselves."""

    @property
    def footage(self) -> dict[str, float]:
        """Like `assets`, but with takes in place of their members."""
        return {name: seconds for name, seconds in self.assets.items() if name not in self.members}
