"""Named points around each commit and effect. Tests load a plugin that kills or freezes the worker at one."""

from collections.abc import Callable
from typing import Literal

FaultPoint = Literal[
    "before_inverse", "after_inverse", "after_effect", "after_commit",
    "before_undo", "after_undoing", "after_undo_effect", "after_undone",
]  # fmt: skip

hooks: list[Callable[[FaultPoint, str], None]] = []
"""Each is called with the point and the tool's name."""


def reach(point: FaultPoint, tool: str) -> None:
    for hook in hooks:
        hook(point, tool)
