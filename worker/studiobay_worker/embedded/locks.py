"""File locks. The kernel drops them when their holder dies, so none can go stale.

Not `filelock`: it has no shared flock, and unlocks on release, which would free the lock that the server inherits.
"""

import asyncio
import fcntl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TextIO


def try_lock(file: TextIO, *, shared: bool = False) -> bool:
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    with path.open("a") as file:
        return not try_lock(file, shared=True)


@asynccontextmanager
async def locked(path: Path, *, shared: bool = False) -> AsyncIterator[TextIO]:
    with path.open("a") as file:
        while not try_lock(file, shared=shared):  # Polled, because a thread blocked in flock cannot be cancelled.
            await asyncio.sleep(0.01)
        yield file
