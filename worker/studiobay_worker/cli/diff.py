from typing import Annotated

from typer import Argument, Option

from studiobay.base.problems import Refusal
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._command import POINT, Project
from studiobay_worker.cli._connect import read


async def diff(
    project: Project,
    old: Annotated[str | None, Argument(metavar="[FROM]", help=f"Another project, or {POINT}.")] = None,
    new: Annotated[str | None, Argument(metavar="[TO]", help="A second point. By default, now.")] = None,
    other: Annotated[str | None, Option("--with", metavar="PROJECT", help="The project that TO is a point of.")] = None,
) -> None:
    """Compare two points or two projects, clip by clip, with the act that made each change."""
    from studiobay.messages.operations import DIFF, LIST_PROJECTS, SHOW_PROJECT

    if old and not (new or other) and old in (await read(LIST_PROJECTS)).projects:
        snapshots = (await read(SHOW_PROJECT, project=project)).snapshots
        if any(snapshot.name == old for snapshot in snapshots):
            raise Refusal(f"`{old}` is both a project and a snapshot.", f"Write `--with {old}`, or `snapshot/{old}`.")
        old, other = None, old
    elif not (old or other):
        snapshots = (await read(SHOW_PROJECT, project=project)).snapshots
        old = f"snapshot/{snapshots[-1].name}" if snapshots else None
        out.say(f"Since {snapshots[-1].name if snapshots else 'it was made'}:", bold=True)
    changes = (await read(DIFF, project=project, at=old, other=other, other_at=new)).changes
    out.result(changes)
    out.table((str(change), f"← {change.by}") for change in changes)
    if not changes:
        out.say("There is no difference.")
