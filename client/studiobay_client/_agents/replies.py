"""What a model is told. A gate's and a run's fields are picked by name, so nothing that answers a gate gets out."""

from collections.abc import Sequence
from dataclasses import dataclass

from studiobay.acts.decision import Gate
from studiobay.acts.reports import LogLine, Report
from studiobay.acts.sessions import CallReply
from studiobay.base.model import Json
from studiobay.base.problems import Problem
from studiobay.base.spelling import counted
from studiobay.messages.status import Status

_WHILE_WAITING = (
    "Only a person can decide. Tell them that it waits: they find it in the StudioBay inbox, or with "
    "`studiobay runs --waiting`. Any edit meanwhile closes the gate. `status` with `run` tells how it ended."
)
_ENDINGS = {
    "completed": "was approved, and carried out",
    "superseded": "was closed undecided, since the project changed or the same was asked again",
    "expired": "expired undecided",
}


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str


@dataclass(frozen=True)
class AgentReply:
    content: Json
    """A session's reply, less all that could answer a gate."""
    pictures: Sequence[Picture] = ()

    @property
    def is_error(self) -> bool:
        return self.content["state"] in ("refused", "failed")


def content_of(reply: CallReply, otherwise: str) -> Json:
    """`otherwise` is the hint for a refusal that has none."""
    problems = list(reply.problems)
    if problems and not any(problem.hint for problem in problems):
        problems[-1] = Problem(message=problems[-1].message, hint=otherwise)
    content = reply.model_dump(mode="json", include={"state", "summary", "result", "entry", "revision"})
    content["problems"] = _problems(problems)
    return content | ({"run": reply.run, "gate": _gate(reply.gate), "note": _WHILE_WAITING} if reply.gate else {})


def of_report(report: Report) -> CallReply:
    acts = [act.model_dump(mode="json", include={"entry", "summary", "changes"}) for act in report.acts]
    summary = report.summary + (f": {report.acts[0].summary}" if len(acts) == 1 else "")
    return CallReply(
        state="done" if report.state == "completed" else "failed",
        summary=summary,
        result={"acts": acts},
        problems=report.problems,
        revision=report.revision,
    )


def of_log(lines: Sequence[LogLine]) -> CallReply:
    shown = {"entry", "tool", "state", "summary", "actor", "run"}
    entries = [line.model_dump(mode="json", include=shown) for line in reversed(lines)]
    return CallReply(state="done", summary=f"the log has {counted(len(lines), 'act')}", result={"entries": entries})


def of_run(status: Status) -> CallReply:
    result: Json = {"run": status.run, "state": status.state, "problems": _problems(status.problems)}
    result["results"] = list(status.results.values())
    result["publications"] = [
        it.model_dump(mode="json", include={"channel", "url", "state"}) for it in status.publications
    ]
    told = _ENDINGS.get(status.state, f"is {status.state}")
    if status.gates:
        result |= {"gate": _gate(status.gates[0]), "note": _WHILE_WAITING}
    if no := status.rejection:
        result["rejection"] = {"by": no.by, "reason": no.reason}
        told = f"was rejected by {no.by}" + (f": {no.reason}" if no.reason else "")
    return CallReply(state="done", summary=f"{status.run} {told}", result=result)


def _gate(gate: Gate) -> Json:
    return gate.model_dump(mode="json", include={"id", "summary", "reason", "expires_at", "warnings"})


def _problems(problems: Sequence[Problem]) -> list[Json]:
    return [problem.model_dump(include={"message", "hint"}) for problem in problems]
