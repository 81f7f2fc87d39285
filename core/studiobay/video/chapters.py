"""Chapters are tied to moments of the recordings, not to times in the episode, so that they follow later cuts."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from studiobay.acts.cell import Cell
from studiobay.acts.project import Project
from studiobay.base.spelling import counted, shortened
from studiobay.video.fastening import Anchor
from studiobay.video.resolver import Resolver
from studiobay.video.timeline import Timeline

LONGEST_TITLE = 100
MOST_CHAPTERS = 200

_REMNANT = Fraction(2)
"""Seconds. A cut by words leaves the pauses around them, which must not keep their chapter's title in the episode."""


class Mark(Anchor):
    title: str
    opens: bool = False
    """It was set at the very start, so it takes in whatever is put before it."""
    seconds: Fraction = Fraction(0)
    """How long its chapter was when it was set."""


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


def marks_at(resolver: Resolver, titles: Mapping[Fraction, str], opening: Fraction = Fraction(0)) -> tuple[Mark, ...]:
    """For chapters that start at those times in the episode. One that starts by `opening` takes in the intro."""
    return tuple(
        Mark(**dict(resolver.anchor_at(at)), title=titles[at], opens=at <= opening, seconds=end - at)
        for at, end in pairwise([*sorted(titles), resolver.layout[-1].ends])
    )


def episode_chapters(project: Project) -> list[Chapter]:
    """In order. A chapter whose opening was cut starts at what is left of it; one cut to a remnant is gone."""
    chapters = project.find(Chapters)
    if chapters is None:
        return []
    layout = Timeline(project).layout()
    resolver, moments = Resolver(layout), defaultdict(list)
    for mark in sorted(chapters.marks, key=lambda mark: mark.at):
        if mark.beyond is None:
            moments[mark.asset or (mark.clip,)].append(mark.at)
    starts: dict[Fraction, Mark] = {}
    for mark in chapters.marks:
        # Its footage runs up to the next mark in the same recording.
        marked = moments[mark.asset or (mark.clip,)]
        following = bisect_right(marked, mark.at)
        start = resolver.time_of(mark, marked[following] if following < len(marked) else None)
        if start is None and not mark.asset:  # A title card is the same throughout.
            start = resolver.time_of(mark.model_copy(update={"at": Fraction(0)}))
        if start is not None and start < layout[-1].ends:
            starts[start] = mark
    found: list[Chapter] = []
    for start, end in pairwise([*sorted(starts), *(last.ends for last in layout[-1:])]):
        if end - start >= min(_REMNANT, (mark := starts[start]).seconds / 4):
            opens = not found and (min(starts) == 0 or starts[min(starts)].opens)
            found.append(Chapter(Fraction(0) if opens else start, mark.title))
    return found
