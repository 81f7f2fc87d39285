"""A JSON schema cut down for a model, which is sent it with every request."""

from studiobay.base.model import Json

_KEPT = ("type", "enum", "required")


def types_only(schema: Json) -> Json:
    choices = schema.get("anyOf", ())
    if [it.get("type") for it in choices] == ["number", "string"] and "enum" not in choices[1]:
        return {"type": "number"}  # A time. "1:30" is taken too.
    kept = {key: schema[key] for key in _KEPT if schema.get(key)}
    if choices:
        kept["anyOf"] = list(map(types_only, choices))
    if fields := schema.get("properties"):
        kept["properties"] = {name: types_only(inner) for name, inner in fields.items()}
    values = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
    if inner := next((it for it in values if isinstance(it, dict)), None):
        kept["additionalProperties"] = types_only(inner)
    if schema.get("type") == "array":
        kept["items"] = types_only(schema.get("items", {}))
    return kept
