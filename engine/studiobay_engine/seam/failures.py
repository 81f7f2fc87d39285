"""A tool's own faults, in words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from studiobay.acts.calls import Failed, TryAgain
from studiobay.base.problems import Problem, Refusal
from studiobay_engine.seam.time_limits import Overran
from studiobay_engine.store.outages import Outage

log = logging.getLogger("studiobay_engine")


def failure(error: Exception) -> Problem:
    if isinstance(error, Overran):
        return Problem(message=f"{error}.", hint="If it is only slow, raise its `timeout_s`.")
    if isinstance(error, OSError) and error.strerror:
        return Problem(message=f"{error.strerror}.", hint="Mend that on the worker's machine, then try again.")
    return Problem(message=f"{type(error).__name__}: {str(error).rstrip('.')}.", hint="The log has the traceback.")


def try_again(error: Exception) -> TryAgain:
    log.warning("attempt failed", exc_info=error)
    return TryAgain(failure(error).message)


@contextmanager
def not_retried() -> Iterator[None]:
    """Around a tool's plain methods, which would only raise the same again. They may read the store."""
    try:
        yield
    except (Refusal, Outage):
        raise
    except Exception as error:
        log.exception("tool failed")
        raise Failed.of([failure(error)]) from error
