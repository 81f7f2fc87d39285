"""What workflows and activities say to each other. None of it is public, but all of it is in stored histories."""

from datetime import datetime
from typing import Literal

from studiobay.acts.authority import Authority
from studiobay.acts.decision import Decision, Gate, GateKind, IgnoredDecision
from studiobay.acts.publication import Publication
from studiobay.base.model import Json, Model, digest
from studiobay.base.problems import Problem
from studiobay.messages.port import Port
from studiobay.messages.replies import Report
from studiobay.messages.requests import CompensationRequest, PlanRequest, Rerun, WalkbackRequest
from studiobay.messages.status import Ending, RenderStatus
from studiobay.plans.compiled import CompiledPlan, CompiledTool
from studiobay.plans.plan import Condition

KEEP_WORK = "keep_work"
"""The signal that has a run keep its work if it is cancelled."""

RECHECK = "recheck"
"""The signal that tells a waiting run to look at the store again. It carries nothing and decides nothing."""


class Stop(Exception):
    """The run ends here."""

    def __init__(self, state: Ending, *problems: Problem, questions: tuple[str, ...] = ()) -> None:
        super().__init__(" ".join(map(str, problems)) or state)
        self.state = state
        self.problems = problems
        self.questions = questions


def superseded(project: str, by: str | None = None) -> Stop:
    what = f"{by} changed {project}" if by else f"{project} changed"
    message = f"{what} while this run was waiting, so what it waited for no longer holds."
    hint = "Unless another run is asking already, a plan of `render` and `publish` asks about the project as it is now."
    return Stop("superseded", Problem(message=message, hint=hint))


class Fenced(Exception):
    """The caller's epoch is not the project's. Nothing was written."""


class Nothing(Model):
    pass


class RunId(Model):
    run: str
    project: str


class Lease(RunId):
    epoch: int
    since: int
    """The project's revision when the run first held it."""


class Opening(RunId):
    workflow: str
    input_digest: str
    rerun: Rerun | None = None
    new_project: bool = False


class Opened(Model):
    result: Json | None = None
    """If the run has ended already."""
    ended_here: bool = False
    """It was refused as it was opened, which the webhook has yet to say."""
    project: str | None = None
    """The name that it got, for a new one."""
    live: tuple[Publication, ...] = ()
    searchable: bool = False
    notifies: bool = False


class LeaseRequest(RunId):
    behind: str | None = None
    """The holder that the caller knows of. It waits until there is another, or for a minute."""
    inherit_from: str | None = None


class LeaseAnswer(Model):
    lease: Lease | None = None
    behind: str | None = None


class Planning(Model):
    run: str
    request: PlanRequest
    authority: Authority | None = None
    prefix: str = ""
    """For a sub-plan: its step's id, and a point."""
    commission: str | None = None
    """For a plan that the producer wrote for recordings that were given, and that must use them all."""


class Recalled(Model):
    plan: Json | None = None
    """What the producer wrote when it was last asked the very same, if that run's work still stands."""


class Call(Model):
    lease: Lease
    step: CompiledTool
    authority: Authority
    repeats: int = 0
    gate_timeout_s: float = 0

    @property
    def key(self) -> str:
        """Made of nothing that a retry or a reset changes."""
        return digest([self.lease.run, self.step.id, self.step.tool, self.step.args])


class RunFacts(Model):
    render: RenderStatus | None
    publications: tuple[Publication, ...]
    spent_usd: float
    spent_is_estimate: bool
    audit_head: str
    live: tuple[Publication, ...] | None = None
    """Left out where the step cannot have changed it, to keep history small."""


class Outcome(Model):
    kind: Literal["done", "paused", "cleared", "postponed", "unknown"]
    summary: str = ""
    entry: int | None = None
    result: Json = {}  # noqa: RUF012
    changed: bool = False
    gate: Gate | None = None
    until: datetime | None = None
    facts: RunFacts | None = None


class GateOpening(Model):
    """A gate that stands before no tool: the plan's, or a loop's."""

    lease: Lease
    id: str
    kind: GateKind
    summary: str
    reason: str
    subject: Json
    timeout_s: float


class GateQuestion(RunId):
    gate: str
    decision: Decision | None = None
    expire: bool = False


GateState = Literal["open", "decided", "expired", "superseded", "withdrawn"]
"""A gate is withdrawn when another of its run gets a no."""


class GateAnswer(Model):
    state: GateState
    gate: Gate | None = None
    """As it now stands, while it is open."""
    facts: RunFacts | None = None
    decision: Decision | None = None
    ignored: str | None = None
    """Why the decision that was sent did not count."""


class Ignoring(RunId):
    serial: int
    ignored: IgnoredDecision


class ConditionQuestion(RunId):
    step: str
    condition: Condition


class ConditionAnswer(Model):
    holds: bool


class Closing(RunId):
    result: Json


class Closed(Model):
    result: Json


Direction = Literal["undo", "redo"]


class Choosing(Model):
    direction: Direction
    request: CompensationRequest
    by_itself: bool = False
    """A run that is ending asks for its own acts."""


class Move(Model):
    entry: int
    summary: str
    heavy: bool


class Chosen(Model):
    moves: tuple[Move, ...]
    report: Report
    """As it will stand once all the moves are made."""


class Reversing(Model):
    lease: Lease
    entry: int
    skip: str | None = None
    """Who gave up on the inverse, and why."""


class WalkbackPlan(Model):
    step: CompiledTool | None
    report: Report


class Notice(Model):
    id: str
    """The same for every delivery of it."""
    event: Literal["gate_opened", "gate_expiring", "run_ended"]
    status: Json


OPEN_RUN = Port("OpenRun", Opening, Opened, "Hold this id to this run")
ACQUIRE_LEASE = Port("AcquireLease", LeaseRequest, LeaseAnswer, "Become the project's one writer")
RELEASE_LEASE = Port("ReleaseLease", Lease, Nothing, "Let others write while this run waits")
RECALL_PLAN = Port("RecallPlan", Planning, Recalled, "See whether the project has been asked for this before")
COMPILE_PLAN = Port("CompilePlan", Planning, CompiledPlan, "Check, price and compile the plan")
TEST_CONDITION = Port("TestCondition", ConditionQuestion, ConditionAnswer, "Test a step's condition")
ASK_TO_ACT = Port("AskToAct", Call, Outcome, "Open the gate before a step")
OPEN_GATE = Port("OpenGate", GateOpening, Outcome, "Open a gate")
SETTLE_GATE = Port("SettleGate", GateQuestion, GateAnswer, "See where the gate stands")
RECORD_IGNORED = Port("RecordIgnored", Ignoring, Nothing, "Record a decision that did not count")
CLOSE_RUN = Port("CloseRun", Closing, Closed, "Store how the run ended")
CHOOSE_ACTS = Port("ChooseActs", Choosing, Chosen, "Choose the acts, and look for conflicts")
UNDO_ACT = Port("Undo", Reversing, Nothing, "Undo an act")
REDO_ACT = Port("Redo", Reversing, Nothing, "Redo an act")
PLAN_WALKBACK = Port("PlanWalkback", WalkbackRequest, WalkbackPlan, "Find the point, and what stays live")
SEND_WEBHOOK = Port("SendWebhook", Notice, Nothing, "Send the webhook")
