from typing import Annotated

from typer import Argument

from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import Project
from studiobay_worker.cli._connect import connected, settings


async def snapshot(project: Project, name: Annotated[str, Argument(help="What to call it.")]) -> bool:
    """Name a project's present state, to walk back to or fork from."""
    async with connected(settings()) as studio:
        report = await studio.snapshot(project, name)
    return views.report(report)
