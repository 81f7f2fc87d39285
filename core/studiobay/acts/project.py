"""A project at one revision, as a tool sees it."""

from bisect import bisect_left, insort
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

from studiobay.acts.cell import Cell, content_of, kinds_whose_order_counts
from studiobay.acts.footprint import EVERYTHING, Footprint, covers, id_of, kind_in_words, kind_of
from studiobay.base.model import Json, digest
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean

C = TypeVar("C", bound=Cell)

Cells = Mapping[str, str]
"""Each key's cell, as canonical JSON."""

Changes = dict[str, str | None]
"""None removes the cell."""
FindDerived = Callable[[tuple[str, str]], str | None]
"""Gives the latest cell of a derived kind that was made from a source with that digest."""
Place = tuple[Any, str]
"""What a cell's kind is ordered by, and its id."""

_READ_ONLY = Footprint(reads=(EVERYTHING,))


class Project:
    """A private draft, held to a footprint. It notes what was really read, and `changes` is all that was written."""

    def __init__(
        self,
        name: str,
        revision: int,
        cells: Cells,
        footprint: Footprint = _READ_ONLY,
        derived: FindDerived = lambda _: None,
    ) -> None:
        self._derived = derived
        self.name = name
        self.revision = revision
        self.reads: set[str] = set()
        self._readable, self._writable = set(footprint.readable), set(footprint.writes)
        self._original = cells
        self._cells = dict(cells)
        self._written: set[str] = set()
        self._orders: dict[type[Cell], list[Place]] = {}
        self._numbers: dict[str, int] = {}

    @property
    def cells(self) -> Cells:
        self.note_read(EVERYTHING)
        return self._cells

    @property
    def changes(self) -> Changes:
        now = {key: self._cells.get(key) for key in sorted(self._written)}
        return {key: text for key, text in now.items() if text != self._original.get(key)}

    def find(self, kind: type[C], id: str = "") -> C | None:
        self.note_read(kind.key(id))
        if issubclass(kind, Derived) and kind.key() not in self._cells:
            text = self._derived((kind.kind, kind.source_digest(self)))
            return made if text and (made := kind.from_text(text)).is_whole(self) else None
        return self.peek(kind, id)

    def get(self, kind: type[C], id: str = "") -> C:
        """Like `find`, but refuses with the nearest name."""
        if (cell := self.find(kind, id)) is None:
            raise Refusal(
                f"{self.name} has no {kind_in_words(kind.kind)} `{id}`.", did_you_mean(id, self.peek_all(kind))
            )
        return cell

    def all(self, kind: type[C]) -> dict[str, C]:
        """By id, in the kind's own order."""
        self.note_read(kind.key("*"))
        return self.peek_all(kind)

    def put(self, cell: Cell, id: str = "") -> None:
        self.write(type(cell).key(id), type(cell).to_text(cell))

    def remove(self, kind: type[Cell], id: str = "") -> None:
        self.write(kind.key(id), None)

    def write(self, key: str, text: str | None) -> None:
        if not covers(self._writable, key):
            raise Refusal(f"The tool wrote `{key}`, which it did not declare.", "Add it to the footprint's writes.")
        self._written.add(key)
        self._reorder(key, text)
        if text is None:
            self._cells.pop(key, None)
        else:
            self._cells[key] = text

    def free_id(self, kind: type[Cell], stem: str) -> str:
        """`stem`, or else `stem-2`, `stem-3`… It counts on from its last answer, so that many cost no more each."""
        number = self._numbers.get(kind.key(stem), 1)
        while kind.key(id := stem if number == 1 else f"{stem}-{number}") in self._cells:
            number += 1
        self._numbers[kind.key(stem)] = number
        return id

    def peek(self, kind: type[C], id: str = "") -> C | None:
        """Like `find`, but it counts as no read: for what is worked out anew each time, which no undo can spoil."""
        text = self._cells.get(kind.key(id))
        return None if text is None else kind.from_text(text)

    def peek_all(self, kind: type[C]) -> dict[str, C]:
        prefix = f"{kind.kind}/"
        found = ((id_of(key), kind.from_text(text)) for key, text in self._cells.items() if key.startswith(prefix))
        return dict(sorted(found, key=lambda item: _place(*item)))

    def peek_order(self, kind: type[Cell]) -> Sequence[Place]:
        """Sorted once and then kept up by each write, so that an act of many edits can search it for every one."""
        if kind not in self._orders:
            self._orders[kind] = [_place(id, cell) for id, cell in self.peek_all(kind).items()]
        return self._orders[kind]

    def content(self, kinds: Container[str] | None = None) -> Json:
        """The cells of those kinds, or of all: equal for equal content, however it came about."""
        keys = (key for key in self._cells if kinds is None or kind_of(key) in kinds)
        ordered = (kind for kind in kinds_whose_order_counts() if kinds is None or kind.kind in kinds)
        return {
            "cells": {key: content_of(key, self._cells[key]) for key in keys},
            "order": [id for kind in ordered for _, id in self.peek_order(kind)],
        }

    def digest(self) -> str:
        return digest(self.content())

    def unnoted(self) -> "Project":
        """All the same cells, to be read without that standing in the way of an undo."""
        return Project(self.name, self.revision, self._cells, derived=self._derived)

    def note_read(self, key: str) -> None:
        if not covers(self._readable, key):
            raise Refusal(f"The tool read `{key}`, which it did not declare.", "Add it to the footprint's reads.")
        self.reads.add(key)

    def _reorder(self, key: str, text: str | None) -> None:
        for kind, order in self._orders.items():
            if key.startswith(f"{kind.kind}/"):
                if key in self._cells:
                    del order[bisect_left(order, _place(id_of(key), kind.from_text(self._cells[key])))]
                if text is not None:
                    insort(order, _place(id_of(key), kind.from_text(text)))


def _place(id: str, cell: Cell) -> Place:
    field = type(cell).ordered_by
    return getattr(cell, field) if field else (), id


class Derived(Cell):
    """What is made from a project and kept beside it, by the digest of its source. A project has one of a kind.

    Making one is no edit. `project.find` gives the latest that was made from the source as it is now.
    """

    made_from: ClassVar[frozenset[str]]
    """The kinds of cell that are its source."""
    source_name: ClassVar[str] = "content"
    made_by: ClassVar[str]
    """The tool, for hints."""

    @classmethod
    def source_digest(cls, project: Project) -> str:
        return digest(project.content(cls.made_from))

    @classmethod
    def is_outdated_by(cls, footprint: Footprint, there: Container[str]) -> bool:
        """Whether a step may change the source, in a project that has those keys."""
        return any(key == EVERYTHING or kind_of(key) in cls.made_from for key in footprint.writes_given(there))

    @classmethod
    def facts(cls) -> dict[str, Callable[[Project], float]]:
        return {f"has_{cls.kind}": lambda project: cls.of_all(project) is not None}

    @classmethod
    def of_all(cls, project: Project) -> Self | None:
        """Like `project.find`, but never one that was made from only a part of its source."""
        return made if (made := project.find(cls)) and not cls.which_part(made) else None

    @property
    def recipe(self) -> object:
        """How it was made. One that is made from the same source in the same way takes its place."""
        return None

    def is_whole(self, project: Project) -> bool:
        return True

    def which_part(self) -> str:
        """In words, if it was made from only a part of its source.

        Outside the run that made it, such a one is found after all others. Each gate and summary that uses it says so.
        """
        return ""


def derived_kinds() -> dict[str, type[Derived]]:
    return {name: kind for name, kind in Cell.kinds.items() if issubclass(kind, Derived)}


def part_in(kind: str, text: str) -> str:
    """`which_part` of a stored cell."""
    found = derived_kinds().get(kind)
    return found.which_part(found.from_text(text)) if found else ""


def with_changes(state: Cells, changes: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    changed = dict(state)
    for key, value in changes:
        if value is None:
            changed.pop(key, None)
        else:
            changed[key] = value
    return changed
