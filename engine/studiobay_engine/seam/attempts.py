"""What every runtime does around an attempt: an outage is waited out, and a fault that nobody foresaw soon ends."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from studiobay.acts.calls import Attempt, Busy, BusyOutside, Failed, Fenced, Stop, TryAgain
from studiobay.base.problems import Refusal
from studiobay_engine.seam.failures import failure, log, try_again
from studiobay_engine.store.outages import outwait

T = TypeVar("T")

TRIES = 4
"""For all that has no count of its own, as a tool's `run` has."""


async def attempted(work: Callable[[Attempt], Awaitable[T]], attempt: Attempt) -> T:
    """Raises nothing but the exceptions of `studiobay.acts.calls`, and `Refusal`."""
    try:
        return await outwait(lambda: work(attempt))
    except (Refusal, Stop, Fenced, Busy, BusyOutside, TryAgain):
        raise
    except Exception as error:
        if attempt.failures + 1 < TRIES:
            raise try_again(error) from error
        log.exception("giving up")
        raise Failed.of([failure(error)]) from error


async def retried(work: Callable[[Attempt], Awaitable[T]]) -> T:
    """In this process, where no runtime does the retrying."""
    failures = 0
    while True:
        try:
            return await attempted(work, Attempt(failures + 1, failures))
        except TryAgain:
            failures += 1
            await asyncio.sleep(min(0.05 * 2**failures, 2))
