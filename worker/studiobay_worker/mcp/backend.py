"""What is behind the server. Each part is loaded when it is first needed, so that `initialize` waits for none."""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean, one_line
from studiobay.messages.toolbox import ToolsPage

if TYPE_CHECKING:
    from temporalio.client import Client

    from studiobay_client import Session
    from studiobay_client._agents.definitions import Definition
    from studiobay_client._agents.tools import AgentTools

T = TypeVar("T")

_WORKER_TIMEOUT_S = 20
_LEAVING_S = 5


@dataclass(frozen=True)
class Terms:
    project: str | None
    budget_usd: float | None
    envelope: tuple[str, ...] | None


@dataclass(frozen=True)
class Access:
    connect: Callable[[], AbstractAsyncContextManager["Client"]]
    local_tools: Callable[[], ToolsPage] | None
    """None if the workers are elsewhere, where they may have other plugins."""
    projects: Callable[[], Awaitable[list[str]]]
    tell_user: Callable[[str], None]


class _Once(Generic[T]):
    """Work that requests share, and that none of them can cancel. After a failure, the next one tries again."""

    def __init__(self, work: Callable[[], Coroutine[Any, Any, T]]) -> None:
        self._work = work
        self._task: asyncio.Task[T] | None = None

    async def __call__(self) -> T:
        if self._task is None or (self._task.done() and self._task.exception()):
            self._task = asyncio.create_task(self._work())
        return await asyncio.shield(self._task)


class Backend:
    def __init__(self, terms: Terms, access: Access) -> None:
        self.terms, self.access = terms, access
        self.tools = _Once(self._list_tools)
        self._temporal = _Once(self._connect)
        self._connection: asyncio.Task[None] | None = None
        self._agent: AgentTools | None = None
        self._readers: dict[str, Session] = {}
        self._id = secrets.token_hex(4)

    async def agent(self, client: str) -> "AgentTools":
        tools, temporal = await self.tools(), await self._temporal()
        from studiobay_client._agents.tools import AgentTools

        if self._agent is None:
            self._agent = AgentTools(temporal, tools, partial(self._session, temporal, client), self.terms.project)
        return self._agent

    async def reader(self, client: str, project: str) -> "Session":
        """For resources. A client may read one again and again, which is no model's going round in circles."""
        own = await (await self.agent(client)).session(project, must_exist=True)
        from studiobay_client import StudioBay

        named: dict[str, Any] = {"actor": own.request.actor, "envelope": self.terms.envelope, "id": f"{own.id}-reads"}
        return self._readers.setdefault(project, StudioBay(own.temporal).session(project, **named))

    async def close(self) -> None:
        """What it cannot finish in time is as if it had been killed, which is safe."""
        if self._agent:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LEAVING_S):
                    sessions = [*self._agent.sessions.values(), *self._readers.values()]
                    await asyncio.gather(*(it.stop_calls() for it in sessions), return_exceptions=True)
                    await asyncio.gather(
                        self._agent.stopped(), *(it.close() for it in sessions), return_exceptions=True
                    )
        if self._connection:
            self._connection.cancel()
            await asyncio.wait([self._connection], timeout=_LEAVING_S)

    def _session(self, temporal: "Client", client: str, project: str) -> "Session":
        from studiobay_client import StudioBay

        name, earlier = one_line(client)[:100] or "client", len(self._agent.sessions) if self._agent else 0
        first = "-".join(["mcp", *re.findall(r"[a-z0-9]+", name[:40].lower()), self._id])
        id, terms = f"{first}-{earlier + 1}" if earlier else first, self.terms
        limits: dict[str, Any] = {"budget_usd": terms.budget_usd, "budget_group": first, "envelope": terms.envelope}
        self.access.tell_user(f"{name} works on {project} as the run {id}.")
        return StudioBay(temporal).session(project, actor=f"{name} (MCP)", agent=True, id=id, **limits)

    async def _connect(self) -> "Client":
        """One task holds the connection, and the embedded worker with it, until the server ends."""
        connected: asyncio.Future[Client] = asyncio.get_running_loop().create_future()

        async def hold() -> None:
            async with self.access.connect() as client:
                connected.set_result(client)
                await asyncio.Future()

        self._connection = asyncio.create_task(hold())
        either: list[asyncio.Future[Any]] = [connected, self._connection]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not connected.done():
            await self._connection
        return connected.result()

    async def _list_tools(self) -> "dict[str, Definition]":
        page = await (asyncio.to_thread(local) if (local := self.access.local_tools) else self._ask_a_worker())
        from studiobay_client._agents.definitions import definitions
        from studiobay_client._agents.own_tools import OWN_TOOLS

        names = [*(tool.name for tool in page.tools), *OWN_TOOLS]
        for name in self.terms.envelope or ():
            if name not in names:
                raise Refusal(f"--envelope names `{name}`, which is no tool.", did_you_mean(name, names))
        return definitions(page.tools, self.terms.envelope, with_project=self.terms.project is None)

    async def _ask_a_worker(self) -> ToolsPage:
        from studiobay.messages.internal import Nothing
        from studiobay.messages.operations import LIST_TOOLS
        from studiobay_client._calling import call

        try:
            return await asyncio.wait_for(call(await self._temporal(), LIST_TOOLS, Nothing()), _WORKER_TIMEOUT_S)
        except TimeoutError:
            raise Refusal(
                "No StudioBay worker answered.", "Start one with `studiobay worker`, and ask again."
            ) from None
