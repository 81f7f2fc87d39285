from typing import Annotated

from typer import Option

from studiobay.base.problems import Refusal
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import RunId
from studiobay_worker.cli._connect import connected, settings


async def cancel(run: RunId, keep: Annotated[bool, Option("--keep", help="Keep its work.")] = False) -> None:
    """Stop a run and undo what it did, unless it was started with --keep."""
    async with connected(settings()) as studio:
        handle = studio.run(run)
        await handle.cancel(keep=keep)
        status = await handle.result()
    views.status(status)
    if status.state != "cancelled":
        raise Refusal(f"{run} ended {status.state}, not cancelled.")
