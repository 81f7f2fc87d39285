"""JSON Schema for all that crosses Temporal, and for plans. Each schema stands alone, with its own `$defs`."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from studiobay.acts.tool import Tool, Toolbox
from studiobay.base.model import Json, Model
from studiobay.base.problems import Problem, Reply
from studiobay.messages import operations
from studiobay.messages.internal import Nothing
from studiobay.messages.port import Port
from studiobay.messages.requests import TASK_QUEUE, PlanRequest
from studiobay.plans.plan import SCHEMA_KEY, Plan, ToolStep, facts

_DIALECT = {SCHEMA_KEY: GenerateJsonSchema.schema_dialect}


class Refused(Model):
    """Nothing was done."""

    state: Literal["refused"]
    problems: tuple[Problem, ...]


class _Untitled(GenerateJsonSchema):
    """A title that repeats the field's name would hide its description in an editor."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def whole_schema(tools: Toolbox) -> Json:
    plan = plan_schema(tools)

    def described(ports: Iterable[Port[Any, Any]]) -> Json:
        return {port.name: _port(port, plan) for port in ports}

    return {
        "task_queue": TASK_QUEUE,
        "workflows": described(operations.WORKFLOWS),
        "signals": described([*operations.SIGNALS, operations.CLOSE, operations.STOP_CALLS]),
        "updates": described([*operations.UPDATES, operations.CALL]),
        "queries": described(operations.QUERIES),
        "plan": plan,
        "tools": {name: _tool(tool) for name, tool in sorted(tools.items()) if not tool.agents_only},
    }


def plan_schema(tools: Toolbox) -> Json:
    """It knows each tool's arguments. It holds a plan to the usual spelling, where StudioBay forgives letter case."""
    usable = {name: tool for name, tool in sorted(tools.items()) if not tool.agents_only}
    refs, defs = schemas_of([Plan, ToolStep, *(tool.Args for tool in usable.values())])
    step = resolved(refs[ToolStep], defs)
    step["properties"]["tool"]["enum"] = list(usable)
    step["allOf"] = []
    for name, tool in usable.items():
        needs_some = "required" in resolved(refs[tool.Args], defs)
        args = refs[tool.Args] if needs_some else {"anyOf": [refs[tool.Args], {"type": "null"}]}
        then = {"properties": {"tool": {"description": tool.description}, "args": args}}
        chosen = {"properties": {"tool": {"const": name}}, "required": ["tool"]}
        step["allOf"].append({"if": chosen, "then": then | ({"required": ["args"]} if needs_some else {})})
    defs["Condition"]["properties"]["fact"]["enum"] = sorted(facts())
    plan = defs.pop(name_of(refs[Plan]))
    plan["properties"][SCHEMA_KEY] = {"type": "string", "description": "For editors: where this schema is."}
    return {**_DIALECT, **plan, "$defs": defs}


def schemas_of(
    models: Iterable[type[BaseModel]], mode: Literal["validation", "serialization"] = "validation"
) -> tuple[dict[type[BaseModel], Json], Json]:
    """A reference to each model, and the definitions that they lead to."""
    distinct = dict.fromkeys(models)
    refs, whole = models_json_schema([(model, mode) for model in distinct], schema_generator=_Untitled)
    return {model: refs[model, mode] for model in distinct}, whole["$defs"]


def name_of(ref: Json) -> str:
    return str(ref["$ref"]).rpartition("/")[2]


def resolved(ref: Json, defs: Json) -> Json:
    definition: Json = defs[name_of(ref)]
    return definition


def _tool(tool: Tool[Any, Any]) -> Json:
    described = {"description": tool.description, "effect": tool.effect.value}
    result = tool.Result.model_json_schema(schema_generator=_Untitled) if tool.Result else {"type": "object"}
    return described | {
        "args": _DIALECT | tool.Args.model_json_schema(schema_generator=_Untitled),
        "result": _DIALECT | result,
    }


def _port(port: Port[Any, Any], plan: Json) -> Json:
    described: Json = {"description": f"{port.summary}."}
    if port.takes is not Nothing:
        described["input"] = takes = _DIALECT | port.takes.model_json_schema(schema_generator=_Untitled)
        if issubclass(port.takes, PlanRequest):
            inner = {key: value for key, value in plan.items() if key not in (SCHEMA_KEY, "$defs")}
            takes["properties"]["plan"]["anyOf"] = [inner, {"type": "null"}]
            takes["$defs"] |= plan["$defs"]
    if port.gives is not Nothing:
        refs, defs = schemas_of([port.gives, *[Refused] * issubclass(port.gives, Reply)], "serialization")
        described["result"] = {**_DIALECT, "anyOf": list(refs.values()), "$defs": defs}
    return described
