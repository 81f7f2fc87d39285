import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from studiobay.base.problems import parse
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import is_embedded, read, settings, temporal
from studiobay_worker.cli._inputs import Budget

if TYPE_CHECKING:
    from temporalio.client import Client

    from studiobay.messages.toolbox import ToolsPage
    from studiobay_worker.settings import Settings


async def mcp(
    project: Annotated[str | None, Option("--project", "-p", help="The only project that it may work on.")] = None,
    budget: Budget = None,
    envelope: Annotated[list[str] | None, Option(metavar="TOOL…", help="The only tools that it may call.")] = None,
    more_tools: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
) -> None:
    """Serve the tools to an agent, by the Model Context Protocol, on standard input and output."""
    from studiobay.acts.sessions import SessionRequest
    from studiobay_worker.mcp.backend import Access, Backend, Terms
    from studiobay_worker.mcp.server import serve

    if more_tools and not envelope:
        raise BadParameter(f"what is `{more_tools[0]}`? Give a project as --project P, and tools after --envelope.")
    written = " ".join([*(envelope or ()), *(more_tools or ())]).replace(",", " ").lower().split()
    terms = Terms(project, budget, tuple(written) if envelope else None)
    parse(SessionRequest, {"project": "any" if project is None else project, "budget_usd": budget, "envelope": written})
    found = settings()
    local_tools = partial(_local_tools, found) if is_embedded() else None
    await serve(Backend(terms, Access(partial(_connected, found), local_tools, _projects, out.aside)))


@asynccontextmanager
async def _connected(settings: "Settings") -> AsyncIterator["Client"]:
    if is_embedded():
        from studiobay_worker.programs import locate

        await asyncio.to_thread(locate, "temporal")  # The first time is a download, and the client must be answered.
    async with temporal(settings, lasting=True) as client:
        yield client


def _local_tools(settings: "Settings") -> "ToolsPage":
    from studiobay_activities.outside_agents.manuals import list_tools
    from studiobay_worker.plugins import load_plugins
    from studiobay_worker.storage import open_media
    from studiobay_worker.wiring import tools_of

    return list_tools(tools_of(settings, open_media(settings), load_plugins(settings)), settings.rules)


async def _projects() -> list[str]:
    from studiobay.messages.operations import LIST_PROJECTS

    return (await read(LIST_PROJECTS)).projects
