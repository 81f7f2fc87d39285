"""Chapters are tied to moments of the recordings, not to times in the episode, so that they follow later cuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from studiobay.cell import Cell
from studiobay.layout import Placed
from studiobay.model import Model
from studiobay.project import Project
from studiobay.spelling import counted, shortened


class Mark(Model):
    title: str
    asset: str
    at: Fraction
    """Seconds in the source."""
    clip: str
    """Where it was set, which decides between clips that show the same moment."""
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
    layout = project.layout()
    starts = {start: mark for mark in chapters.marks if (start := _start(mark, chapters.marks, layout)) is not None}
    return [
        Chapter(Fraction(0) if mark.opens and place == 0 else start, mark.title)
        for place, (start, mark) in enumerate(sorted(starts.items()))
    ]


def _start(mark: Mark, marks: Sequence[Mark], layout: Sequence[Placed]) -> Fraction | None:
    if not mark.asset:  # A title card has no recording, only its id.
        card = next((placed for placed in layout if placed.id == mark.clip), None)
        if card is None:
            return None
        return card.episode_time(mark.at if card.clip.start <= mark.at < card.clip.end else card.clip.start)
    later = [placed for placed in layout if placed.clip.asset == mark.asset and placed.clip.end > mark.at]
    if not later:
        return None
    placed = min(later, key=lambda placed: (max(placed.clip.start, mark.at), placed.id != mark.clip))
    moment = max(placed.clip.start, mark.at)
    if any(other.asset == mark.asset and mark.at < other.at <= moment for other in marks):
        return None
    return placed.episode_time(moment)
