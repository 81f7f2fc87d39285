from typing import Annotated

from typer import Option

from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import connected, settings


async def runs(
    project: Annotated[str | None, Option("--project", "-p", help="Only this project's.")] = None,
    waiting: Annotated[bool, Option("--waiting", help="Only those that need a person, oldest first.")] = False,
) -> None:
    """List runs, newest first."""
    async with connected(settings()) as studio:
        lines = await studio.runs(project, waiting=waiting)
    out.result(lines)
    out.table(
        (line.run, line.project, line.state, out.when(line.started_at), "; ".join(gate.summary for gate in line.gates))
        for line in lines
    )
    if not lines:
        out.say("No run is waiting." if waiting else "There are no runs.")
