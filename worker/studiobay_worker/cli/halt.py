from typing import Annotated

from typer import Argument, BadParameter, Option

from studiobay.base.problems import Refusal
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import By, who
from studiobay_worker.cli._connect import connected, settings


async def halt(
    target: Annotated[str | None, Argument(metavar="[RUN]", help="A run, or a project.", show_default=False)] = None,
    project: Annotated[str | None, Option("--project", "-p", help="Halt this project until it is lifted.")] = None,
    everything: Annotated[bool, Option("--all", help="Halt everything, which is also the default.")] = False,
    lift: Annotated[bool, Option("--lift", help="Let work start again.")] = False,
    reason: Annotated[str | None, Option(help="Why, for the record.")] = None,
    by: By = None,
) -> bool:
    """The kill switch: stop a run, a project or everything, and keep what is done."""
    if "" in (target, project):  # A script's unset variable must not halt everything, nor lift every halt.
        raise BadParameter("the name is empty.")
    if sum(map(bool, (target, project, everything))) > 1:
        raise BadParameter("give only one of RUN, --project and --all.")
    async with connected(settings()) as studio:
        if target is None or target in await studio.projects():
            return views.report(await studio.halt(project or target, by=who(by), reason=reason, lift=lift))
        run = studio.run(target)
        if lift:
            raise Refusal(f"There is no project `{target}`.", "A halted run has ended for good: start a new one.")
        await run.halt(by=who(by), reason=reason)
        status = await run.result()
    views.status(status)
    return status.state == "halted"
