"""Working one call at a time."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import PydanticSerializationError

from studiobay.acts.authority import Authority, Budget, Envelope
from studiobay.acts.calls import Failed, Outcome, RepeatCounter, RunId, Stop
from studiobay.acts.decision import Gate, Line
from studiobay.acts.requests import Count, ProjectRequest
from studiobay.base.model import Input, Json, Model, canonical, digest
from studiobay.base.money import Dollars, to_micros
from studiobay.base.problems import Problem, Refusal

MOST_ARGUMENT_BYTES = 256 * 1024


class SessionRequest(ProjectRequest):
    actor: Annotated[Line, Field(max_length=200)] = "session"
    """Who makes the calls, for the log and the audit."""
    agent: bool = False
    """True if that is a model. Then the rules for agents hold: on repeats, and on spending with no budget."""
    budget_usd: Dollars | None = None
    """The most that all of its calls may spend."""
    budget_group: Annotated[Line, Field(max_length=200)] | None = None
    """What every session whose id starts with this spends counts against its limits too."""
    envelope: Envelope | None = None
    """The only tools that it may call."""
    idle_timeout_s: Annotated[float, Field(gt=0, le=365 * 86400)] = 3600
    """It ends after this long with no call."""

    @property
    def terms(self) -> str:
        return digest([self.project, self.authority("")])[:16]

    def authority(self, id: str) -> Authority:
        budget = None if self.budget_usd is None else Budget(scope="", limit=to_micros(self.budget_usd))
        envelope = self.envelope and [tool.strip().lower() for tool in self.envelope]
        whole = Authority(actor=self.actor, session=id, is_model=self.agent, budget_group=self.budget_group)
        return whole.narrowed(envelope=envelope, budget=budget)


class CallRequest(Input):
    tool: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=100)]
    """The name of a tool."""
    args: Json | None = None
    """The tool's arguments, by name."""
    key: Line | None = None
    """Makes a repeat safe: within the project, the same key with the same call gives the first reply again."""
    expected_revision: Count | None = None
    """It is refused unless the project is at this revision."""

    @property
    def fingerprint(self) -> str:
        return digest([self.tool, self.args or {}])

    @model_validator(mode="after")
    def _is_not_too_large(self) -> "CallRequest":
        try:
            size = len(canonical(self.args).encode())
        except (PydanticSerializationError, TypeError, UnicodeError, RecursionError):
            raise ValueError("The arguments must be JSON, with valid text") from None
        if size > MOST_ARGUMENT_BYTES:
            raise ValueError(f"The arguments are larger than {MOST_ARGUMENT_BYTES // 1024} KB: make several calls")
        return self


class CallReply(Model):
    state: Literal["done", "waiting", "refused", "failed"]
    """`refused` changed nothing. After `failed`, the problems say whether anything is left to see to."""
    summary: str = ""
    result: Json = {}  # noqa: RUF012
    """The tool's own."""
    entry: int | None = None
    """Its number in the journal. What changes nothing has none."""
    revision: int | None = None
    """The project's, as the call left it."""
    problems: tuple[Problem, ...] = ()
    run: str | None = None
    """While it is `waiting`: the run to answer."""
    gate: Gate | None = None

    @classmethod
    def of(cls, outcome: Outcome) -> "CallReply":
        if outcome.kind == "unknown":
            hint = f"Look, then say what became of entry {outcome.entry}, with `resolve`."
            return cls(state="failed", entry=outcome.entry, problems=(Problem(message=outcome.summary, hint=hint),))
        told = {name: getattr(outcome, name) for name in ("summary", "result", "entry", "revision", "run", "gate")}
        return cls(state="waiting" if outcome.gate else "done", **told)

    @classmethod
    def of_error(cls, error: Refusal | Stop, revision: int | None = None) -> "CallReply":
        problems = tuple(problem.model_copy(update={"step": None}) for problem in error.problems)
        return cls(state="failed" if isinstance(error, Failed) else "refused", problems=problems, revision=revision)


class SessionRepeats(Model):
    """How often each of a session's calls has been made since the project last changed."""

    model_config = ConfigDict(frozen=False)

    counter: RepeatCounter = Field(default_factory=RepeatCounter)
    revision: int | None = None

    def before(self, request: CallRequest) -> Json:
        return {"repeats": self.counter.before(request.fingerprint), "repeats_at": self.revision}

    def stopped(self, request: CallRequest) -> None:
        """It gave no answer, so asking again is no repeat."""
        self.counter.counts.pop(request.fingerprint, None)

    def after(self, request: CallRequest, reply: CallReply) -> None:
        is_newer = None not in (reply.revision, self.revision) and (reply.revision or 0) > (self.revision or 0)
        if is_newer and not reply.entry:
            self.counter.counts.clear()
        if is_newer or reply.entry:
            self.counter.changed_by(request.fingerprint)
        if is_newer or self.revision is None:
            self.revision = reply.revision


class SessionCall(RunId):
    request: CallRequest
    authority: Authority
    id: str
    """The same on every attempt of this call. It stands in for a missing key."""
    repeats: int = 0
    repeats_at: int | None = None
    """The revision at which they were counted. Once anyone has changed the project, the call is no repeat."""
    may_split: bool = False
    subtask_results: tuple[Json, ...] = ()
    split_at: int | None = None
    """The revision that its subtasks worked on."""

    @property
    def key(self) -> str:
        return digest(self.request.key or [self.run, self.id])
