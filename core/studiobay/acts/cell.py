"""A cell is the unit of a project that is versioned, undone and compared."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar, Self, cast

from pydantic import ConfigDict

from studiobay.acts.footprint import kind_of
from studiobay.base.model import Json, Model, canonical


class Cell(Model):
    """Subclass it, with a `kind` of your own, to keep a tool's data in the project.

    Fields at their default are not stored, so a new field with a default changes no stored project and no digest.
    For the same reason, a default must never change.
    """

    model_config = ConfigDict(use_attribute_docstrings=False)  # No schema shows them, and reading them takes time.

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Cell"]]] = {}

    ordered_by: ClassVar[str] = ""
    """The field that `Project.all` sorts by. It depends on how the cell got there, so digests leave it out."""
    order_counts: ClassVar[bool] = False
    """Whether that order is content: then digests cover it, and a diff says what moved."""
    uses: ClassVar[str] = ""
    """The field that names what the cell puts to use. `ctx.taken_out` lists what such cells named once."""
    counted_as: ClassVar[str] = ""
    """The fact by which a plan's `when` counts these cells."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: object) -> None:
        if "kind" in vars(cls):
            Cell.kinds[cls.kind] = cls

    @classmethod
    def key(cls, id: str = "") -> str:
        return f"{cls.kind}/{id}" if id else cls.kind

    @classmethod
    def facts(cls) -> dict[str, Callable[[Any], float]]:
        """What a plan's `when` can test, each measured on a `Project`."""
        return {cls.counted_as: lambda project: len(project.all(cls))} if cls.counted_as else {}

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cast(Self, _parsed(cls, text))

    def to_text(self) -> str:
        return canonical(self.model_dump(mode="json", exclude_defaults=True))

    def but(self, **changes: object) -> Self:
        return self.model_validate({**dict(self), **changes})

    def describe(self) -> str:
        """The cell in a few words, for a diff."""
        return self.to_text()


@lru_cache(maxsize=1 << 15)
def _parsed(kind: type[Cell], text: str) -> Cell:
    return kind.model_validate_json(text)


def content_of(key: str, text: str) -> Json:
    """A cell without the field that only orders it."""
    ordered_by = Cell.kinds.get(kind_of(key), Cell).ordered_by
    return {field: value for field, value in json.loads(text).items() if field != ordered_by}


def kinds_whose_order_counts() -> list[type[Cell]]:
    return [kind for _, kind in sorted(Cell.kinds.items()) if kind.order_counts]
