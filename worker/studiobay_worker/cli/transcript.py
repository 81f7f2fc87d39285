import shlex
from typing import Annotated

from typer import Option

from studiobay.base.model import Json
from studiobay.base.times import clock
from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import Project, who
from studiobay_worker.cli._connect import connected, settings
from studiobay_worker.cli.call import called


async def transcript(
    project: Project,
    asset: Annotated[str | None, Option(metavar="NAME", help="One recording, uncut and in its own times.")] = None,
) -> bool:
    """Print what is said in a project's cut, a sentence to a line."""
    passages: list[Json] = []
    async with connected(settings()) as studio, studio.session(project, actor=who(None)) as calls:
        await studio.show(project)  # A call would make a project of a misspelt name.
        start = 0
        while (reply := await called(calls, "read_transcript", {"asset": asset, "start": start})).state == "done":
            passages += [it for it in reply.result["passages"] if it not in passages[-50:]]
            if (following := reply.result["next"]) is None or following <= start:
                break
            start = following
    if reply.state != "done":
        return views.call_reply(reply)
    out.result(reply.model_copy(update={"result": reply.result | {"passages": passages}}))
    out.table((clock(it["start"]), it["text"]) for it in passages)
    if missing := reply.result.get("not_transcribed"):
        command = shlex.join(["studiobay", "call", project, "transcribe"])
        out.aside(f"There is no transcript of {', '.join(missing)}. `{command}` makes one.")
    elif not passages:
        out.aside("Nothing is said in it.")
    return True
