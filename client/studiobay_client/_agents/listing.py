"""The tool list. It goes with every request to a model, so it holds the least that lets one call a tool rightly."""

from dataclasses import dataclass

from studiobay.base.model import Json
from studiobay_client._agents.definitions import Definition

_KEPT = ("type", "enum", "required")


@dataclass(frozen=True)
class ListedTool:
    description: str
    input_schema: Json
    output_schema: Json


def as_listed(tool: Definition) -> ListedTool:
    manual = tool.manual
    args: Json = {"type": "object", "properties": {}} | (_types_only(manual.args) if manual.brief else manual.args)
    if project := tool.project_argument:
        args["properties"] = {project: {"type": "string"}, **args["properties"]}
        if not (tool.is_own and tool.name == "status"):
            args["required"] = [project, *args.get("required", ())]
    # Nothing in `result` is required, since a refusal has none, and a page only a part.
    fields = {
        name: _result_type(field, may_be_null=not manual.brief)  # A plugin's infinite number arrives as null.
        for name, field in manual.result.get("properties", {}).items()
        if name != "warnings"
    }
    result = {"type": "object", "properties": {"result": {"properties": fields}}}
    return ListedTool(manual.brief or manual.description, args, result)


def _types_only(schema: Json) -> Json:
    choices = schema.get("anyOf", ())
    if [it.get("type") for it in choices] == ["number", "string"] and "enum" not in choices[1]:
        return {"type": "number"}  # A time. "1:30" is taken too.
    kept = {key: schema[key] for key in _KEPT if schema.get(key)}
    if choices:
        kept["anyOf"] = list(map(_types_only, choices))
    if fields := schema.get("properties"):
        kept["properties"] = {name: _types_only(inner) for name, inner in fields.items()}
    values = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
    if inner := next((it for it in values if isinstance(it, dict)), None):
        kept["additionalProperties"] = _types_only(inner)
    if schema.get("type") == "array":
        kept["items"] = _types_only(schema.get("items", {}))
    return kept


def _result_type(field: Json, *, may_be_null: bool) -> Json:
    kinds = [choice.get("type") for choice in field.get("anyOf", [field])]
    kinds += ["null"] * (may_be_null and "number" in kinds)
    return {"type": kinds[0] if len(kinds) == 1 else list(dict.fromkeys(kinds))} if all(kinds) else {}
