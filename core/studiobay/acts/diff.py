"""What differs between two states of a project, cell by cell."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from studiobay.acts.cell import Cell, content_of, kinds_whose_order_counts
from studiobay.acts.footprint import in_words, kind_of
from studiobay.acts.project import Project
from studiobay.base.model import Model
from studiobay.base.spelling import shortened


class Change(Model):
    key: str
    change: Literal["added", "removed", "changed", "moved"]
    before: str | None = None
    after: str | None = None
    by: str = ""
    """The act that made it."""

    def __str__(self) -> str:
        return self._told(self.change)

    def foretold(self, *, backward: bool) -> str:
        """For a preview. Under “removed b”, its undo's “added credit b” would read as a contradiction."""
        verbs = {
            "added": "bring back" if backward else "add",
            "removed": "remove",
            "changed": "change",
            "moved": "move",
        }
        return self._told(f"would {verbs[self.change]}")

    def _told(self, verb: str) -> str:
        values = " → ".join(filter(None, (self.before, self.after)))
        return f"{verb} {in_words(self.key)}" + (f": {values}" if values else "")


def diff(old: Project, new: Project) -> list[Change]:
    before, after = old.cells, new.cells
    moved = {kind.key(id) for kind in kinds_whose_order_counts() for id in _moved(kind, old, new)}
    changes = []
    for key in sorted(before.keys() | after.keys()):
        change = cell_change(key, before.get(key), after.get(key))
        if change and change.change != "moved":
            changes.append(change)
        if key in moved:
            changes.append(Change(key=key, change="moved"))
    return changes


def cell_change(key: str, before: str | None, after: str | None) -> Change | None:
    if before == after:
        return None
    if before is None or after is None:
        change: Literal["added", "removed"] = "added" if before is None else "removed"
        return Change(key=key, change=change, before=describe(key, before), after=describe(key, after))
    if content_of(key, before) == content_of(key, after):
        return Change(key=key, change="moved")
    return Change(key=key, change="changed", before=describe(key, before), after=describe(key, after))


def describe(key: str, text: str | None) -> str | None:
    """A cell in a few words; as JSON where the code for its kind is not loaded."""
    if text is None:
        return None
    kind = Cell.kinds.get(kind_of(key))
    return shortened(kind.describe(kind.from_text(text)) if kind else text, 200)


def _moved(kind: type[Cell], old: Project, new: Project) -> Iterator[str]:
    """Cells whose order changed: those that were given a new position which does not keep their old place."""
    before, after = old.all(kind), new.all(kind)
    rank = {id: index for index, id in enumerate(before)}
    position = attrgetter(kind.ordered_by)
    stayed = {id: position(before[id]) == position(after[id]) for id in after if id in before}
    fixed = [rank[id] for id in stayed if stayed[id]]
    passed, last = 0, -1
    for id in stayed:
        if stayed[id]:
            passed, last = passed + 1, rank[id]
        elif bisect_left(fixed, rank[id]) == passed and rank[id] > last:
            last = rank[id]
        else:
            yield id
