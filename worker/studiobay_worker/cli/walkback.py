from typing import Annotated

from typer import Argument, Option

from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import POINT, DryRun, Project
from studiobay_worker.cli._connect import connected, settings


async def walkback(
    project: Project,
    point: Annotated[str, Argument(help=f"Where to: {POINT}.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Go past a publication, which stays live.")] = False,
    dry_run: DryRun = False,
) -> bool:
    """Restore a project to an earlier point. This too can be undone."""
    async with connected(settings()) as studio:
        report = await studio.walkback(project, point, yes=yes, dry_run=dry_run)
    return views.report(report)
