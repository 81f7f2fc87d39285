"""A project as a guard sees it before the run: what earlier steps will not touch, and nothing else."""

from collections.abc import Container, Iterable

from studiobay.acts.footprint import EVERYTHING, overlap
from studiobay.acts.project import C, Project
from studiobay.base.model import Json


class NotKnownYet(BaseException):
    """The guard is asked again when the step is reached. No `except Exception` in it may take this for a fault."""


class Foreseen(Project):
    def __init__(self, project: Project, written: Iterable[str]) -> None:
        super().__init__(project.name, project.revision, project.cells, derived=project._derived)
        self._unknown = frozenset(written)

    def peek(self, kind: type[C], id: str = "") -> C | None:
        self.note_read(kind.key(id))
        return super().peek(kind, id)

    def peek_all(self, kind: type[C]) -> dict[str, C]:
        self.note_read(kind.key("*"))
        return super().peek_all(kind)

    def content(self, kinds: Container[str] | None = None) -> Json:
        self.note_read(EVERYTHING)
        return super().content(kinds)

    def note_read(self, key: str) -> None:
        if overlap(self._unknown, [key]):
            raise NotKnownYet
