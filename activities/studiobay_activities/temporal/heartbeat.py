"""Keeps an activity alive in Temporal's eyes, which is also how a cancellation reaches it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from temporalio import activity

from studiobay.acts.calls import Attempt
from studiobay.base.model import Json

_EVERY_S = 1.0


@contextmanager
def beating() -> Iterator[Attempt]:
    """The first beat is a second in, so a quick edit sends none. Progress goes out with the next, from any thread."""
    details: Json = {}
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def beat() -> None:
        nonlocal timer
        activity.heartbeat(dict(details))
        timer = loop.call_later(_EVERY_S, beat)

    def progress(fraction: float, note: str) -> None:
        details.update(fraction=round(fraction, 3), note=note[:200])

    timer = loop.call_later(_EVERY_S, beat)
    try:
        yield Attempt(activity.info().attempt, progress)
    finally:
        timer.cancel()
