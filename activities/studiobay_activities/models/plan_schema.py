"""The producer's form as a schema. The steps that most plans have are spelt out, and the others only named."""

from collections.abc import Mapping
from typing import Any

from studiobay.acts.tool import Toolbox
from studiobay.base.model import Json
from studiobay.base.short_schema import types_only
from studiobay.plans.plan import LoopStep
from studiobay_activities.models.schemas import decoded, lift_definitions, schema_of
from studiobay_activities.models.tool_list import Listed, is_short_enough
from studiobay_activities.tools.briefs import brief_of

LOOP = "agent_loop"

_EVERYDAY = (
    "ingest", "sync", "set_layout", "switch_speakers", "assemble", "clean_audio", "silence_cut", "transcribe",
    "cut_fillers", "cut_retakes", "cut_text", "keep_text", "captions", "add_title_card", "render", "export", "publish",
)  # fmt: skip

_QUESTIONS = "Only if you cannot plan without the answers, and then with no steps."
_TEXT = {"type": "string"}


def form(tools: Toolbox, manuals: Mapping[str, Listed]) -> Json:
    shown, others = _split(tools, manuals)
    definitions: Json = {}
    steps = []
    for tool in shown:
        definitions |= lift_definitions(args := dict(tool.args), tool.name)
        required = ["tool", "args"] if args.get("required") else ["tool"]
        steps.append(_closed({"tool": _one_of(tool.name), "args": args}, required) | {"description": tool.description})
    if others:
        fields = {
            "tool": _one_of(*(it.name for it in others)),
            "args": {"type": "object", "additionalProperties": True},
        }
        steps.append(_closed(fields, ["tool"]) | {"description": _named(others)})
    steps.append(_loop().args | {"description": _loop().description})
    return _plan({"anyOf": steps}) | ({"$defs": definitions} if definitions else {})


def strict(manuals: Mapping[str, Listed]) -> Json:
    """Providers that compile a schema take few optional fields in all, so arguments are text, which the host checks."""
    args = _TEXT | {"description": "Its arguments, as one JSON object."}
    return _plan(_closed({"tool": _one_of(*manuals, LOOP), "args": args}, ["tool", "args"]))


def guide(tools: Toolbox, manuals: Mapping[str, Listed]) -> str:
    shown, others = _split(tools, manuals)
    lines = [
        'Answer with JSON: {"steps": [{"tool": NAME, "args": {...}}, ...]}, or {"steps": [], "questions": [...]}.',
        *(f"- {tool.signature}: {tool.description}" for tool in (*shown, _loop())),
    ]
    return "\n".join([*lines, _named(others)] if others else lines)


def as_a_step(written: Any) -> Any:
    """Arguments may be JSON text, and a loop may be written as if it were a tool."""
    if not isinstance(written, dict) or "tool" not in written:
        return written
    args = decoded(written.get("args"))
    if written["tool"] == LOOP and isinstance(args or {}, dict):
        rest = {key: value for key, value in written.items() if key not in ("tool", "args")}
        return rest | (args or {}) | {"kind": LOOP}
    return written | {"args": args}


def _split(tools: Toolbox, manuals: Mapping[str, Listed]) -> tuple[list[Listed], list[Listed]]:
    if is_short_enough(list(manuals.values())):
        return list(manuals.values()), []
    shown, others = [], []
    for name, manual in manuals.items():
        if (brief := brief_of(tools[name])) is None:
            shown.append(manual)
        elif name in _EVERYDAY:
            shown.append(Listed(name, brief, {"properties": {}} | types_only(manual.args)))
        else:
            others.append(manual)
    return shown, others


def _named(tools: list[Listed]) -> str:
    plain = (Listed(it.name, "", it.args | {"properties": dict.fromkeys(it.args["properties"], _TEXT)}) for it in tools)
    return "Other tools: " + " ".join(tool.signature for tool in plain)


def _loop() -> Listed:
    return Listed(LOOP, LoopStep.__doc__ or "", schema_of(LoopStep, without=("when", "envelope", "executor", "may")))


def _plan(step: Json) -> Json:
    fields = {
        "steps": {"type": "array", "items": step, "description": "The plan, in order."},
        "questions": {"type": "array", "items": _TEXT, "description": _QUESTIONS},
    }
    return _closed(fields, ["steps"])


def _closed(fields: Json, required: list[str]) -> Json:
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


def _one_of(*names: str) -> Json:
    return _TEXT | {"enum": list(names)}
