from typing import Annotated

from typer import Option

from studiobay_worker.cli._command import By, Project
from studiobay_worker.cli._decider import Key
from studiobay_worker.cli._inputs import RunInputs
from studiobay_worker.cli.run import Yes, start_and_follow


async def retract(
    project: Project,
    entry: Annotated[int | None, Option(min=1, help="The journal entry that published it, if several did.")] = None,
    channel: Annotated[str | None, Option(metavar="NAME", help="The channel that it is on.")] = None,
    remove: Annotated[bool, Option("--remove", help="Delete it for good, rather than make it private.")] = False,
    yes: Yes = False,
    by: By = None,
    key: Key = None,
) -> bool:
    """Make a publication private, or remove it. This is a new act with its own gate, and the record keeps both."""
    from studiobay.messages.operations import SHOW_PROJECT
    from studiobay_worker.cli._connect import read

    await read(SHOW_PROJECT, project=project)  # A run would make a project of a misspelt name.
    args = {"entry": entry, "channel": channel, "how": "remove" if remove else "private"}
    step = {"tool": "retract", "args": {name: value for name, value in args.items() if value is not None}}
    plan = {"request": "retract a publication", "steps": [step]}
    return await start_and_follow(RunInputs([]), {"project": project, "plan": plan}, id=None, yes=yes, by=by, key=key)
