"""How often an activity has failed. Temporal's own number counts dead workers too.

The count goes to the next attempt in a heartbeat. But Temporal hears nothing more from an attempt that blocked the
event loop for longer than its heartbeat timeout, so each worker also remembers the failures that it has seen.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from temporalio import activity

from studiobay.acts.calls import TryAgain
from studiobay.base.problems import Refusal

_MOST_REMEMBERED = 1000

_seen: dict[tuple[str | None, str], int | Refusal] = {}
"""By workflow run and activity: the count, or the failure that was final."""


@contextmanager
def counting_failures() -> Iterator[int]:
    """Gives the count so far."""
    info = activity.info()
    key = info.workflow_run_id, info.activity_id
    if isinstance(seen := _seen.get(key, 0), Refusal):
        raise seen
    failures = max(seen, info.heartbeat_details[0].get("failures", 0) if info.heartbeat_details else 0)
    try:
        yield failures
    except TryAgain:
        _seen[key] = failures + 1
        activity.heartbeat({"failures": failures + 1})
        raise
    except Refusal as refusal:
        _seen[key] = Refusal.of(refusal.problems)  # Without its traceback, which holds the attempt's data.
        raise
    finally:
        while len(_seen) > _MOST_REMEMBERED:
            del _seen[next(iter(_seen))]
