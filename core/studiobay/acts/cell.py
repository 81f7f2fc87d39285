"""A cell is the unit of a project that is versioned, undone and compared."""

import inspect
import json
import re
import warnings
from collections.abc import Callable
from copy import copy
from functools import cache, lru_cache
from typing import Any, ClassVar, Self, cast

from pydantic import ConfigDict, Field, ValidationError

from studiobay.acts.footprint import kind_of
from studiobay.base.annotations import is_model, members_within
from studiobay.base.model import Copyable, Json, canonical

warnings.filterwarnings("ignore", r'Field name .* shadows an attribute in parent "(Cell|Derived)"')


class Cell(Copyable):
    """Subclass it, with a `kind` of your own, to keep a tool's data in the project.

    Fields at their default are not stored, so a new field with a default changes no stored project and no digest.
    For the same reason, a default must never change.

    A field may have any name but `kind`, so code for any kind of cell reaches the attributes here through its class.
    """

    model_config = ConfigDict(use_attribute_docstrings=False)  # No schema shows them, and reading them takes time.

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Cell"]]] = {}

    ordered_by: ClassVar[str] = ""
    """The field that `Project.all` sorts by. It depends on how the cell got there, so digests leave it out."""
    incidental: ClassVar[tuple[str, ...]] = ()
    """Other fields that depend on how the cell got there, and that digests and diffs leave out."""
    order_counts: ClassVar[bool] = False
    """Whether the order is content: then digests cover it, and a diff says what moved."""
    uses: ClassVar[str] = ""
    """The field that names what the cell puts to use. `ctx.taken_out` lists what such cells named once."""
    counted_as: ClassVar[str] = ""
    """The fact by which a plan's `when` counts these cells."""
    kept_by_forks: ClassVar[bool] = False
    """Whether a fork from an earlier point gets these cells as they are now: for what it would be unsafe to lack."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A field may have the name of an attribute here, which pydantic would take for its default.
        ours = {name for base in cls.__mro__[1:] if issubclass(base, Copyable) for name in vars(base)}
        annotations = inspect.get_annotations(cls)
        fields = {name: copy(field) for name, field in getattr(cls, "__pydantic_fields__", {}).items()}
        fields |= {name: Field() for name, annotation in annotations.items() if "ClassVar" not in str(annotation)}
        for name in (fields.keys() & ours) - vars(cls).keys():
            setattr(cls, name, fields[name])

    @classmethod
    def __pydantic_init_subclass__(cls, **options: object) -> None:
        for name in cls.model_fields:
            if name == "kind" or isinstance(getattr(cls, name, None), property):
                raise TypeError(f"`{name}` is declared by the class, and cannot be a field of {_named(cls)}")
        if "kind" not in vars(cls):
            return
        if not (isinstance(cls.kind, str) and re.fullmatch(r"[^/*]+", cls.kind)):
            raise TypeError(f"The `kind` of {_named(cls)} must be text with no `/` or `*`")
        # The same class may come again, when its module is loaded again.
        if (first := Cell.kinds.get(cls.kind)) and _named(first) != _named(cls):
            raise TypeError(f"The cell kind `{cls.kind}` is taken by {_named(first)}. Give {_named(cls)} another")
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
        text = canonical(self.model_dump(mode="json", exclude_defaults=True))
        if _has_a_choice_of_models(type(self)) and not _is_read_as(self, text):
            return canonical(self.model_dump(mode="json"))  # A default was all that told one model from another.
        return text

    def describe(self) -> str:
        """The cell in a few words, for a diff."""
        return type(self).to_text(self)


def _named(kind: type[Cell]) -> str:
    return f"`{kind.__module__}.{kind.__qualname__}`"


@cache
def _has_a_choice_of_models(kind: type[Cell]) -> bool:
    return any(len(found) > 1 and any(map(is_model, found)) for found in members_within(kind))


def _is_read_as(cell: Cell, text: str) -> bool:
    try:
        return _parsed(type(cell), text) == cell
    except ValidationError:
        return False


@lru_cache(maxsize=1 << 15)
def _parsed(kind: type[Cell], text: str) -> Cell:
    return kind.model_validate_json(text)


def content_of(key: str, text: str) -> Json:
    """A cell without the fields that depend on how it got there."""
    kind = Cell.kinds.get(kind_of(key), Cell)
    left_out = (kind.ordered_by, *kind.incidental)
    return {field: value for field, value in json.loads(text).items() if field not in left_out}


def kinds_whose_order_counts() -> list[type[Cell]]:
    return [kind for _, kind in sorted(Cell.kinds.items()) if kind.order_counts]
