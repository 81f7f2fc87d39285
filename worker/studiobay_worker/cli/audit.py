from typing import Annotated

from typer import Option

from studiobay.base.spelling import counted
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._command import Project
from studiobay_worker.cli._connect import read


async def show(project: Project) -> None:
    """Tell the story: what was proposed, denied, decided, done and undone."""
    from studiobay.messages.operations import READ_AUDIT

    records = (await read(READ_AUDIT, project=project)).records
    out.result(records)
    # One line each, so that a reason with a line break in it cannot pass for another record.
    out.table(
        (f"{it.seq:>4}", it.at[:19].replace("T", " "), it.run, it.event, " ".join(it.text.split())) for it in records
    )


async def verify(
    project: Project,
    head: Annotated[str | None, Option(metavar="HASH", help="A head from a run's result or a receipt.")] = None,
) -> bool:
    """Name the first record that is changed, missing or out of order. With --head, catch a shortened chain too."""
    from studiobay.messages.operations import VERIFY_AUDIT

    verdict = await read(VERIFY_AUDIT, project=project, head=head)
    out.result(verdict)
    out.problems(verdict.problems)
    if not verdict.problems:
        out.say(f"The chain verifies: {counted(verdict.records, 'record')}, head {verdict.head}", fg="green")
    return not verdict.problems
