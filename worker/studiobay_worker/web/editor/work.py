"""Calls that are under way. Each outlives the request that sent it, so that a page may ask again or be reloaded."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from studiobay.acts.sessions import CallReply
from studiobay_client import Session


@dataclass(frozen=True)
class PendingCall:
    key: str
    tool: str
    session: Session
    reply: asyncio.Task[CallReply]


class PendingCalls:
    def __init__(self) -> None:
        self._calls: dict[tuple[str, str], PendingCall] = {}

    def join(
        self, session: Session, key: str, tool: str, send: Callable[[], Coroutine[Any, Any, CallReply]]
    ) -> PendingCall:
        """One that has ended is sent again, and its key gives the stored reply."""
        if (place := (session.project, key)) not in self._calls:
            self._calls[place] = call = PendingCall(key, tool, session, asyncio.create_task(send()))
            call.reply.add_done_callback(lambda _: self._calls.pop(place))
        return self._calls[place]

    def of(self, project: str) -> list[PendingCall]:
        return [call for call in self._calls.values() if call.session.project == project]

    async def close(self) -> None:
        """The calls themselves go on in Temporal."""
        replies = [call.reply for call in self._calls.values()]
        for reply in replies:
            reply.cancel()
        await asyncio.gather(*replies, return_exceptions=True)
