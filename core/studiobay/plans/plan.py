"""The plan: what a person, a template or the producer writes."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, StringConstraints, Tag, model_validator

from studiobay.acts.authority import Envelope, Permission
from studiobay.acts.cell import Cell
from studiobay.acts.project import Project
from studiobay.base.model import Input, Json
from studiobay.base.money import Dollars
from studiobay.base.times import Seconds

MOST_STEPS = 1000
MOST_BYTES = 512 * 1024
MOST_COMPILED_BYTES = 1_700_000
"""It travels beside a status, in one of Temporal's payloads of 2 MiB."""
DEEPEST = 8
SCHEMA_KEY = "$schema"


def facts(live_publications: int = 0) -> dict[str, Callable[[Project], float]]:
    declared = {name: measure for kind in Cell.kinds.values() for name, measure in kind.facts().items()}
    return declared | {"publications": lambda _: live_publications}


class Condition(Input):
    """A test of one fact about the project, made just before the step."""

    fact: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=100)]
    """What is measured: `publications`, or a fact that a kind of cell declares."""
    above: Seconds | None = None
    """It must be more than this."""
    below: Seconds | None = None
    """It must be less than this."""
    equals: bool | float | None = None
    """It must be exactly this."""

    @model_validator(mode="after")
    def _tests_something(self) -> "Condition":
        if self.above is None and self.below is None and self.equals is None:
            raise ValueError("Give `above`, `below` or `equals`")
        return self

    def measure(self, project: Project, live_publications: int) -> float:
        return facts(live_publications)[self.fact](project)

    def holds(self, value: float) -> bool:
        return (
            (self.above is None or value > self.above)
            and (self.below is None or value < self.below)
            and (self.equals is None or value == self.equals)
        )

    def __str__(self) -> str:
        tests = self.model_dump(mode="json", exclude={"fact"}, exclude_none=True)
        return f"{self.fact} " + " and ".join(f"{test} {value:g}" for test, value in tests.items())


class _Step(Input):
    when: Condition | None = None
    """Skip the step unless this holds."""
    budget_usd: Dollars | None = None
    """The most that this step may spend."""


class ToolStep(_Step):
    kind: Literal["tool"] = "tool"
    tool: Annotated[str, Field(max_length=100)]
    """The name of a tool."""
    args: Json | None = None
    """The tool's arguments, by name."""
    reversible: bool | None = None
    """A claim, checked against the toolbox."""
    gate: Literal["human_review"] | None = None
    """Wait for a yes before the step."""
    retries: Annotated[int, Field(ge=0, le=20)] | None = None
    """How often to try again after a passing failure."""
    timeout_s: Annotated[int, Field(ge=1, le=7 * 86400)] | None = None
    """The longest that one attempt may take."""

    @property
    def tool_name(self) -> str:
        """As the toolbox spells it."""
        return self.tool.strip().lower()


class _Delegating(_Step):
    envelope: Envelope | None = None
    """The only tools allowed inside. It can narrow the envelope around it, never widen it."""


class Group(_Delegating):
    kind: Literal["plan", "parallel"]
    steps: list["Step"]
    """Run in order (`plan`), or side by side (`parallel`)."""


class LoopStep(_Delegating):
    """A worker agent edits, a reviewer agent judges, and they go round until the cut is accepted."""

    kind: Literal["agent_loop"]
    executor: Literal["edit_review_loop"] = "edit_review_loop"
    request: Annotated[str, Field(max_length=10_000)] | None = None
    """What to make. By default, the plan's request."""
    max_iterations: Annotated[int, Field(ge=1, le=50)] = 5
    """The most passes of editing and review. The count starts again when a person sends the cut back."""
    max_requests: Annotated[int, Field(ge=1, le=1000)] = 100
    """Model requests in all: the worker's, the reviewer's and their subagents'."""
    max_seconds: Seconds | None = None
    """The longest that the cut may be. The host measures it, and no verdict overrides that."""
    min_seconds: Seconds | None = None
    """The shortest that the cut may be, likewise."""
    gate: Literal["human_review"] | None = None
    """Wait for a person after the loop, who may send the cut back."""
    may: Annotated[tuple[Permission, ...], Field(max_length=10, exclude_if=lambda may: not may)] = ()
    """Of `agents_may` in the settings, what its agents need. By default nothing: the plan's own steps do all that."""

    @model_validator(mode="after")
    def _can_be_met(self) -> "LoopStep":
        if self.max_seconds is not None and (not self.max_seconds or self.max_seconds < (self.min_seconds or 0)):
            raise ValueError("No cut can meet this `max_seconds`: it must be above 0, and no less than `min_seconds`")
        return self


class ComposeStep(_Delegating):
    """The producer writes a sub-plan when the step is reached."""

    kind: Literal["compose"]
    request: Annotated[str, Field(min_length=1, max_length=10_000)]
    """What the sub-plan should do."""


STEP_MODELS: dict[str, type[ToolStep | Group | LoopStep | ComposeStep]] = {
    "tool": ToolStep,
    "plan": Group,
    "parallel": Group,
    "agent_loop": LoopStep,
    "compose": ComposeStep,
}


def field_of(data: Any, name: str, default: Any = None) -> Any:
    """A field of data that is not validated yet, in whatever letter case it was typed."""
    if not isinstance(data, dict):
        return getattr(data, name, default)
    return next((value for key, value in data.items() if str(key).strip().lower() == name), default)


def kind_of_step(step: Any) -> str:
    return str(field_of(step, "kind", "tool")).strip().lower()


def _model_tag(step: Any) -> str | None:
    model = STEP_MODELS.get(kind_of_step(step))
    return model.__name__ if model else None


Step = Annotated[
    Annotated[ToolStep, Tag("ToolStep")]
    | Annotated[Group, Tag("Group")]
    | Annotated[LoopStep, Tag("LoopStep")]
    | Annotated[ComposeStep, Tag("ComposeStep")],
    Discriminator(_model_tag),
]


class Plan(Input):
    version: Annotated[int, Field(ge=1, le=1)] = 1
    """The plan format. This release reads version 1."""
    request: Annotated[str, Field(max_length=10_000)] | None = None
    """What the plan is for, in words."""
    envelope: Envelope | None = None
    """The only tools that the plan and its agents may use."""
    steps: list[Step]
    """A list of steps, such as `{"tool": "ingest", "args": {"src": "a.mp4"}}`."""

    @model_validator(mode="before")
    @classmethod
    def _without_the_editors_key(cls, data: Any) -> Any:
        return {key: it for key, it in data.items() if key != SCHEMA_KEY} if isinstance(data, dict) else data
