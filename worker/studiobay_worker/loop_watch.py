"""Names whatever holds a worker's event loop. While it does, no other run's step moves or sends a heartbeat."""

import asyncio
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from studiobay_engine.seam.time_limits import TASK_PREFIX

log = structlog.get_logger()

_LONGEST_HOLD_S = 0.25
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


@contextmanager
def loop_watched() -> Iterator[None]:
    """From a thread, so that it also names what never lets go."""
    loop, loop_thread, stop = asyncio.get_running_loop(), threading.get_ident(), threading.Event()

    def watch() -> None:
        answered, suspect, is_told = threading.Event(), None, False
        answered.set()
        while not stop.wait(_LONGEST_HOLD_S):
            if answered.is_set():
                answered.clear()
                loop.call_soon_threadsafe(answered.set)
                suspect = None
            # One task all along: a loop that is only busy goes from one to the next.
            if (task := asyncio.current_task(loop)) is not suspect:
                suspect, is_told = task, False
            elif task and not is_told:
                _report(task, traceback.extract_stack(sys._current_frames()[loop_thread]))
                is_told = True

    (watcher := threading.Thread(target=watch, name="loop watch", daemon=True)).start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()


def _report(task: asyncio.Task[object], stack: traceback.StackSummary) -> None:
    own = [it for it in stack if "site-packages" in it.filename or not it.filename.startswith(_STANDARD_LIBRARY)]
    name = task.get_name()
    log.warning(
        "the event loop is blocked, and every run on this worker waits; move slow work to `asyncio.to_thread`",
        **({"tool": name.removeprefix(TASK_PREFIX)} if name.startswith(TASK_PREFIX) else {}),
        at=" < ".join(f"{it.filename}:{it.lineno} in {it.name}" for it in own[:-4:-1]),
    )
