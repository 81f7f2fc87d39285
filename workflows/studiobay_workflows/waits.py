"""What any workflow says while it waits for its project or its store."""

from typing import Any, cast

from temporalio import workflow

from studiobay.messages.internal import OUTAGE
from studiobay.messages.operations import WAITING
from studiobay.messages.status import Waiting


class Waits:
    """The base of every workflow."""

    turn = Waiting()
    outage = ""

    @workflow.signal(name=OUTAGE)
    async def note_outage(self, *args: Any) -> None:
        self.outage = str(args[0])[:500] if args else ""

    @workflow.query(name=WAITING.name)
    def waiting(self, *_: Any) -> Waiting:
        if self.outage:
            return Waiting(outage=self.outage, note=f"Waiting: {self.outage[0].lower()}{self.outage[1:]}")
        return self.turn


def waits() -> Waits:
    return cast(Waits, workflow.instance())


def behind(run: str | None, project: str) -> Waiting:
    return Waiting(waiting_for=run, note=f"Waiting its turn: {run} is working on {project}.") if run else Waiting()
