"""The toolbox as the command line needs it: for help, for completion, and to read `NAME=VALUE`."""

import asyncio
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import typer
from pydantic_core import from_json

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean, shortened
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import has_direct_access, read, settings

if TYPE_CHECKING:
    from studiobay.acts.tool import Tool


@cache
def local_tools() -> "dict[str, Tool[Any, Any]]":
    """Those that a call may name, by this home's settings. A worker elsewhere may have more."""
    from studiobay_worker.plugins import load_plugins
    from studiobay_worker.storage import open_media
    from studiobay_worker.wiring import tools_of

    tools = tools_of(found := settings(), open_media(found), load_plugins(found))
    return {name: tool for name, tool in sorted(tools.items()) if not tool.agents_only}


def arguments(tool: str, assignments: Sequence[str], as_json: str | None) -> Json:
    """A value stays text, which the tool reads as a plan's. Only one for a list or an object is taken apart."""
    given = _json(as_json or "{}")
    if not isinstance(given, dict):
        raise typer.BadParameter('give one JSON object, such as \'{"clip": "a"}\'.', param_hint="--args")
    for assignment in assignments:
        name, has_value, value = assignment.partition("=")
        if not has_value:
            raise typer.BadParameter(f"write NAME=VALUE, not `{assignment}`.")
        if (name := name.strip().lower().replace("-", "_")) in given:
            raise typer.BadParameter(f"`{name}` is given twice.")
        given[name] = _value(tool, name, value)
    return given


def _value(tool: str, name: str, text: str) -> object:
    known, parsed = local_tools().get(tool.strip().lower()), _json(text)
    field = known.Args.model_json_schema()["properties"].get(name, {}) if known else {}
    kinds = {choice.get("type") for choice in field.get("anyOf", [field])}
    if "string" not in kinds and isinstance(parsed, list | dict):
        return parsed
    return [part.strip() for part in text.split(",") if part.strip()] if "array" in kinds else text


def _json(text: str) -> object:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return None


def show_help(name: str) -> None:
    from studiobay_worker.reference import Tables

    if (tool := (tools := local_tools()).get(name.strip().lower())) is None:
        raise typer.BadParameter(f"there is no tool `{name}`. {did_you_mean(name, tools)}")
    out.say(f"Usage: studiobay call PROJECT {tool.name}{' [NAME=VALUE]…' * bool(tool.Args.model_fields)}", bold=True)
    out.say(f"\n{tool.description}")
    for heading, model in ("Arguments", tool.Args), ("Result", tool.Result):
        if model and (rows := Tables([model], linking=False).rows(model)):
            out.say(f"\n{heading}", bold=True)
            for field, kind, default, meaning in ([cell.replace("`", "") for cell in row] for row in rows):
                usual = f", {default if default == 'required' else f'by default {default}'}" if default else ""
                out.say(f"  {field}  ({kind}{usual * (model is tool.Args)})")
                for line in textwrap.wrap(" ".join(meaning.split()), 74):
                    out.say(f"      {line}", dim=True)


def list_tools() -> None:
    out.say("Tools. `studiobay call PROJECT TOOL --help` shows one's arguments.", bold=True)
    out.table(((name, shortened(_first_sentence(tool), 80)) for name, tool in local_tools().items()), "  ")


def complete_tool() -> list[tuple[str, str]]:
    with suppress(Refusal):
        return [(name, _first_sentence(tool)) for name, tool in local_tools().items()]
    return []


def complete_argument(ctx: typer.Context) -> list[str]:
    with suppress(Refusal):
        if tool := local_tools().get(ctx.params.get("tool") or ""):
            return [f"{name}=" for name in tool.Args.model_fields]
    return []


def complete_project() -> list[str]:
    """Only from a store that is at hand: a key press must not start a server, or wait for a worker."""
    from studiobay.messages.operations import LIST_PROJECTS

    with suppress(Refusal, OSError):
        return asyncio.run(read(LIST_PROJECTS)).projects if has_direct_access(settings()) else []
    return []


def _first_sentence(tool: "Tool[Any, Any]") -> str:
    return " ".join(tool.description.split()).partition(". ")[0].rstrip(".")
