"""Where titles, overlays and narration fall in the episode as it is now. Whatever shows or tells of them asks here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from studiobay.acts.footprint import in_words
from studiobay.acts.project import Project
from studiobay.base.times import clock, on_frame
from studiobay.video.clips import Clip, Format
from studiobay.video.fastening import Anchor, Fastened
from studiobay.video.intervals import Interval, joined
from studiobay.video.resolver import Resolver, Span
from studiobay.video.sound import Narration
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Overlay, Title

F = TypeVar("F", bound=Fastened)

FASTENING_READS = (Clip.key("*"), Format.key())
"""What a tool that calls `fastened` declares, so that it never runs beside a step that moves the footage."""

_TIME_TO_READ = Fraction(1)
_SLOW_SPEECH = 5
_MOST_TIMES = 3


@dataclass(frozen=True)
class Timing:
    """When a cell is seen or heard: in no interval, if its footage is cut."""

    cell: Fastened
    intervals: list[Interval]

    @property
    def absence(self) -> str:
        """Why it has no interval."""
        what = "heard" if isinstance(self.cell, Narration) else "shown"
        lost = self.cell.anchors and self.cell.anchors[0].beyond is None
        return f"not {what}, since {'its footage is cut' if lost else 'it lies past the end'}"

    def describe(self) -> str:
        if not self.intervals:
            return f"{self.cell.label}: {self.absence}"
        times = [clock(start) + (f"–{clock(end)}" if end > start else "") for start, end in self.intervals]
        more = f" and {len(times) - _MOST_TIMES:,} more" if times[_MOST_TIMES:] else ""
        return f"{self.cell.label} at {', '.join(times[:_MOST_TIMES])}{more}{'' if self.cell.anchors else ', pinned'}"


class Placement:
    """Each property reads the clips and the cells of its own kind, and gives every such cell by id."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolver = Resolver(Timeline(project).layout())

    @cached_property
    def titles(self) -> dict[str, tuple[Title, list[Interval]]]:
        return {id: (title, self._title_times(title)) for id, title in self._project.all(Title).items()}

    @cached_property
    def overlays(self) -> dict[str, tuple[Overlay, list[Span]]]:
        return {id: (overlay, self._overlay_spans(overlay)) for id, overlay in self._project.all(Overlay).items()}

    @cached_property
    def narrations(self) -> dict[str, tuple[Narration, list[Interval]]]:
        """Each is heard whole and once, or not at all. Text that is not yet spoken takes no time."""
        times = Timeline(self._project).narration_times(self._resolver)
        return {id: (one, [times[id]] if id in times else []) for id, one in self._project.all(Narration).items()}

    @cached_property
    def timings(self) -> dict[str, Timing]:
        """All of them, by key."""
        timings = {Title.key(id): Timing(*pair) for id, pair in self.titles.items()}
        for id, (overlay, spans) in self.overlays.items():
            timings[Overlay.key(id)] = Timing(overlay, list(joined((span.start, span.end) for span in spans)))
        return timings | {Narration.key(id): Timing(*pair) for id, pair in self.narrations.items()}

    def _title_times(self, title: Title) -> list[Interval]:
        if not (layout := self._resolver.layout):
            return []
        spans = self._spans(title, title.seconds, repeats=False)
        times = [(span.start, span.end) for span in spans]
        least = on_frame(min(title.seconds, _TIME_TO_READ), layout[0].rate)
        if title.anchors and sum(end - start for start, end in times) < least:
            start = times[0][0] if times else self._resolver.start_of(title, title.seconds)
            if start is not None and (start := on_frame(start, layout[0].rate)) < layout[-1].ends:
                times.append((start, min(start + least, layout[-1].ends)))
        return list(joined(times))

    def _overlay_spans(self, overlay: Overlay) -> list[Span]:
        if not (layout := self._resolver.layout):
            return []
        rate, ends = layout[0].rate, layout[-1].ends
        seconds = overlay.seconds_at(rate)
        spans = self._spans(overlay, seconds, repeats=True)
        # The last frame is held for narration, and what hides it must stay for as long.
        if spans and (last := spans[-1]).start < self._resolver.footage_ends <= last.end < ends:
            covering = last.played_at(self._resolver.footage_ends - 1 / rate)
            if not overlay.fade or covering < seconds - overlay.fade:
                spans.append(Span(last.end, ends, last.played_at(last.end - 1 / rate), Fraction(0)))
        return spans

    def _spans(self, cell: Fastened, seconds: Fraction, *, repeats: bool) -> list[Span]:
        """The part of it that never had footage beneath it plays on while the last frame is held."""
        spans = self._resolver.spans_of(cell, seconds, repeats=repeats)
        if not (spans and cell.anchors) or (last := spans[-1]).end != self._resolver.footage_ends:
            return spans
        final, anchor = self._resolver.layout[-1], cell.anchors[-1]
        if last.played_at(last.end + 1 / final.rate) <= anchor.into + ((anchor.end or 0) - anchor.at) / anchor.speed:
            return spans
        end = on_frame(last.start + (seconds - last.into) / last.speed, final.rate)
        return [*spans[:-1], replace(last, end=max(last.end, min(end, final.ends)))]


def fastened(project: Project, cell: F, *, pinned: bool, resolver: Resolver | None = None) -> F:
    """The cell, tied to the footage that is under its `at` now. With no footage yet, it keeps its time too."""
    resolver = resolver or Timeline(project).resolver()
    if pinned or not resolver.layout:
        return cell.but(anchors=())
    return cell.but(anchors=_anchors(project, resolver, cell))


def unfastened(cell: Fastened, *, pinned: bool) -> list[str]:
    """The warning for a cell that was meant to follow its footage, if it cannot."""
    clause = "the timeline is empty, so it is pinned to its time and will not follow cuts"
    return [] if cell.anchors or pinned else [clause]


def left_out(project: Project) -> list[str]:
    """What later cuts have done to titles, overlays and narration that nobody asked for, each as a clause."""
    placement = Placement(project)
    lost = [f"{in_words(key)} is {one.absence}" for key, one in placement.timings.items() if not one.intervals]
    return [*lost, *_crowding(placement, project)]


def _anchors(project: Project, resolver: Resolver, cell: Fastened) -> tuple[Anchor, ...]:
    if isinstance(cell, Narration):
        # Text is as long as some voice makes it, so it is given more footage than it will use.
        seconds = Timeline(project).narration_seconds(cell)
        return resolver.anchors_under(cell.at, 2 * seconds + _SLOW_SPEECH if cell.text else seconds)
    assert isinstance(cell, Title | Overlay)
    rate = resolver.layout[0].rate
    # Rounding must not take it from the last frame to the one after.
    start = min(on_frame(cell.at, rate), resolver.layout[-1].ends - 1 / rate)
    seconds = cell.seconds_at(rate) if isinstance(cell, Overlay) else on_frame(cell.at + cell.seconds, rate) - start
    return resolver.anchors_behind(start, max(seconds, 1 / rate), Timeline(project).picture_rate)


def _crowding(placement: Placement, project: Project) -> Iterator[str]:
    heard = sorted((*time, id) for id, (one, times) in placement.narrations.items() if one.asset for time in times)
    for (_, end, earlier), (start, _, later) in pairwise(heard):
        if start < end:
            yield f"narration {later} starts at {clock(start)}, before narration {earlier} has ended"
    if (layout := Timeline(project).layout()) and (last := layout[-1]).held:
        yield f"the last frame is held for {clock(last.held / last.rate)}, until the narration has ended"
