"""Results travel in Temporal's history, so a large one stays in the store, and says how to read it."""

from studiobay.acts.stored_results import stored_result
from studiobay.base.model import Json, canonical

LARGEST_RESULT_BYTES = 16 * 1024
MOST_RESULT_BYTES = 256 * 1024
"""Of all the results in one status."""


def size_of(result: Json) -> int:
    return len(canonical(result).encode())


def for_history(result: Json, run: str, step: str) -> Json:
    return stored_result(run, step) if size_of(result) > LARGEST_RESULT_BYTES else result
