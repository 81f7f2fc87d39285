"""JSON schemas for a model to read. They are sent with every request, so they hold nothing but what it needs."""

from collections.abc import Container
from functools import cache

from pydantic import BaseModel
from pydantic_ai import InlineDefsJsonSchemaTransformer

from studiobay.base.model import Json

# The host enforces these and explains a breach. A server that compiles a grammar chokes on some of them.
_LEFT_OUT = ("title", "minLength", "maxLength", "maxItems", "pattern")


class _CompactSchema(InlineDefsJsonSchemaTransformer):
    def transform(self, schema: Json) -> Json:
        schema = {key: value for key, value in schema.items() if key not in _LEFT_OUT}
        if "default" in schema and schema["default"] is None:
            del schema["default"]
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        if choices := [choice for choice in schema.pop("anyOf", ()) if choice.get("type") != "null"]:
            return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | schema
        return schema


def schema_of(model: type[BaseModel], without: Container[str] = ()) -> Json:
    """A copy whose `properties` may be replaced."""
    schema = _whole(model)
    fields = {name: field for name, field in schema.get("properties", {}).items() if name not in without}
    return schema | {"properties": fields, "required": [name for name in schema.get("required", ()) if name in fields]}


def only(field: Json, choices: list[str]) -> Json:
    return {"type": "string", "enum": choices, "description": field.get("description", "")}


@cache
def _whole(model: type[BaseModel]) -> Json:
    schema: Json = _CompactSchema(model.model_json_schema()).walk()
    schema.pop("description", None)
    return schema
