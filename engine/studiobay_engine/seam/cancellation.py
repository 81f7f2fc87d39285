"""Waiting that a cancellation does not cut short."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


async def ended(tasks: Sequence[asyncio.Future[Any]]) -> None:
    """Wait for tasks even if cancelled meanwhile. It is for cleaning up, when an exception is already on its way."""
    while not all(task.done() for task in tasks):
        with suppress(asyncio.CancelledError):
            await asyncio.wait(tasks)
