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
from studiobay_activities.models.schemas import schema_of
from studiobay_activities.tools.briefs import is_built_in

USE_TOOL = "use_tool"

_LONGEST_WHOLE_LIST = 6000
"""In characters. A narrow envelope's tools are all listed, with their whole manuals."""

_EVERYDAY = {
    "read_transcript": ("Read what is said in the cut, or in the uncut `asset`.", "asset start end"),
    "read_timeline": ("List the clips: `start` and `end` in the source, `at` in the episode.", "after"),
    "search_footage": ("Find where something is said, by its words or its subject.", "query"),
    "look": ("See times of the episode. With `cut`, the frames and words around the nearest cut.", "at cut"),
    "cut_text": ("Remove the spoken words `text`, or the passage from them to `through`.", "text through occurrence"),
    "keep_text": ("Keep only the spoken words `text`, or the passage from them to `through`.", "text through"),
    "cut_range": ("Remove a stretch, by times in the episode. Later times move up.", "start end"),
    "silence_cut": ("Remove the pauses.", "min_silence"),
    "cut_fillers": ("Remove the ums and uhs.", ""),
    "cut_retakes": ("Remove false starts and repeated sentences.", ""),
    "trim_clip": ("Give a clip a new `start` or `end`, as times in the source.", "clip start end"),
    "split_clip": ("Split a clip `at` a time in the source.", "clip at"),
    "move_clip": ("Move a clip `before` another, or last.", "clip before"),
    "remove_clip": ("Take a clip off the timeline.", "clip"),
    "assemble": ("Put each recording that was never used on the timeline.", ""),
    "add_title": ("Show `text` over the picture, from `at` in the episode.", "text at seconds"),
    "undo_edit": ("Take back your latest edit, or that `entry`.", "entry"),
    "ask_user": ("End the run with a question, if the request cannot be done without guessing.", "question"),
}
"""The tools that most edits need: what is said of each, and the arguments that are shown."""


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
    def to_call(cls, tools: Sequence[Tool[Any, Any]], authority: Authority, taken: Container[str]) -> "ToolList":
        manuals = {tool.name: _manual_under(tool, authority) for tool in tools}
        if is_short_enough(list(manuals.values())):
            return cls(manuals, list(manuals.values()), taken)
        shown = {tool.name: _shown(tool, manuals[tool.name], authority) for tool in tools}
        made = cls(manuals, list(filter(None, shown.values())), taken)
        others = ", ".join(name for name, listed in shown.items() if listed is None)
        fields = {"name": {"type": "string"}, "args": {"type": "object", "additionalProperties": True}}
        using = f"Call one of the other tools, once you have read its manual: {others}."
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


def _shown(tool: Tool[Any, Any], manual: Listed, authority: Authority) -> Listed | None:
    """What someone installed, or gave a permission for, is meant to be used."""
    is_permitted = tool.permissions_needed() or (tool.name == "render" and not only_drafts(tool, authority))
    if is_permitted or not is_built_in(tool):
        return manual
    if tool.name not in _EVERYDAY:
        return None
    description, names = _EVERYDAY[tool.name]
    fields = {name: types_only(manual.args["properties"][name]) for name in names.split()}
    return Listed(tool.name, description, _object(fields, *manual.args["required"]))


def _object(fields: Json, *required: str) -> Json:
    return {"type": "object", "properties": fields} | ({"required": list(required)} if required else {})


def _choices(field: Json) -> str:
    return ": " + "|".join(map(str, field["enum"])) if "enum" in field else ""
