"""Faults of the machine or of a server, in words for a user."""

import sys

from studiobay.base.problems import Refusal


def as_refusal(error: Exception) -> Refusal:
    """Anything else is a bug, and is raised again with its traceback."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
        return Refusal(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    if isinstance(error, UnicodeError):
        return Refusal("An argument is not valid text.", "Type it again, in UTF-8.")
    if _is_a(error, "temporalio.exceptions", "TemporalError"):
        return Refusal(f"Temporal says: {error}", "`studiobay doctor` checks the server.")
    if _is_a(error, "studiobay_engine.store.outages", "Outage"):
        return Refusal(str(error), "`studiobay doctor` checks it.")
    if _is_a(error, "sqlalchemy.exc", "DBAPIError"):
        return Refusal(f"The store says: {error.__cause__}", "`studiobay doctor` checks it.")
    raise error


def _is_a(error: Exception, module: str, name: str) -> bool:
    """Without importing a library that the command had no use for."""
    return module in sys.modules and isinstance(error, getattr(sys.modules[module], name))
