from typing import Annotated

from typer import Argument, Option

from studiobay_worker.cli._command import POINT, DryRun, Project
from studiobay_worker.cli._reversing import reversed_once


async def walkback(
    project: Project,
    point: Annotated[str, Argument(help=f"Where to: {POINT}.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Go past a publication, which stays live.")] = False,
    dry_run: DryRun = False,
) -> bool:
    """Restore a project to an earlier point. This too can be undone."""
    return await reversed_once("walkback", project, to=point, yes=yes, dry_run=dry_run)
