"""Results travel in Temporal's history, so a large one stays in the store, and says how to read it."""

import shlex

from studiobay.base.model import Json, canonical

LARGEST_RESULT_BYTES = 16 * 1024
MOST_RESULT_BYTES = 256 * 1024
"""Of all the results in one status."""


def size_of(result: Json) -> int:
    return len(canonical(result).encode())


def stored_result(run: str, step: str) -> Json:
    """What stands in for a result that is too large."""
    hint = f"Read it with `{shlex.join(['studiobay', 'result', run, step])}`, or `ReadResult`."
    return {"too_large": True, "run": run, "step": step, "hint": hint}


def is_stored_result(result: Json) -> bool:
    return result.keys() == {"too_large", "run", "step", "hint"}


def for_history(result: Json, run: str, step: str) -> Json:
    return stored_result(run, step) if size_of(result) > LARGEST_RESULT_BYTES else result
