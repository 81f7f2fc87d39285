"""The toolbox as the command line needs it: for help, for completion, and to read `NAME=VALUE`."""

import asyncio
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, get_origin

import typer

from studiobay.base.annotations import fields_of, is_mapping, is_model, item_members, members, name_in
from studiobay.base.model import Input, Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean, shortened
from studiobay_worker.bounds import check_bounds, from_json
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import has_direct_access, read, settings

if TYPE_CHECKING:
    from studiobay.acts.tool import Tool

_LISTS = (list, tuple, set, frozenset, Sequence)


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
    try:
        given = from_json("--args", as_json or "{}")
    except ValueError as error:
        raise typer.BadParameter(f"that is not valid JSON: {error}.", param_hint="--args") from None
    if not isinstance(given, dict):
        raise typer.BadParameter('give one JSON object, such as \'{"clip": "a"}\'.', param_hint="--args")
    for assignment in assignments:
        name, has_value, value = assignment.partition("=")
        if not has_value:
            raise typer.BadParameter(f"write NAME=VALUE, not `{assignment}`.")
        known = local_tools().get(tool.strip().lower())
        _assign(given, [known.Args] if known else [], name.strip(), value)
    check_bounds("The call", given)
    return given


def _assign(given: Json, kinds: list[Any], path: str, text: str) -> None:
    """`style.colour` is a field of `style`."""
    *outer, last = path.split(".")
    for part in outer:
        name, kinds = _field(kinds, part)
        if kinds and not any(is_model(kind) or is_mapping(kind) or kind is Any for kind in kinds):
            raise typer.BadParameter(f"`{name}` has no fields to set. Give all of it, as JSON if it is a list.")
        if not isinstance(given := given.setdefault(name, {}), dict):
            raise typer.BadParameter(f"`{name}` is given twice.")
    name, kinds = _field(kinds, last)
    if name in given:
        raise typer.BadParameter(f"`{path}` is given twice.")
    given[name] = _value(path, kinds, text)


def _field(kinds: list[Any], written: str) -> tuple[str, list[Any]]:
    """Its name as the model spells it, and its types."""
    for kind in kinds:
        if is_model(kind) and (name := name_in(kind, written) or name_in(kind, written.replace("-", "_"))):
            return name, members(fields_of(kind)[name].annotation)
    if mapping := next(filter(is_mapping, kinds), None):
        return written, item_members(mapping)
    return written.replace("-", "_"), []


def _value(name: str, kinds: list[Any], text: str) -> object:
    takes_list = any((get_origin(kind) or kind) in _LISTS for kind in kinds)
    takes_object = any(is_model(kind) or is_mapping(kind) for kind in kinds)
    if text.lstrip().startswith(("[", "{")) and (takes_list or takes_object or str not in kinds):
        try:
            return from_json(f"`{name}`", text)
        except ValueError as error:
            if str not in kinds and any(map(is_model, [*kinds, *(it for kind in kinds for it in item_members(kind))])):
                raise typer.BadParameter(f"`{name}` is not valid JSON: {error}.") from None
    return [part.strip() for part in text.split(",") if part.strip()] if takes_list else text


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
            model: type[Input] = tool.Args
            return [f"{name}=" for name in fields_of(model)]
    return []


def complete_project() -> list[str]:
    """Only from a store that is at hand: a key press must not start a server, or wait for a worker."""
    from studiobay.messages.operations import LIST_PROJECTS

    with suppress(Refusal, OSError):
        return asyncio.run(read(LIST_PROJECTS)).projects if has_direct_access(settings()) else []
    return []


def _first_sentence(tool: "Tool[Any, Any]") -> str:
    return " ".join(tool.description.split()).partition(". ")[0].rstrip(".")
