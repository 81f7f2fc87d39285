"""Waiting for a project, and trying again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from studiobay.acts.calls import Attempt, Busy, BusyOutside, Lease, Stop
from studiobay.base.problems import Refusal
from studiobay_engine.seam.attempts import retried
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.recovery import recover
from studiobay_engine.store import leases
from studiobay_engine.store.outages import waiting_out

P = ParamSpec("P")
T = TypeVar("T")


def outwaiting(method: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(method)
    async def run(*args: P.args, **named: P.kwargs) -> T:
        with waiting_out():
            return await method(*args, **named)

    return run


async def in_turn(engine: Components, project: str, work: Callable[[Attempt], Awaitable[T]]) -> T:
    """Until it succeeds or is refused. It outwaits a live holder of the project, and recovers after a dead one."""

    async def when_free(attempt: Attempt) -> T:
        while True:
            try:
                return await work(attempt)
            except (Busy, BusyOutside) as busy:
                if not await recover(engine, busy.project if isinstance(busy, BusyOutside) else project):
                    await asyncio.sleep(0.02)

    return await retried(when_free)


@asynccontextmanager
async def holding(engine: Components, project: str, run: str) -> AsyncIterator[Lease]:
    """If the work is cut off, the lease is left to expire, so that what is half done is recovered."""
    lease = await in_turn(engine, project, lambda _: engine.store.write(project, leases.take_now, run))
    try:
        with engine.renewer.renewing(lease):
            yield lease
    except (Refusal, Stop):
        await engine.store.write(project, leases.expire, lease)
        await recover(engine, project)
        raise
    await engine.store.write(project, leases.free, lease)
