from contextlib import aclosing
from typing import Annotated

from typer import Argument, BadParameter, Option

from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import By, Project, who
from studiobay_worker.cli._connect import connected, settings


async def resolve(
    project: Project,
    entry: Annotated[int, Argument(help="The journal entry whose outcome is unknown.", show_default=False)],
    live: Annotated[str | None, Option(metavar="URL", help="It did go out: where to, or a note.")] = None,
    absent: Annotated[bool, Option("--absent", help="It did not go out.")] = False,
    by: By = None,
) -> bool:
    """Say what became of a publish, or another act that cannot be undone, whose outcome could not be learned."""
    if absent == (live is not None):
        raise BadParameter("give either --live URL or --absent.")
    async with connected(settings()) as studio:
        report = await studio.resolve(project, entry, "absent" if absent else "live", by=who(by), url=live)
        # The run that was waiting to be told may have no other worker than this command's.
        run = studio.run((await studio.log(project, after=entry - 1))[0].run)
        async with aclosing(run.follow()) as updates:
            async for update in updates:
                if update.status.state == "waiting" and entry not in update.status.unresolved:
                    break
    resolved = views.report(report)
    views.status(update.status)
    return resolved
