"""Work on an event loop of its own, so that however long it computes, the worker's loop goes on sending heartbeats.

What such work shares with others, such as ffmpeg's slots, the media store or a channel, may hold asyncio's locks, and
so is still used on the worker's loop alone.
"""

import asyncio
import inspect
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar, copy_context
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from studiobay_activities.concurrency.collector import pass_over_modules
from studiobay_engine.seam.threads import note_threads

P = ParamSpec("P")
T = TypeVar("T")

_MOST_IDLE = 8

_worker_loop: ContextVar[asyncio.AbstractEventLoop] = ContextVar("worker_loop")
_idle: list[asyncio.AbstractEventLoop] = []
"""Starting a thread and a loop would take longer than a quick edit does."""


async def on_own_loop(work: Coroutine[Any, Any, T]) -> T:
    context = copy_context()
    context.run(_worker_loop.set, _worker_loop.get(asyncio.get_running_loop()))
    with _spare_loop() as loop:
        return await _run_on(loop, work, context)


def on_worker_loop(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(function)
    async def call(*args: P.args, **named: P.kwargs) -> T:
        here, work = asyncio.get_running_loop(), function(*args, **named)
        return await (work if (loop := _worker_loop.get(here)) is here else _run_on(loop, work, copy_context()))

    return call


def shared(thing: T, **attributes: object) -> T:
    """A stand-in whose async methods run on the worker's loop. `attributes` take the place of the thing's own."""
    return cast(T, _Shared(thing, attributes))


class _Shared:
    def __init__(self, thing: object, attributes: dict[str, object]) -> None:
        vars(self).update(attributes)
        self._thing = thing

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._thing, name)
        return on_worker_loop(value) if inspect.iscoroutinefunction(value) else value


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T], context: Context) -> T:
    """As `await work` would be: each cancellation is passed on, and this does not end before the work has."""
    outcome: Future[asyncio.Task[T]] = Future()
    task: asyncio.Task[T]
    cancelled = passed_on = 0

    def start() -> None:
        nonlocal task
        task = loop.create_task(work, context=context)
        task.add_done_callback(outcome.set_result)

    def cancel() -> None:
        nonlocal passed_on
        passed_on += task.cancel()

    loop.call_soon_threadsafe(start)
    ended = asyncio.wrap_future(outcome)
    while not ended.done():
        try:
            await asyncio.shield(ended)
        except asyncio.CancelledError:
            cancelled += 1
            loop.call_soon_threadsafe(cancel)
    if passed_on < cancelled:  # It came too late for the work, and must not be lost.
        raise asyncio.CancelledError from None if ended.result().cancelled() else ended.result().exception()
    return ended.result().result()


@contextmanager
def _spare_loop() -> Iterator[asyncio.AbstractEventLoop]:
    loop = None
    with suppress(IndexError):
        loop = _idle.pop()
    if loop is None:
        pass_over_modules()
        note_threads(loop := asyncio.new_event_loop())
        threading.Thread(target=_serve, args=(loop,), name="tool", daemon=True).start()
    try:
        yield loop
    finally:
        if len(_idle) < _MOST_IDLE:
            _idle.append(loop)
        else:
            loop.call_soon_threadsafe(loop.stop)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()
