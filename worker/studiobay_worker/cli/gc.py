import sys
from functools import partial
from typing import Annotated

from typer import Option

from studiobay.base.spelling import counted
from studiobay.messages.replies import Collection
from studiobay.messages.requests import DEFAULT_GRACE_HOURS
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import connected, settings
from studiobay_worker.cli._follow import typed_line


async def gc(
    yes: Annotated[bool, Option("--yes", "-y", help="Delete, without asking.")] = False,
    grace: Annotated[
        float, Option(min=0, metavar="HOURS", help="Spare newer files: one may be an upload that no run has yet.")
    ] = DEFAULT_GRACE_HOURS,
    prune_conversations: Annotated[
        float | None,
        Option(min=0, metavar="DAYS", help="Also delete agents' conversations, of runs that ended this long ago."),
    ] = None,
) -> None:
    """Free the media that nothing needs, and trim the cache. It reports first."""
    async with connected(settings()) as studio:
        collect = partial(studio.collect_garbage, grace_hours=grace, prune_conversations_days=prune_conversations)
        found = await collect(dry_run=not yes)
        _tell(found)
        if found.dry_run and (found.media_files or found.cache_files or found.pruned_runs):
            if out.mode.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
                out.say("Nothing was deleted. Add --yes to delete them.")
            elif (await typed_line("Delete them? [y/N] ")).lower() in ("y", "yes"):
                _tell(await collect(dry_run=False))


def _tell(found: Collection) -> None:
    from rich.filesize import decimal

    out.result(found)
    size = found.media_bytes + found.cache_bytes + found.pruned_bytes
    out.say(f"{'Would free' if found.dry_run else 'Freed'} {decimal(size)}", bold=True)
    rows = [
        ("Media", f"{counted(found.media_files, 'file')}, {decimal(found.media_bytes)}"),
        ("Cache", f"{counted(found.cache_files, 'file')}, {decimal(found.cache_bytes)}"),
    ]
    if found.pruned_runs:
        rows.append(("Conversations", f"those of {counted(found.pruned_runs, 'run')}, {decimal(found.pruned_bytes)}"))
    if found.recent_files:
        rows.append(("Spared", f"{counted(found.recent_files, 'file')}, newer than --grace or than a run at work"))
    out.table(rows, "  ")
