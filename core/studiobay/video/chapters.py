"""Chapters are tied to moments of the recordings, not to times in the episode, so that they follow later cuts."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.acts.project import Project
from studiobay.base.spelling import counted, shortened
from studiobay.video.fastening import Anchor
from studiobay.video.resolver import Resolver
from studiobay.video.timeline import Timeline


class Mark(Anchor):
    title: str
    opens: bool = False
    """It was set at the very start, so it takes in whatever is put before it."""


class Chapters(Cell):
    kind = "chapters"

    marks: tuple[Mark, ...]

    def describe(self) -> str:
        return f"{counted(len(self.marks), 'chapter')}: {shortened(', '.join(m.title for m in self.marks), 120)}"


@dataclass(frozen=True)
class Chapter:
    start: Fraction
    """Seconds in the episode."""
    title: str


def episode_chapters(project: Project) -> list[Chapter]:
    """In order. A chapter whose opening was cut starts at what is left of it; one with nothing left is gone."""
    chapters = project.find(Chapters)
    if chapters is None:
        return []
    layout = Timeline(project).layout()
    resolver, moments = Resolver(layout), defaultdict(list)
    for mark in sorted(chapters.marks, key=lambda mark: mark.at):
        if mark.beyond is None:
            moments[mark.asset or (mark.clip,)].append(mark.at)
    starts = {}
    for mark in chapters.marks:
        # Its footage runs up to the next mark in the same recording.
        marked = moments[mark.asset or (mark.clip,)]
        following = bisect_right(marked, mark.at)
        start = resolver.time_of(mark, marked[following] if following < len(marked) else None)
        if start is None and not mark.asset:  # A title card is the same throughout.
            start = resolver.time_of(mark.model_copy(update={"at": Fraction(0)}))
        if start is not None and start < layout[-1].ends:
            starts[start] = mark
    return [
        Chapter(Fraction(0) if mark.opens and place == 0 else start, mark.title)
        for place, (start, mark) in enumerate(sorted(starts.items()))
    ]
