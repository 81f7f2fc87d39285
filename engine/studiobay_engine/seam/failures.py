"""A tool's own faults, in words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError

from studiobay.acts.calls import Failed
from studiobay.base.problems import Problem, Refusal

log = logging.getLogger("studiobay_engine")


def failure(error: Exception) -> Problem:
    if isinstance(error, OSError) and error.strerror:
        return Problem(message=f"{error.strerror}.", hint="Mend that on the worker's machine, then try again.")
    return Problem(message=f"{type(error).__name__}: {str(error).rstrip('.')}.", hint="The log has the traceback.")


@contextmanager
def not_retried() -> Iterator[None]:
    """Around a tool's plain methods, which would only raise the same again. They may read the store."""
    try:
        yield
    except (Refusal, SQLAlchemyError):
        raise
    except Exception as error:
        log.exception("tool failed")
        raise Failed.of([failure(error)]) from error
