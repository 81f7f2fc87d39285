"""The tools as an agent is shown them. The list goes with every request, so most of the toolbox is only named.

A tool that is only named is described on demand, in a result, and called through `use_tool`. Adding it to the list
instead would change the start of the prompt, and lose all that the provider has cached.
"""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from studiobay.acts.authority import Authority
from studiobay.acts.tool import Tool
from studiobay.base.model import Json
from studiobay.base.short_schema import types_only
from studiobay.base.source import SOURCE_ARGUMENT
from studiobay.base.spelling import unused_name
from studiobay_activities.models.everyday_tools import CALLS, Usage
from studiobay_activities.models.schemas import schema_of
from studiobay_activities.tools.briefs import is_built_in

USE_TOOL = "use_tool"

_LONGEST_WHOLE_LIST = 6000
"""In characters. A narrow envelope's tools are all listed, with their whole manuals."""


@dataclass(frozen=True)
class Listed:
    name: str
    description: str
    args: Json

    @property
    def signature(self) -> str:
        required = self.args.get("required", ())
        fields = self.args.get("properties", {}).items()
        shown = (name + "?" * (name not in required) + _choices(field) for name, field in fields)
        return f"{self.name}({', '.join(shown)})"

    def as_used(self, usage: Usage, *, simply: bool) -> "Listed":
        says, names = usage.says, usage.args
        if not simply:
            says, names = f"{says} {usage.also_says}".strip(), f"{names} {usage.also_args}"
        fields = self.args["properties"]
        shown = {name: types_only(fields[name]) for name in names.split() if name in fields}
        return Listed(self.name, says, _object(shown, *self.args["required"]))

    def __str__(self) -> str:
        return json.dumps({"tool": self.name, "does": self.description, "args": self.args}, separators=(",", ":"))


def manual_of(tool: Tool[Any, Any], without: Container[str] = ()) -> Listed:
    return Listed(tool.name, tool.description, schema_of(tool.Args, without))


def is_short_enough(manuals: Sequence[Listed]) -> bool:
    return sum(len(str(manual)) for manual in manuals) <= _LONGEST_WHOLE_LIST


def only_drafts(tool: Tool[Any, Any], authority: Authority) -> bool:
    """Then it is the very render that the review needs, whatever was asked for."""
    return tool.name == "render" and bool(authority.lacks(["full_size"]))


class ToolList:
    def __init__(self, manuals: Mapping[str, Listed], listed: Sequence[Listed], taken: Container[str]) -> None:
        """`manuals` are of every tool that the agent may use, and `taken` are the names that the toolbox has."""
        self.manuals = manuals
        self.listed = list(listed)
        self.describing = unused_name("describe_tools", taken)
        self.using = unused_name(USE_TOOL, taken)

    @classmethod
    def to_call(
        cls, tools: Sequence[Tool[Any, Any]], authority: Authority, taken: Container[str], *, simply: bool
    ) -> "ToolList":
        manuals = {tool.name: _manual_under(tool, authority) for tool in tools}
        if is_short_enough(list(manuals.values())) and not simply:
            return cls(manuals, list(manuals.values()), taken)
        shown = {tool.name: _shown(tool, manuals[tool.name], authority, simply) for tool in tools}
        made = cls(manuals, list(filter(None, shown.values())), taken)
        others = ", ".join(name for name, listed in shown.items() if listed is None)
        fields = {"name": {"type": "string"}, "args": {"type": "object", "additionalProperties": True}}
        using = "Call a tool with any of its arguments, once you have read its manual."
        using += f" There are also these: {others}." if others else ""
        made.listed += [made._describer, Listed(made.using, using, _object(fields, "name"))]
        return made

    @classmethod
    def to_read(cls, manuals: Mapping[str, Listed], taken: Container[str]) -> "ToolList":
        """For an agent that writes steps, and calls nothing."""
        made = cls(manuals, [], taken)
        made.listed += [made._describer] * (not is_short_enough(list(manuals.values())))
        return made

    @property
    def _describer(self) -> Listed:
        fields = {"names": {"type": "array", "items": {"type": "string"}}}
        return Listed(self.describing, "Read tools' manuals, with all their arguments.", _object(fields, "names"))


def _manual_under(tool: Tool[Any, Any], authority: Authority) -> Listed:
    if only_drafts(tool, authority):
        return Listed(tool.name, "Render a quick draft of the timeline.", _object({}))
    return manual_of(tool, [SOURCE_ARGUMENT] * len(authority.lacks(["name_files"])))


def _shown(tool: Tool[Any, Any], manual: Listed, authority: Authority, simply: bool) -> Listed | None:
    """What someone installed, or gave a permission for, is meant to be used."""
    is_permitted = tool.permissions_needed() or (tool.name == "render" and not only_drafts(tool, authority))
    if is_permitted or not is_built_in(tool):
        return manual
    return manual.as_used(CALLS[tool.name], simply=simply) if tool.name in CALLS else None


def _object(fields: Json, *required: str) -> Json:
    return {"type": "object", "properties": fields} | ({"required": list(required)} if required else {})


def _choices(field: Json) -> str:
    return ": " + "|".join(map(str, field["enum"])) if "enum" in field else ""
