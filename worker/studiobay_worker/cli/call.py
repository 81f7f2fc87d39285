import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from studiobay.base.media import MediaRef, pictures_in
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.source import is_source
from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _tools as tools
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import By, who
from studiobay_worker.cli._connect import connected, read, settings
from studiobay_worker.cli._follow import with_bars
from studiobay_worker.cli._inputs import Budget, source_reference, stager

if TYPE_CHECKING:
    from studiobay_client import CallReply, Session


def _help(ctx: typer.Context, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        named = ctx.params.get("project")  # `call TOOL --help` has no need of a project.
        if tool := ctx.params.get("tool") or (named in tools.local_tools() and named):
            tools.show_help(tool)
        else:
            typer.echo(ctx.get_help())
            tools.list_tools()
        raise typer.Exit


# Eager, so that `--help` knows the tool. They are required, but only once `--help` has had its say.
_Project = Annotated[
    str | None,
    Argument(metavar="PROJECT", help="The project's name.", is_eager=True, autocompletion=tools.complete_project),
]
_Tool = Annotated[
    str | None, Argument(metavar="TOOL", help="A tool's name.", is_eager=True, autocompletion=tools.complete_tool)
]
_Assignments = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=VALUE]…",
        help="The tool's arguments. Write a list with commas, a part of an object as NAME.PART, or either as JSON.",
        autocompletion=tools.complete_argument,
    ),
]


async def call(
    project: _Project = None,
    tool: _Tool = None,
    assignments: _Assignments = None,
    args: Annotated[str | None, Option(metavar="JSON", help="The arguments, as one JSON object.")] = None,
    key: Annotated[str | None, Option(help="The same key with the same call gives the first reply again.")] = None,
    expect_revision: Annotated[int | None, Option(min=0, metavar="N", help="Refuse at any other revision.")] = None,
    session: Annotated[str | None, Option(metavar="ID", help="Calls with one id are one run, for undo.")] = None,
    budget: Budget = None,
    by: By = None,
    help: Annotated[bool, Option("--help", "-h", help="Show this, or a tool's arguments.", callback=_help)] = False,
) -> bool:
    """Call one tool, and show its result. A call that needs a yes becomes a run that waits for one."""
    if project is None or tool is None or "=" in tool:
        raise typer.BadParameter("give a project and a tool. `studiobay call --help` lists the tools.")
    found, given = settings(), tools.arguments(tool, assignments or (), args)
    async with connected(found) as studio:
        is_new = project not in await studio.projects()
        if is_new and (known := tools.local_tools().get(tool)) and not known.effect.is_act:
            await studio.show(project)  # It refuses, with the nearest name.
        for name, value in given.items():
            if is_source(tool, name, value):
                given[name] = await source_reference(tool, value, Path(), stager(found, studio))
        async with studio.session(project, actor=who(by), budget_usd=budget, id=session) as calls:
            reply = await called(calls, tool, given, key=key, expected_revision=expect_revision)
        if is_new and reply.revision is not None:
            out.aside(f"{project} is a new project.")
        succeeded = views.call_reply(reply)
        if (pictures := pictures_in(reply.result)) and not out.mode.json:
            await _say_where(pictures)
        if reply.run and not out.mode.json:
            views.status(await studio.run(reply.run).status())
    return succeeded


async def _say_where(pictures: list[MediaRef]) -> None:
    from studiobay.messages.operations import LOCATE_PICTURES
    from studiobay.messages.toolbox import MOST_PICTURES

    with suppress(Refusal):  # The call was done all the same.
        for location in (await read(LOCATE_PICTURES, pictures=pictures[:MOST_PICTURES])).locations:
            out.say(f"  See {location}")


async def called(
    session: "Session", tool: str, args: Json, *, key: str | None = None, expected_revision: int | None = None
) -> "CallReply":
    try:
        return await with_bars(
            session.call(tool, args, key=key, expected_revision=expected_revision), session.working_on
        )
    except asyncio.CancelledError:
        out.aside("\nStopped, unless it had just finished.")
        raise
