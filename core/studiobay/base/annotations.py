"""What a model's annotations say of the data inside it, at any depth."""

from collections.abc import Iterator, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeGuard, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo


def is_model(kind: Any) -> TypeGuard[type[BaseModel]]:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def members(annotation: Any) -> list[Any]:
    """The types that a value may have, other than None."""
    if get_origin(annotation) is Annotated:
        return members(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [member for part in get_args(annotation) for member in members(part)]
    if hasattr(annotation, "__value__"):  # A `type` statement.
        return members(annotation.__value__)
    return [] if annotation is NoneType else [annotation]


def allows_none(annotation: Any) -> bool:
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return any(map(allows_none, get_args(annotation)))
    return annotation is Any or annotation is NoneType


def is_mapping(kind: Any) -> bool:
    return isinstance(origin := get_origin(kind) or kind, type) and issubclass(origin, Mapping)


def item_members(kind: Any) -> list[Any]:
    """Those of a collection's items, or of a mapping's values."""
    parts = get_args(kind)[is_mapping(kind) :] if isinstance(get_origin(kind), type) else ()
    return [member for part in parts if part is not ... for member in members(part)]


@cache
def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the name under which each is written."""
    if not model.__pydantic_fields_complete__:  # It names a model that was defined after it.
        model.model_rebuild(raise_errors=False)
    return {field.alias or name: field for name, field in model.model_fields.items()}


@cache
def spellings(model: type[BaseModel]) -> dict[str, str]:
    """Each field's name, by itself and in small letters."""
    return {name.lower(): name for name in fields_of(model)} | {name: name for name in fields_of(model)}


def name_in(model: type[BaseModel], written: object) -> str | None:
    """The field that is meant, in whatever letter case it was written."""
    names = spellings(model)
    return names.get(str(written)) or names.get(str(written).strip().lower())


def members_within(model: type[BaseModel]) -> Iterator[list[Any]]:
    """The members of each field and item, at any depth."""
    pending, seen = [model], list[Any]()
    while pending:
        if (kind := pending.pop()) not in seen:
            seen.append(kind)
            fields = fields_of(kind).values() if is_model(kind) else ()
            inner = [item_members(kind), *(members(field.annotation) for field in fields)]
            yield from inner
            pending += (member for found in inner for member in found)
