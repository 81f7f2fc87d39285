"""What an agent's two halves say to each other: the workflow runs its turns, and an activity asks the model.

A question holds only what is new. The conversation so far stays in the store, so history grows by one answer a
request, however long the conversation is.
"""

from typing import Literal, get_args

from studiobay.acts.authority import Authority
from studiobay.acts.calls import Lease, RunId
from studiobay.base.media import MediaRef
from studiobay.base.model import Input, Json, Model, digest
from studiobay.base.problems import Problem
from studiobay.messages.internal import RunFacts
from studiobay.messages.port import Port
from studiobay.plans.compiled import CompiledTool

Role = Literal["producer", "worker", "reviewer", "track_editor", "system_agent"]

ROLE_NAMES: tuple[Role, ...] = get_args(Role)
LOOP_ROLES: tuple[Role, ...] = ("worker", "reviewer")
SUBAGENTS: tuple[Role, ...] = ("track_editor", "system_agent")
"""Each is also the name of the tool that calls it."""

UNDO_EDIT = "undo_edit"

DRAFT = {"preset": "draft", "audio": "lossless"}
"""The arguments of every render in a loop."""


class Review(Input):
    accepted: bool
    """True if the cut meets the request, and false to send it back to the editor."""
    feedback: str = ""
    """Exactly what to change, with times; or, if it is accepted, a short note for whoever approves it."""


class Commission(Model):
    """What the producer is given, and may not change."""

    sources: tuple[str, ...] = ()
    parameters: Json = {}  # noqa: RUF012
    whole_run: bool = False
    """If not, it writes a sub-plan, which may hold nothing irreversible."""
    starts_over: bool = False
    """The project is cleared before the plan runs, so the producer is shown none of it."""
    is_revision: bool = False
    """A person has sent the run's plan back, so the producer is shown it."""


class ToolReply(Model):
    text: str
    failed: bool = False
    pictures: tuple[MediaRef, ...] = ()
    """Those that the result refers to, in its order."""


class Question(Model):
    lease: Lease
    id: str
    """Its place in the run, inside the step that pays for it."""
    role: Role
    authority: Authority
    commission: Commission = Commission()
    after: str | None = None
    """The key of the question before it. The first has none, and the activity adds the facts of the project."""
    replies: tuple[ToolReply, ...] = ()
    """To the calls of the answer before, in their order."""
    text: str = ""
    image: MediaRef | None = None

    @property
    def key(self) -> str:
        """Not its words: after a reset, a call that reads finds a later project, and the answer must still stand."""
        return digest([self.lease.run, self.id, self.after])


class ToolCall(Model):
    tool: str
    step: CompiledTool | None = None
    """It has no id yet."""
    problems: tuple[Problem, ...] = ()
    """Why there is no step."""
    arguments_digest: str = ""
    """Without a step, this tells one mistake from another."""
    reply: str | None = None
    """It needs no step: it asked for manuals, and these are they."""
    question: str | None = None
    """For the user. Once the guards allow the step, the run ends with it."""


class Answer(Model):
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    authority: Authority = Authority()
    """What the calls are made under: the question's, narrowed to the role."""
    output: Json | None = None
    """The role's typed answer."""
    problems: tuple[Problem, ...] = ()
    """Why there is none, where one was due."""
    paused: str | None = None
    """Nothing was asked: a guard wants a yes first, at a gate with the question's id."""
    denied: Problem | None = None
    """Nothing was asked: a guard forbids it, and the step fails."""
    unusable: Problem | None = None
    """It was cut off, filtered or only thinking, so nothing in it counts."""
    ask_again: str = ""
    """What to tell the model of that, if asking again may help."""
    facts: RunFacts | None = None


class Look(RunId):
    id: str
    """Its place in the run."""


class Cut(Model):
    revision: int
    seconds: float
    media: str | None
    """The hash of a render that shows it."""
    draft: CompiledTool
    measure: CompiledTool
    """The calls that a review needs, since a workflow has no toolbox."""
    past: bool = False
    """The run was reset, and had gone on from this cut."""


ASK_MODEL = Port("AskModel", Question, Answer, "Ask the model")
LOOK_AT_CUT = Port("LookAtCut", Look, Cut, "See where the cut stands")
