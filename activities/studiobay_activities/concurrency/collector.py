"""Shorter pauses for Python's garbage collector, which stops every thread while it walks the heap.

Most of the heap is what modules bring, which never becomes garbage. Whatever else is set aside with it is still freed
by reference counts, and only cycles among it are lost: a few times in a process's life, as libraries are first used.
"""

import gc
import sys

_OLDEST_GENERATION = 2

_modules_set_aside = 0


def pass_over_modules() -> None:
    if _set_aside not in gc.callbacks:
        gc.callbacks.append(_set_aside)


def _set_aside(phase: str, info: dict[str, int]) -> None:
    global _modules_set_aside
    if (phase, info["generation"]) == ("start", _OLDEST_GENERATION) and len(sys.modules) > _modules_set_aside:
        _modules_set_aside = len(sys.modules)
        gc.freeze()
