"""Learning what a workflow waits for, while waiting for it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import Any, NoReturn, TypeVar

from temporalio.client import WorkflowHandle, WorkflowQueryFailedError
from temporalio.service import RPCError

from studiobay.messages.operations import WAITING
from studiobay.messages.status import Waiting

T = TypeVar("T")

OnWait = Callable[[Waiting], None]

_EVERY_S = 1


async def telling_of_waits(work: Coroutine[Any, Any, T], handle: WorkflowHandle[Any, Any], on_wait: OnWait | None) -> T:
    """If `on_wait` raises, so does this. The workflow goes on."""
    if on_wait is None:
        return await work
    tasks = working, watching = asyncio.create_task(work), asyncio.create_task(_watch(handle, on_wait))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else watching.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _watch(handle: WorkflowHandle[Any, Any], on_wait: OnWait) -> NoReturn:
    told = ""
    while True:
        await asyncio.sleep(_EVERY_S)
        with suppress(RPCError, WorkflowQueryFailedError):
            waiting = Waiting.model_validate(await handle.query(WAITING.name, rpc_timeout=timedelta(seconds=10)))
            if waiting.note not in ("", told):
                told = waiting.note
                on_wait(waiting)
