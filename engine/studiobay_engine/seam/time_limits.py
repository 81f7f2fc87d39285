"""Holds a tool's code to its time limit.

The engine keeps the time and not its runtime, which could tell an overrun neither from a death nor from an outage.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from studiobay_engine.store.outages import Outage, around_store_calls

T = TypeVar("T")

IfLate = Callable[[T | None], Awaitable[object]]
"""Given the result, if there is one."""

TASK_PREFIX = "tool "
LOOKING_AHEAD_S = 900
"""For the `foresee` of a call, or those of a whole plan."""
_GRACE_S = 5
"""To stop in, once it is cancelled."""

_left_running: set[asyncio.Task[Any]] = set()


class Overran(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"It took longer than {seconds:,} s")


class _Clock:
    """It cannot run out inside a call to the store, since that may yet turn out to be an outage."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._calls = 0

    @property
    def left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.05 if self._calls else 0)

    @contextmanager
    def store_call(self) -> Iterator[list[Outage]]:
        began, met = time.monotonic(), list[Outage]()
        is_in_time = began < self._deadline
        self._calls += is_in_time
        try:
            yield met
        finally:
            self._calls -= is_in_time
            self._deadline += time.monotonic() - began if met else 0


async def in_time(tool: str, seconds: float, work: Coroutine[Any, Any, T], if_late: IfLate[T] | None = None) -> T:
    """Raises `Overran`. Work that takes no notice of being cancelled is left running, and `if_late` hears of its end.

    A cancellation is passed on and waited for, so that an effect never lands after its inverse.
    """
    clock, is_cancelled = _Clock(seconds), False

    async def timed() -> T:
        around_store_calls.set(clock.store_call)
        return await work

    task = asyncio.create_task(timed(), name=TASK_PREFIX + tool)
    task.add_done_callback(lambda _: work.close())  # It may be cancelled before it has begun.
    while not task.done() and (left := clock.left):
        try:
            await asyncio.wait([task], timeout=left)
        except asyncio.CancelledError:
            if not (is_cancelled := task.cancel()):
                raise
    if task.cancel():
        try:
            await asyncio.wait([task], timeout=_GRACE_S)
        finally:
            if not task.done():
                _left_running.add(follower := asyncio.create_task(_follow(task, if_late)))
                follower.add_done_callback(_left_running.discard)
        if not task.done() or task.cancelled():
            raise asyncio.CancelledError if is_cancelled else Overran(seconds)
    if task.cancelled() and not is_cancelled:
        raise RuntimeError("It let through the `CancelledError` of a task of its own")
    return task.result()


async def _follow(task: asyncio.Task[T], if_late: IfLate[T] | None) -> None:
    await asyncio.wait([task])
    result = None if task.cancelled() or task.exception() else task.result()
    with suppress(Exception):  # Its attempt has failed already.
        if if_late:
            await if_late(result)
