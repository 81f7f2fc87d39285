"""Reads a plan one step at a time, so that a fault in one step does not hide those in the others."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from studiobay.base.model import Input, canonical
from studiobay.base.ordering import Position
from studiobay.base.problems import Problem, Refusal, parse
from studiobay.base.spelling import did_you_mean
from studiobay.plans.plan import (
    DEEPEST,
    MOST_BYTES,
    MOST_STEPS,
    STEP_MODELS,
    ComposeStep,
    Group,
    LoopStep,
    Plan,
    ToolStep,
    field_of,
    kind_of_step,
)

M = TypeVar("M", bound=Input)


@dataclass(frozen=True)
class Node:
    id: str
    place: Position
    step: ToolStep | Group | LoopStep | ComposeStep | None
    """None if it is malformed."""
    children: list["Node"]


@dataclass
class Outline:
    plan: Plan | None = None
    """Without its steps."""
    nodes: list[Node] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    _count: int = 0

    @classmethod
    def of(cls, data: Any, prefix: str = "", place: Position = ()) -> "Outline":
        """Refuses at once past a limit; other faults are collected in `problems`."""
        check_size(data)
        outline = cls()
        outline.plan = outline._shallow(Plan, data, None)
        outline.nodes = outline._nodes(data, prefix, place)
        return outline

    def _nodes(self, parent: Any, prefix: str, place: Position) -> list[Node]:
        steps = field_of(parent, "steps")
        if not isinstance(steps, list):
            return []
        steps = [step for step in steps if step is not None]
        self._count += len(steps)
        if self._count > MOST_STEPS:
            raise Refusal(f"The plan has more than {MOST_STEPS:,} steps.", "Split it into several runs.")
        if len(place) > DEEPEST:
            raise Refusal(f"The plan nests more than {DEEPEST} deep.", "Flatten it.")
        if not steps:
            self.problems.append(Problem(message="There are no steps.", hint="Add one.", step=prefix[:-1] or None))
        return [self._node(step, f"{prefix}s{index}", (*place, index)) for index, step in enumerate(steps)]

    def _node(self, data: Any, stem: str, place: Position) -> Node:
        kind = kind_of_step(data)
        label = str(field_of(data, "tool", "")).strip().lower() if kind == "tool" else kind
        id = f"{stem}_{label[:60]}" if label.isidentifier() else stem
        if kind not in STEP_MODELS:
            hint = did_you_mean(kind, STEP_MODELS)
            self.problems.append(Problem(message=f"There is no kind of step `{kind}`.", hint=hint, step=id))
            return Node(id, place, None, [])
        model = STEP_MODELS[kind]
        step = self._shallow(model, data, id)
        return Node(id, place, step, self._nodes(data, f"{id}.", place) if model is Group else [])

    def _shallow(self, model: type[M], data: Any, id: str | None) -> M | None:
        if isinstance(steps := field_of(data, "steps"), list):
            data = {key: [] if value is steps else value for key, value in data.items()}
        try:
            return parse(model, data)
        except Refusal as refusal:
            self.problems += [problem.at(id) for problem in refusal.problems]
            return None


def all_nodes(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from all_nodes(node.children)


def leaf_nodes(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from leaf_nodes(node.children) if isinstance(node.step, Group | None) else [node]


def check_size(plan: Any) -> None:
    if len(canonical(plan).encode(errors="replace")) > MOST_BYTES:
        raise Refusal(f"The plan is larger than {MOST_BYTES // 1024} KB.", "Split it into several runs.")
