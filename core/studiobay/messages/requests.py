"""What callers send: one plain JSON object for each workflow, signal and query."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from studiobay.acts.authority import Authority, Budget
from studiobay.acts.decision import Line, Reason
from studiobay.base.model import Input, Json, Name, digest
from studiobay.base.money import Dollars, to_micros
from studiobay.plans.plan import MOST_STEPS, Envelope
from studiobay.video.templates import DEFAULT_TEMPLATE

TASK_QUEUE = "studiobay"
MEDIA_TASK_QUEUE = "studiobay-media"

DEFAULT_GATE_TIMEOUT_S = 14 * 86400
DEFAULT_GRACE_HOURS = 24

MOST_ACTS = 5000
"""In one undo or redo, which keeps it inside Temporal's history limit."""

Number = Annotated[int, Field(ge=1, le=2**31 - 1)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Point = Annotated[str, Field(min_length=1, max_length=1100, pattern=r"^[^\x00]*$")]
"""A snapshot's name, a revision, or a date and time in ISO 8601."""

Keeping = Literal["compensate", "keep"]


class Rerun(Input):
    run: Line
    """The run to go back into."""
    step: Line
    """The first step to run again, such as `s3_render`."""


class ProjectRequest(Input):
    project: Name
    """The project's name. Its first run makes it."""

    @property
    def digest(self) -> str:
        """Without defaults, so that a field added in a later release does not make a stored run another one."""
        return digest(self.model_dump(mode="json", exclude_defaults=True))


class PlanRequest(ProjectRequest):
    plan: Any = None
    """A plan: an object with `steps`."""
    sources: Annotated[tuple[Annotated[str, Field(max_length=4096)], ...], Field(max_length=MOST_STEPS)] = ()
    """Recordings: paths under the media roots, or references to uploaded files."""
    request: Annotated[str, Field(max_length=10_000)] | None = None
    """What to make, in words, for the producer."""
    template: Name | None = None
    """For `sources`: `lesson` (the default), `podcast`, `short`, or one of the workers' own."""
    parameters: Json = {}  # noqa: RUF012
    """For the template; for the producer, facts that it may not change, such as `channel`."""
    budget_usd: Dollars | None = None
    """The most that the run may spend."""
    envelope: Envelope | None = None
    """The only tools that the run may use."""
    approve_plan: bool = False
    """Wait for a yes to the compiled plan before any effect."""
    rerun: Rerun | None = None
    """Make `project` a fork of another run's, as it was before a step, and go on from there."""
    new_project: bool = False
    """Never use a project that exists: if `project` is taken, the run makes `project-2`, and so on."""
    existing: Literal["replace", "append"] | None = None
    """What becomes of the episode that the project already has. Without it, other `sources` are refused."""

    @model_validator(mode="after")
    def _has_one_plan(self) -> "PlanRequest":
        if self.plan is not None and (self.sources or self.template):
            raise ValueError("Give either `plan`, or `sources` with a `request` or a `template`")
        if self.plan is None and not (self.sources or self.request or self.template or self.rerun):
            raise ValueError("There is nothing to do: give `plan`, or `sources` with a `request` or a `template`")
        if self.existing and self.rerun:
            raise ValueError("A `rerun` makes a fork, which has no `existing` episode to replace or append to")
        if self.existing == "replace" and self.plan is None and not self.sources:
            raise ValueError("Replacing an episode needs the recordings to make the new one from")
        return self

    @property
    def given(self) -> Any:
        """What the limit on a plan's size applies to."""
        return [self.sources, self.parameters] if self.plan is None else self.plan

    @property
    def authority(self) -> Authority:
        budget = None if self.budget_usd is None else Budget(scope="", limit=to_micros(self.budget_usd))
        return Authority().narrowed(envelope=self.envelope, budget=budget)

    @property
    def template_name(self) -> str | None:
        """None if the plan comes from elsewhere."""
        if self.plan is not None or self.rerun or self.needs_producer:
            return None
        return (self.template or DEFAULT_TEMPLATE).strip().lower()

    @property
    def commission(self) -> str:
        """The same for two requests that ask the producer for the same thing."""
        return digest([self.request, self.sources, self.parameters])

    @property
    def needs_producer(self) -> bool:
        return bool(self.request) and self.plan is None and self.template is None and self.rerun is None


class ProductionRequest(PlanRequest):
    gate_timeout_s: Annotated[float, Field(gt=0, le=25 * 365 * 86400)] = DEFAULT_GATE_TIMEOUT_S
    """How long each gate waits before the run ends as `expired`."""
    on_reject: Keeping = "compensate"
    """Whether a no, or a cancel, undoes the run's work."""
    on_failure: Keeping = "compensate"
    """Whether a failure does."""
    plan_only: bool = False
    """End once the plan is written and checked, and run none of it. The producer's plan is the status's `plan`."""


class HaltSignal(Input):
    by: Line
    """Who asks, for the record."""
    reason: Reason | None = None
    """Why, for the record."""

    def __str__(self) -> str:
        return f"Halted by {self.by}" + (f": {self.reason}" if self.reason else ".")


class ProgressQuery(Input):
    after: Annotated[int, Field(ge=0)] = 0
    """How many events the caller has seen."""


class RedoRequest(ProjectRequest):
    steps: Annotated[int, Field(ge=1, le=MOST_ACTS)] | None = None
    """How many acts, starting from the latest. With no choice made, one."""
    entry: Number | None = None
    """One entry of the journal."""
    run: Line | None = None
    """All the acts of a run."""
    dry_run: bool = False
    """Only say what would change."""
    as_of: Count | None = None
    """From a dry run's report. If anything has been done, undone or redone since, it is refused."""

    @model_validator(mode="after")
    def _has_one_choice(self) -> "RedoRequest":
        if sum(choice is not None for choice in (self.steps, self.entry, self.run)) > 1:
            raise ValueError("Give only one of `steps`, `entry` and `run`")
        return self


class CompensationRequest(RedoRequest):
    skip: Number | None = None
    """An entry whose inverse failed or is in conflict: leave its outside effect as it is."""
    reason: Reason | None = None
    """Why it is skipped, for the record."""
    by: Line | None = None
    """Who asks, for the record."""

    @model_validator(mode="after")
    def _explains_a_skip(self) -> "CompensationRequest":
        if self.skip is not None and not (self.reason or "").strip():
            raise ValueError("`skip` needs a `reason`, for the record")
        return self


class SnapshotRequest(ProjectRequest):
    name: Name
    """What to call it."""


class WalkbackRequest(ProjectRequest):
    to: Point
    """The point: a snapshot's name, a revision, or a date and time in ISO 8601."""
    yes: bool = False
    """Go ahead even past a publication, which stays live."""
    dry_run: bool = False
    """Only say what would change."""
    as_of: Count | None = None
    """From a dry run's report. If anything has been done, undone or redone since, it is refused."""


class ForkRequest(ProjectRequest):
    new: Name
    """The new project's name."""
    at: Point | None = None
    """The point: a snapshot's name, a revision, or a date and time in ISO 8601. By default, now."""
    dry_run: bool = False
    """Only say what would change."""


class HaltRequest(HaltSignal):
    project: Name | None = None
    """With none, everything."""
    lift: bool = False
    """Let work start again."""


class ResolveRequest(ProjectRequest):
    """Says what became of an irreversible act whose outcome is unknown."""

    entry: Number
    """The act's number in the journal."""
    outcome: Literal["live", "absent"]
    """Whether it happened."""
    url: Line | None = None
    """Where it is, if it is live."""
    by: Line
    """Who asks, for the record."""


class CollectRequest(Input):
    dry_run: bool = True
    """Only say what would be freed."""
    grace_hours: Annotated[float, Field(ge=0, le=24 * 3660)] = DEFAULT_GRACE_HOURS
    """Newer media is spared: a file may be an upload that no run has been given yet."""


class Paged(Input):
    after: Annotated[int, Field(ge=0, le=2**31 - 1)] = 0
    """The `next` of the page before."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 500
    """The most items in each of a page's lists."""


class ProjectPage(ProjectRequest, Paged):
    pass


class ShowRequest(ProjectPage):
    at: Point | None = None
    """The point: a snapshot's name, a revision, or a date and time in ISO 8601. By default, now."""


class DiffRequest(ShowRequest):
    """From `project` at `at`, to `other` at `other_at`. Each defaults to the project as it is now."""

    other: Name | None = None
    """The project to compare with."""
    other_at: Point | None = None
    """The point in that project."""


class VerifyRequest(ProjectRequest):
    head: Line | None = None
    """A head from a run's result or a receipt, which the chain must still pass through."""


class RunRequest(Input):
    run: Line
    """The run's id."""


class RunsRequest(Paged):
    project: Name | None = None
    """Only this project's."""
    waiting: bool = False
    """Only runs that need a person, oldest first. Otherwise, newest first."""
