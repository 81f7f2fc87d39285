"""A project as a guard sees it before the run: what earlier steps will not touch, and nothing else."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from studiobay.acts.footprint import overlap
from studiobay.acts.project import C, Project
from studiobay.video.timeline import Asset, Format


class NotKnownYet(BaseException):
    """The guard is asked again when the step is reached. No `except Exception` in it may take this for a fault."""


class Foreseen(Project):
    def __init__(self, project: Project, written: Iterable[str]) -> None:
        super().__init__(project.name, project.revision, project.cells)
        self._unknown = frozenset(written)

    @property
    def rate(self) -> Fraction | None:
        self._read(Format.key())
        return super().rate

    def _content(self, keys: set[str]) -> dict[str, Any]:
        if self._unknown:
            raise NotKnownYet
        return super()._content(keys)

    def _asset(self, name: str) -> Asset | None:
        self._read(Asset.key(name))
        return super()._asset(name)

    def _all(self, kind: type[C]) -> dict[str, C]:
        self._read(kind.key("*"))
        return super()._all(kind)

    def _read(self, key: str) -> None:
        if overlap(self._unknown, [key]):
            raise NotKnownYet
