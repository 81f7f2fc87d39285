"""The compiled plan: all that a workflow needs, so that it never asks the toolbox. It is kept in history."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field, field_validator

from studiobay.acts.authority import Authority, Budget
from studiobay.acts.calls import CallStep
from studiobay.acts.footprint import Footprint
from studiobay.acts.reports import Report
from studiobay.acts.tool import Effect
from studiobay.base.model import Model
from studiobay.base.money import Micros
from studiobay.base.ordering import Position
from studiobay.plans.plan import ComposeStep, Condition, LoopStep


class _Compiled(Model):
    id: str
    place: Position = ()
    summary: str
    footprint: Footprint = Footprint()
    cost: Micros | None = 0
    """The worst case. None where nothing bounds it."""
    seconds: float = 0
    """A rough estimate."""
    budget: Micros | None = None
    envelope: tuple[str, ...] | None = None
    when: Condition | None = None
    gate: str | None = None
    """Why it waits for a person, if it does."""
    done_by: str | None = None
    """The earlier run of the same request whose work on this step still stands, so that it is not done twice."""

    def authority(self, around: Authority) -> Authority:
        if self.budget is None and self.envelope is None:
            return around
        budget = None if self.budget is None else Budget(scope=self.id, limit=self.budget)
        return around.narrowed(envelope=self.envelope, budget=budget)


class CompiledTool(_Compiled, CallStep):
    kind: Literal["tool"] = "tool"
    effect: Effect
    inverse: str
    heavy: bool
    timeout_s: int | float
    frees_project: bool = False
    """The run lets go of its project first, since nothing after this step needs it before a gate."""


class CompiledGroup(_Compiled):
    kind: Literal["plan", "parallel"]
    steps: list["CompiledStep"]


class CompiledLoop(_Compiled):
    kind: Literal["agent_loop"] = "agent_loop"
    loop: LoopStep


class CompiledCompose(_Compiled):
    kind: Literal["compose"] = "compose"
    compose: ComposeStep


CompiledStep = Annotated[CompiledTool | CompiledGroup | CompiledLoop | CompiledCompose, Field(discriminator="kind")]


class CompiledPlan(Model):
    version: int = 1
    request: str | None = None
    template: str | None = None
    commission: str | None = None
    """For a plan that the producer wrote, the digest of what it was asked."""
    authority: Authority = Authority()
    steps: list[CompiledStep]
    cost: Micros | None = 0
    seconds: float = 0
    gate: str | None = None
    """Why the whole plan waits for a person before any effect, if it does."""

    @field_validator("steps")
    @classmethod
    def _with_places(cls, steps: list[CompiledStep]) -> list[CompiledStep]:
        return _placed(steps, ())


def _placed(steps: list[CompiledStep], around: Position) -> list[CompiledStep]:
    """Plans in the histories of the first format have no places."""
    if all(step.place for step in steps):
        return steps
    placed = [step.model_copy(update={"place": (*around, index)}) for index, step in enumerate(steps)]
    for group in placed:
        if isinstance(group, CompiledGroup):
            group.steps[:] = _placed(group.steps, group.place)
    return placed


def walk(steps: Sequence[CompiledStep]) -> Iterator[CompiledStep]:
    """Every step in plan order, each group before its members."""
    for step in steps:
        yield step
        if isinstance(step, CompiledGroup):
            yield from walk(step.steps)


def leaves(steps: Sequence[CompiledStep]) -> list[CompiledStep]:
    return [step for step in walk(steps) if not isinstance(step, CompiledGroup)]


class WalkbackPlan(Model):
    step: CompiledTool | None
    report: Report
