import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Option

from studiobay.base.spelling import counted, one_line
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._command import RunId
from studiobay_worker.cli._connect import read

if TYPE_CHECKING:
    from studiobay.messages.conversation import AgentRequest, MessagePart

_LABELS = {"prompt": "told", "text": "said", "thinking": "thought", "call": "called", "other": "also"}
_MARGIN = 16
_FOLDED = ("prompt", "result", "thinking")
_LONGEST_LINE = 400
_FOLDED_LINE = 240
_MOST_LINES = 12


async def conversation(
    run: RunId,
    role: Annotated[
        str | None, Option("--role", metavar="ROLE", help="Only this agent, such as producer, worker or reviewer.")
    ] = None,
    in_full: Annotated[bool, Option("--all", "-a", help="Fold no facts, results or thinking.")] = False,
) -> None:
    """Show what a run's agents were told, what they answered, and what it cost."""
    from studiobay.messages.operations import CONVERSATION

    found = await read(CONVERSATION, run=run, role=role)
    out.result(found)
    printer = _Printer(in_full)
    for request in found.requests:
        printer.request(request)
    if found.note:
        out.say(found.note)
    if found.totals.roles or found.totals.failed_attempts:
        out.say("\nTotals", bold=True)
        out.table(found.totals.rows(), "  ")
    if printer.has_folded:
        out.say("\nLong text is folded. --all shows it.", dim=True)


class _Printer:
    """All that a model or a tool wrote is right of the margin, so none of it can pass for a heading."""

    def __init__(self, in_full: bool) -> None:
        self.has_folded = False
        self._in_full = in_full
        self._heading: tuple[int, str] | None = None
        self._instructions: dict[str, int] = {}
        self._width = max(20, shutil.get_terminal_size().columns - _MARGIN) if sys.stdout.isatty() else None

    def request(self, it: "AgentRequest") -> None:
        if it.conversation and (it.conversation, it.model) != self._heading:
            self._heading = it.conversation, it.model
            heading = f"Conversation {it.conversation}{', continued' * it.continues}: {it.role}, on {it.model}"
            out.say(f"\n{heading} ({it.id.rpartition('.')[0]})", bold=True)
        cost = f"{it.usage.tokens}, {it.usage.cost}" if it.usage else f"the {it.role} was asked in vain"
        out.say(f"\n  Request {it.number}, {it.at.astimezone():%H:%M:%S}: {cost}", fg="cyan" if it.usage else "red")
        if it.is_shortened:
            self._row("shortened", "Older results or turns were left out of what was sent.", dim=True)
        for part in it.told:
            self._part(part, it.number, dim=True)
        for part in it.answered:
            self._part(part, it.number, dim=part.kind == "thinking")
        if it.problem:
            self._row("not used" if it.answered else "problem", it.problem, fg="red")

    def _part(self, part: "MessagePart", number: int, *, dim: bool) -> None:
        text = part.text if self._in_full or part.kind not in _FOLDED else self._folded(part.text)
        if part.kind == "instructions" and (first := self._instructions.setdefault(text, number)) != number:
            text = f"(as in request {first})"
        if part.left_out:
            text += f"… ({counted(part.left_out, 'more character')}, too many for a page)"
        label = "failed" if part.failed else _LABELS.get(part.kind, part.kind)
        self._row(
            label, f"{one_line(part.tool)} {text}" if part.tool else text, dim=dim, fg=(part.failed and "red") or None
        )
        for picture in part.pictures:
            self._row("picture", picture.filename, dim=True)

    def _folded(self, text: str) -> str:
        lines = text.split("\n")
        shown = [
            line
            if len(line) <= _LONGEST_LINE
            else f"{line[:_FOLDED_LINE]}… ({counted(len(line) - _FOLDED_LINE, 'more character')})"
            for line in lines[:_MOST_LINES]
        ]
        if len(lines) > _MOST_LINES:
            shown.append(f"… ({counted(len(lines) - _MOST_LINES, 'more line')})")
        self.has_folded |= shown != lines
        return "\n".join(shown)

    def _row(self, label: str, text: str, **style: object) -> None:
        for line in text.split("\n"):
            for piece in (self._width and textwrap.wrap(line, self._width, replace_whitespace=False)) or [line]:
                out.say(f"  {label:<{_MARGIN - 2}}{piece}".rstrip(" "), **style)
                label = ""
