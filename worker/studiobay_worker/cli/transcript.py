import shlex
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from studiobay.base.model import Json
from studiobay.video.reading import written
from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import Project, who
from studiobay_worker.cli._connect import connected, settings
from studiobay_worker.cli.call import called

_WIDEST = 120


async def transcript(
    project: Project,
    asset: Annotated[str | None, Option(metavar="NAME", help="One recording, whole and in its own times.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Read from this time, such as 12:30.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Read up to this time.")] = None,
    cuts: Annotated[bool, Option(help="Show the words that have been cut, in brackets.")] = True,
) -> bool:
    """Print what is said in a project's cut, a sentence to a line, with times, speakers and what has been cut."""
    args: Json = {"asset": asset, "start": start or 0, "end": end, "cuts": cuts, "paged": False}
    async with connected(settings()) as studio, studio.session(project, actor=who(None)) as calls:
        await studio.show(project)  # A call would make a project of a misspelt name.
        reply = await called(calls, "read_transcript", args)
    if reply.state != "done":
        return views.call_reply(reply)
    out.result(reply)
    _print(passages := reply.result["passages"])
    if missing := reply.result.get("not_transcribed"):
        command = shlex.join(["studiobay", "call", project, "transcribe"])
        out.aside(f"There is no transcript of {', '.join(missing)}. `{command}` makes one.")
    elif not passages:
        out.aside(f"Nothing is said in {'that part of ' if start or end else ''}it.")
    if absent := reply.result.get("not_in_cut"):
        command = shlex.join(["studiobay", "transcript", project, "--asset", absent[0]])
        out.aside(f"No word of {', '.join(absent)} is in the cut." + ("" if asset else f" See `{command}`."))
    return True


def _print(passages: Sequence[Json]) -> None:
    """Wrapped for a terminal only, so that `grep` finds whole sentences."""
    width = min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else None
    lines = written([(it["start"], it.get("speaker"), _marked(it)) for it in passages])
    is_gone = (all(part["cut"] for part in it.get("parts", [{"cut": False}])) for it in passages)
    for time, words in lines:
        if time and width:
            words = textwrap.fill(words, width, initial_indent=time, subsequent_indent=" " * len(time))[len(time) :]
        out.say(time + words, dim=(bool(time) and next(is_gone)) or None)


def _marked(passage: Json) -> str:
    parts = (f"[cut: {it['text']}]" if it["cut"] else it["text"] for it in passage.get("parts", ()))
    return " ".join(parts) or str(passage["text"])
