"""One piece of work, at its usual size and at ten times that."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    name: str
    usual: int
    measure: Callable[[int, Path], Awaitable[float]]
    """Given a size and an empty folder."""
    unit: str = "s"
    most: float = 12
    """The target, for the ratio of the two."""
