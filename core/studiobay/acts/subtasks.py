"""Work that a call can have done beforehand, side by side and on any worker. It only fills a cache."""

from studiobay.acts.calls import RunId
from studiobay.base.model import Json, Model

MOST_SUBTASKS = 100
MOST_SUBTASK_BYTES = 2048
"""For each, with the call's arguments, and for its result. All of them are in a runtime's history."""


class SplitCall(RunId):
    """All that it takes to work on a call that the guards have allowed."""

    revision: int
    tool: str
    version: int
    args: Json
    time_limit_s: float


class Subtask(Model):
    call: SplitCall
    work: Json
    """As the tool named it."""
    number: int
    of: int


class Subtasks(Model):
    call: SplitCall
    work: tuple[Json, ...]

    def each(self) -> list[Subtask]:
        return [Subtask(call=self.call, work=work, number=n, of=len(self.work)) for n, work in enumerate(self.work, 1)]


class SubtasksFirst(Exception):
    """Nothing was written. Run these, and then make the call again."""

    def __init__(self, subtasks: Subtasks) -> None:
        self.subtasks = subtasks
