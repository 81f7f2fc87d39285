"""A cell is the unit of a project that is versioned, undone and compared."""

from functools import lru_cache
from typing import ClassVar, Self, cast

from studiobay.base.model import Model, canonical


class Cell(Model):
    """Subclass it, with a `kind` of your own, to keep a tool's data in the project.

    Fields at their default are not stored, so a new field with a default changes no stored project and no digest.
    For the same reason, a default must never change.
    """

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Cell"]]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **options: object) -> None:
        if "kind" in vars(cls):
            Cell.kinds[cls.kind] = cls

    @classmethod
    def key(cls, id: str = "") -> str:
        return f"{cls.kind}/{id}" if id else cls.kind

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
