import difflib
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from studiobay.compiled import CompiledPlan, CompiledTool, walk
from studiobay.model import canonical
from studiobay.problems import Refusal
from studiobay.source import SOURCE_ARGUMENT, file_name
from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._session import read
from studiobay_worker.cli.check import checked

RunOrFile = Annotated[str, Argument(metavar="RUN", help="A run's id, or a plan file.", show_default=False)]


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MERMAID = "mermaid"


async def show(run: RunOrFile, format: Annotated[Format, Option(case_sensitive=False)] = Format.TEXT) -> None:
    """Show the compiled plan that a run kept."""
    from studiobay.mermaid import mermaid

    out.mode.json |= format is Format.JSON
    plan = await _plan_of(run)
    out.result(plan)
    if format is Format.MERMAID:
        out.say(mermaid(plan))
    else:
        views.plan(plan, in_detail=True)


async def diff(old: RunOrFile, new: RunOrFile) -> None:
    """Compare two plans, step by step."""
    before, after = [*_lines(await _plan_of(old))], [*_lines(await _plan_of(new))]
    changes = []
    matcher = difflib.SequenceMatcher(None, [text for _, text in before], [text for _, text in after], autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            changes += [{"change": "removed", "step": id, "text": text} for id, text in before[start:end]]
            changes += [{"change": "added", "step": id, "text": text} for id, text in after[new_start:new_end]]
    out.result(changes)
    for change in changes:
        sign, colour = ("+", "green") if change["change"] == "added" else ("-", "red")
        out.say(f"{sign} {change['step']}  {change['text']}", fg=colour)
    if not changes:
        out.say("The plans are the same.")


async def _plan_of(name: str) -> CompiledPlan:
    from studiobay.operations import READ_RUN

    if Path(name).suffix and Path(name).is_file():
        return await checked(Path(name))
    if (plan := (await read(READ_RUN, run=name)).plan) is None:
        raise Refusal(f"{name} has no compiled plan.", f"`studiobay status {name}` says why.")
    return plan


def _lines(plan: CompiledPlan) -> Iterator[tuple[str, str]]:
    """Each step without its place, so that one inserted step is one change."""
    yield "plan", canonical(plan.model_dump(mode="json", include={"request", "authority"}, exclude_defaults=True))
    for step in walk(plan.steps):
        kept = {"when", "gate", "budget", "envelope", "loop", "compose", "version", "retries", "timeout_s"}
        fields = step.model_dump(mode="json", include=kept, exclude_defaults=True)
        what = step.kind
        if isinstance(step, CompiledTool):
            source = step.args.get(SOURCE_ARGUMENT)
            what = f"{step.tool} {canonical(step.args | ({SOURCE_ARGUMENT: _source(source)} if source else {}))}"
        yield step.id, f"{'  ' * step.id.count('.')}{what} {' '.join(f'{k}={v}' for k, v in fields.items())}"


def _source(src: str) -> str:
    return f"{file_name(src)} ({src.removeprefix('media:')[:8]})" if src.startswith("media:") else src
