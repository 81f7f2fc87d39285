"""Cancelling `asyncio.to_thread` stops only the waiting. The thread goes on, and its effect may land much later."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

from studiobay_engine.seam.cancellation import ended

T = TypeVar("T")

_started: ContextVar[set[Future[Any]]] = ContextVar("started")


async def with_its_threads(work: Callable[[], Awaitable[T]]) -> T:
    """If the work is cancelled, this still does not end before what it began in threads has."""
    note_threads(asyncio.get_running_loop())
    _started.set(threads := set[Future[Any]]())
    try:
        return await work()
    except asyncio.CancelledError:
        await ended([asyncio.gather(*map(asyncio.wrap_future, list(threads)), return_exceptions=True)])
        raise


def note_threads(loop: asyncio.AbstractEventLoop) -> None:
    """The loop's own executor still does the work. asyncio has no public way to ask for it."""
    if hasattr(loop, "_default_executor") and not isinstance(own := loop._default_executor, _NotingExecutor):
        loop.set_default_executor(_NotingExecutor(own or ThreadPoolExecutor(thread_name_prefix="asyncio")))


class _NotingExecutor(ThreadPoolExecutor):
    def __init__(self, executor: Executor) -> None:
        super().__init__()
        self._executor = executor

    def submit(self, function: Callable[..., T], /, *args: Any, **named: Any) -> Future[T]:
        thread = self._executor.submit(function, *args, **named)
        if (threads := _started.get(None)) is not None:
            threads.add(thread)
            thread.add_done_callback(threads.discard)
        return thread

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait, cancel_futures=cancel_futures)
