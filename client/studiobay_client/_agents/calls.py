"""One call of a session, which says how far it has got, and is stopped if its caller is cancelled."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from temporalio.service import RPCError

from studiobay.acts.sessions import CallReply
from studiobay_client._session import Session

OnProgress = Callable[[float, str], Awaitable[None]]
"""Hears the share that is done, and a note, about once a second."""

_Send = Callable[[str], Coroutine[Any, Any, CallReply]]

_EVERY_S = 1


class Calls:
    def __init__(self) -> None:
        self._stopping: set[asyncio.Task[None]] = set()

    async def make(
        self, session: Session, tool: str, send: _Send, key: str | None, on_progress: OnProgress | None
    ) -> CallReply:
        """`send` is given the call's key."""
        key = key or secrets.token_hex(8)
        call = asyncio.create_task(send(key))
        try:
            while not (await asyncio.wait([call], timeout=_EVERY_S if on_progress else None))[0]:
                assert on_progress
                step = next((step for step in await session.working_on() if step.tool == tool), None)
                await on_progress(step.fraction if step else 0, step.note if step else "")
        except BaseException:
            # In a task of its own, since a cancel scope would cancel any wait here too.
            self._stopping.add(stopping := asyncio.create_task(_stop(session, key, call)))
            stopping.add_done_callback(self._stopping.discard)
            raise
        return call.result()

    async def stopped(self) -> None:
        await asyncio.gather(*self._stopping)


async def _stop(session: Session, key: str, call: asyncio.Task[CallReply]) -> None:
    """Again and again, since the signal can overtake the call."""
    while not call.done():
        with suppress(RPCError):
            await session.stop_calls(key)
        await asyncio.wait([call], timeout=_EVERY_S)
    await asyncio.gather(call, return_exceptions=True)
