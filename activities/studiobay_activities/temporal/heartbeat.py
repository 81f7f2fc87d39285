"""Keeps an activity alive in Temporal's eyes, which is also how a cancellation reaches it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from temporalio import activity

from studiobay.acts.calls import Attempt
from studiobay.base.model import Json
from studiobay_engine.store.outages import waiting_out

_EVERY_S = 1.0


@contextmanager
def beating(tell_outage: Callable[[str], Awaitable[object]], failures: int) -> Iterator[Attempt]:
    """The first beat is a second in, so a quick edit sends none. Progress goes out with the next, from any thread."""
    details: Json = {"failures": failures, "outage": ""}

    async def beat() -> None:
        told = ""
        while True:
            await asyncio.sleep(_EVERY_S)
            activity.heartbeat(dict(details))
            if (outage := details["outage"]) != told and await tell_outage(outage):
                told = outage

    def progress(fraction: float, note: str) -> None:
        details.update(fraction=round(fraction, 3), note=note[:200])

    beats = asyncio.create_task(beat())
    try:
        with waiting_out(lambda outage: details.update(outage=outage)):
            yield Attempt(activity.info().attempt, failures, progress)
    finally:
        beats.cancel()
