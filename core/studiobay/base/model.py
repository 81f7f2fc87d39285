"""The bases of every model, and the one way that data is hashed."""

import hashlib
import json
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError, to_jsonable_python

from studiobay.base.spelling import did_you_mean

Json = dict[str, Any]

# Names go into keys, patterns and messages, so they hold no separator, wildcard or control character.
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^/*\x00-\x1f\x7f]+$")]


class Model(BaseModel):
    """Data that StudioBay writes. Unknown fields are skipped, so an older reader survives a newer writer."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Input(Model):
    """Data that a person or a model writes. Letter case in fields and choices is forgiven; a stray field is not."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _forgive_case(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = _choices_by_field(cls)
        folded = {}
        for key, value in data.items():
            name = str(key).strip().lower()
            if name not in fields:
                folded[key] = value
            elif name in folded:
                raise PydanticCustomError("repeated_field", "`{name}` is given twice", {"name": name})
            else:
                folded[name] = fields[name].get(value.strip().lower(), value) if isinstance(value, str) else value
        return folded

    @classmethod
    def hint_for(cls, unknown_field: str) -> str:
        return did_you_mean(unknown_field, cls.model_fields)


@cache
def _choices_by_field(model: type[BaseModel]) -> dict[str, dict[str, str]]:
    return {name: _choices(field.annotation) for name, field in model.model_fields.items()}


def _choices(annotation: Any) -> dict[str, str]:
    if get_origin(annotation) is Literal:
        return {choice.lower(): choice for choice in get_args(annotation) if isinstance(choice, str)}
    return {folded: choice for part in get_args(annotation) for folded, choice in _choices(part).items()}


canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=to_jsonable_python
).encode
"""The one JSON spelling of a value."""


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode(errors="surrogatepass")).hexdigest()
