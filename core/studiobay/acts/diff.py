"""What differs between two states of a project, cell by cell."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Literal

from studiobay.acts.cell import Cell
from studiobay.acts.footprint import RENDER, id_of, in_words, kind_of
from studiobay.acts.project import Project, content_of
from studiobay.base.model import Model
from studiobay.base.spelling import shortened
from studiobay.video.timeline import Clip


class Change(Model):
    key: str
    change: Literal["added", "removed", "changed", "moved"]
    before: str | None = None
    after: str | None = None
    by: str = ""
    """The act that made it."""

    def __str__(self) -> str:
        values = " → ".join(filter(None, (self.before, self.after)))
        return f"{self.change} {in_words(self.key)}" + (f": {values}" if values else "")


def diff(old: Project, new: Project) -> list[Change]:
    """Renders are cache, and are left out."""
    before, after = old.cells, new.cells
    moved = set(_moved(old, new))
    changes = []
    for key in sorted((before.keys() | after.keys()) - {RENDER}):
        change = cell_change(key, before.get(key), after.get(key))
        if change and change.change != "moved":
            changes.append(change)
        if kind_of(key) == Clip.kind and id_of(key) in moved:
            changes.append(Change(key=key, change="moved"))
    return changes


def cell_change(key: str, before: str | None, after: str | None) -> Change | None:
    if before == after:
        return None
    if before is None or after is None:
        change: Literal["added", "removed"] = "added" if before is None else "removed"
        return Change(key=key, change=change, before=describe(key, before), after=describe(key, after))
    if content_of(before) == content_of(after):
        return Change(key=key, change="moved")
    return Change(key=key, change="changed", before=describe(key, before), after=describe(key, after))


def describe(key: str, text: str | None) -> str | None:
    """A cell in a few words; as JSON where the code for its kind is not loaded."""
    if text is None:
        return None
    kind = Cell.kinds.get(kind_of(key))
    return shortened(kind.from_text(text).describe() if kind else text, 200)


def _moved(old: Project, new: Project) -> Iterator[str]:
    """Clips whose order changed: those that were given a new position which does not keep their old place."""
    before, after = old.all(Clip), new.all(Clip)
    rank = {id: index for index, id in enumerate(before)}
    shared = [id for id in after if id in before]
    anchors = [rank[id] for id in shared if before[id].position == after[id].position]
    passed, last = 0, -1
    for id in shared:
        if before[id].position == after[id].position:
            passed, last = passed + 1, rank[id]
        elif bisect_left(anchors, rank[id]) == passed and rank[id] > last:
            last = rank[id]
        else:
            yield id
