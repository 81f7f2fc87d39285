"""The handlers, and standard input and output."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server

from studiobay.acts.sessions import CallReply
from studiobay.video.craft import BRIEFING, CRAFT
from studiobay_worker.faults import as_refusal
from studiobay_worker.mcp import resources, tools
from studiobay_worker.mcp.backend import Backend

Context = ServerRequestContext[Any]

_PROMPT = types.Prompt(
    name="edit_episode",
    title="Edit an episode",
    description="How to edit in StudioBay: read, cut on words, look, measure, and ask for a yes.",
    arguments=[types.PromptArgument(name="request", description="What to make, and from which recording.")],
)


def server_of(backend: Backend) -> Server[Any]:
    async def list_tools(ctx: Context, _: object) -> types.ListToolsResult:
        with _as_protocol_error(types.INTERNAL_ERROR):
            found = (await backend.tools()).values()
        return types.ListToolsResult(tools=[tools.described(tool) for tool in found if tool.is_offered])

    async def call_tool(ctx: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            agent = await backend.agent(_client(ctx))
            reply = await agent.call(asked.name, asked.arguments or {}, on_progress=tools.ProgressReporter(ctx))
        except Exception as error:
            from studiobay_client._agents.replies import AgentReply, content_of

            failure = CallReply(state="failed", problems=tuple(as_refusal(error).problems))
            reply = AgentReply(content_of(failure, "Tell the user."))
        return tools.result_of(reply)

    async def list_resources(ctx: Context, _: object) -> types.ListResourcesResult:
        with _as_protocol_error(types.INTERNAL_ERROR):
            projects = [backend.terms.project] if backend.terms.project else await backend.access.projects()
        return types.ListResourcesResult(resources=resources.listed(projects))

    async def list_templates(ctx: Context, _: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.templates())

    async def read_resource(ctx: Context, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        with _as_protocol_error(types.INVALID_PARAMS):
            return types.ReadResourceResult(contents=[await resources.read(backend, _client(ctx), asked.uri)])

    async def list_prompts(ctx: Context, _: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_PROMPT])

    async def get_prompt(ctx: Context, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        if asked.name != _PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"There is only the prompt `{_PROMPT.name}`.")
        request = (asked.arguments or {}).get("request", "").strip()
        text = types.TextContent(text=CRAFT + f"\n\nThe request: {request}" * bool(request))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])

    return Server(
        "studiobay",
        title="StudioBay",
        version=version("studiobay"),
        instructions=BRIEFING,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def serve(backend: Backend) -> None:
    """Until the client closes standard input. Raises if the envelope names no tool."""
    server, loop = server_of(backend), asyncio.get_running_loop()

    async def leave(number: int) -> None:
        await backend.close()
        os._exit(128 + number)  # The SDK reads standard input in a thread that nothing can stop.

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, lambda number=number: loop.create_task(leave(number)))  # type: ignore[misc]
    async with stdio_server() as (incoming, outgoing):
        # The SDK has pointed the descriptor away. But what a plugin prints would be flushed after it points it back.
        with redirect_stdout(sys.stderr):
            try:
                await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                await backend.close()
    if backend.terms.envelope and backend.access.local_tools:
        with redirect_stdout(sys.stderr):
            await backend.tools()


def _client(ctx: Context) -> str:
    return ctx.session.client_params.client_info.name if ctx.session.client_params else ""


@contextmanager
def _as_protocol_error(code: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise MCPError(code, str(as_refusal(error))) from None
