"""A worker that starts again when the settings change.

It is for a worker that nobody thinks of as one, inside a program that a client keeps open for weeks. With the settings
that it began with, it would go on taking unsigned decisions after approvers have been listed.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from temporalio.client import Client

from studiobay.base.problems import Refusal
from studiobay_activities.services import Services
from studiobay_worker.background import meanwhile
from studiobay_worker.logs import start_logging
from studiobay_worker.serving import serving
from studiobay_worker.settings import Settings, load_settings
from studiobay_worker.wiring import wire

_EVERY_S = 0.5


@asynccontextmanager
async def serving_by_the_latest(client: Client, home: Path, tell: Callable[[str], None]) -> AsyncIterator[None]:
    async def serve(seen: object, settings: Settings, services: Services) -> None:
        try:
            while True:
                with closing(services.engine.store):
                    async with serving(client, settings, services):
                        seen, settings, services = await _next_that_work(home, seen, tell)
                start_logging(settings.redactor(), home / "worker.log")
                tell("The settings have changed, and the worker now follows them.")
        except Refusal as refusal:
            tell(str(refusal))

    async with meanwhile(serve(_stamp(home), *_wired(home))):
        yield


async def _next_that_work(home: Path, seen: object, tell: Callable[[str], None]) -> tuple[object, Settings, Services]:
    last = seen
    while True:
        await asyncio.sleep(_EVERY_S)
        # Only once it has stayed the same for a moment: a file that is half saved may have no approvers.
        if (now := _stamp(home)) == last != seen:
            try:
                return now, *_wired(home)
            except (Refusal, OSError) as error:
                seen = now
                tell(f"The worker keeps its settings, since the new ones are refused. {error}")
        last = now


def _wired(home: Path) -> tuple[Settings, Services]:
    settings = load_settings(home)
    return settings, wire(settings)


def _stamp(home: Path) -> object:
    with suppress(OSError):
        status = (home / "studiobay.toml").stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None
