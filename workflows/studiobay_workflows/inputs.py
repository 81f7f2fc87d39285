"""Workflows and handlers take their arguments untyped, since one that fails to convert wedges or is dropped."""

from collections.abc import Sequence
from typing import Any

from studiobay.base.problems import M, Refusal, parse


def one_object(model: type[M], args: Sequence[Any]) -> M:
    if len(args) != 1 or not isinstance(args[0], dict):
        fields = ", ".join(f"`{name}`" for name, field in model.model_fields.items() if field.is_required())
        raise Refusal("The input must be one JSON object.", f"It needs at least {fields}." if fields else "")
    return parse(model, args[0])


def text_field(args: Sequence[Any], name: str) -> str | None:
    """What can be told of an input that did not validate."""
    value = args[0].get(name) if args and isinstance(args[0], dict) else None
    return value[:200] if isinstance(value, str) else None
