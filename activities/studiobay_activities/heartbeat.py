"""Keeps an activity alive in Temporal's eyes, which is also how a cancellation reaches it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from temporalio import activity

from studiobay.base.model import Json

_EVERY_S = 1.0

_details: ContextVar[Json] = ContextVar("heartbeat")


@contextmanager
def beating() -> Iterator[None]:
    """The first beat is a second in, so a quick edit sends none."""
    details: Json = {}
    _details.set(details)
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def beat() -> None:
        nonlocal timer
        activity.heartbeat(dict(details))
        timer = loop.call_later(_EVERY_S, beat)

    timer = loop.call_later(_EVERY_S, beat)
    try:
        yield
    finally:
        timer.cancel()


def report(fraction: float, note: str) -> None:
    """Goes out with the next beat. Safe to call from any thread that has the activity's context."""
    _details.get({}).update(fraction=round(fraction, 3), note=note[:200])
