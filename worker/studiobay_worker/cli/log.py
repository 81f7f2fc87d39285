from typing import Annotated

from typer import Option

from studiobay_worker.cli import _output as out
from studiobay_worker.cli._command import Project
from studiobay_worker.cli._connect import read


async def log(
    project: Project,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Add what each act changed, and its inverse.")] = False,
) -> None:
    """List a project's acts, oldest first."""
    from studiobay.messages.operations import READ_LOG

    lines = (await read(READ_LOG, project=project)).entries
    out.result(lines)
    run = None
    for line in lines:
        if line.run != run:
            run = line.run
            out.say(f"{run}  {out.when(line.at)}", bold=True)
        remarks = [line.state.value] * (line.state != "applied") + [f"by {line.actor}"] * (line.actor != "plan")
        suffix = f"  ({', '.join(remarks)})" if remarks else ""
        out.say(f"  {line.entry:>3}  {line.summary}{suffix}", dim=line.state in ("undone", "aborted"))
        details = [*line.changes, *(f"inverse: {words}" for words in line.inverse)] if verbose else []
        for detail in (*map(str, line.problems), *details):
            out.say(f"         {detail}", dim=True)
    if not lines:
        out.say(f"{project} has no acts yet.")
