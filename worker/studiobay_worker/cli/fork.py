from typing import Annotated

from typer import Argument, Option

from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import POINT, DryRun, Project
from studiobay_worker.cli._connect import connected, settings


async def fork(
    project: Project,
    new: Annotated[str, Argument(help="The new project's name.")],
    at: Annotated[str | None, Option(metavar="POINT", help=f"From {POINT}. By default, now.")] = None,
    dry_run: DryRun = False,
) -> bool:
    """Start a new project from any point of another. They share their media."""
    async with connected(settings()) as studio:
        report = await studio.fork(project, new, at=at, dry_run=dry_run)
    return views.report(report)
