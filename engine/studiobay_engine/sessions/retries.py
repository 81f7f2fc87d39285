"""Waiting for a project, and trying again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from studiobay.acts.calls import Attempt, Busy, Fenced, Lease, Stop
from studiobay.base.problems import Refusal
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.recovery import recover
from studiobay_engine.store import leases

T = TypeVar("T")

_MOST_ATTEMPTS = 25
"""A tool's own retries end sooner. This is for the store."""


async def in_turn(engine: Components, project: str, work: Callable[[Attempt], Awaitable[T]]) -> T:
    """Until it succeeds or is refused. It outwaits a live holder of the project, and recovers after a dead one."""
    number = 1
    while True:
        try:
            return await work(Attempt(number))
        except Busy:
            if not await recover(engine, project):
                await asyncio.sleep(0.02)
        except (Refusal, Stop, Fenced):
            raise
        except Exception:
            if number == _MOST_ATTEMPTS:
                raise
            await asyncio.sleep(min(0.05 * 2**number, 2))
            number += 1


@asynccontextmanager
async def holding(engine: Components, project: str, run: str) -> AsyncIterator[Lease]:
    """If the work is cut off, the lease is left to expire, so that what is half done is recovered."""
    lease = await in_turn(engine, project, lambda _: engine.store.write(project, leases.take_now, run))
    try:
        with engine.renewer.renewing(lease):
            yield lease
    except (Refusal, Stop):
        await engine.store.write(project, leases.renew, lease, 0)
        await recover(engine, project)
        raise
    await engine.store.write(project, leases.free, lease)
