"""How two compiled plans differ, step by step."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from studiobay.base.model import Json, Model, canonical
from studiobay.base.money import dollars
from studiobay.base.source import SOURCE_ARGUMENT, file_name
from studiobay.plans.compiled import CompiledCompose, CompiledLoop, CompiledPlan, CompiledTool, walk


class PlanChange(Model):
    change: Literal["added", "removed"]
    step: str
    text: str


class _Line(NamedTuple):
    step: str
    depth: int
    text: str
    """Without the step's place, so that one inserted step is one change."""
    usual: Mapping[str, Any]
    """What every step of a tool has. It is compared, but shown only where it differs."""

    @property
    def whole(self) -> tuple[int, str, str]:
        return self.depth, self.text, canonical(self.usual)


def plan_changes(old: CompiledPlan, new: CompiledPlan) -> list[PlanChange]:
    before, after = list(_lines(old)), list(_lines(new))
    matcher = SequenceMatcher(None, [it.whole for it in before], [it.whole for it in after], autojunk=False)
    changes: list[PlanChange] = []
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            removed, added = before[start:end], after[new_start:new_end]
            changes += [*_told("removed", removed, added), *_told("added", added, removed)]
    return changes


def _told(change: Literal["added", "removed"], lines: Sequence[_Line], others: Sequence[_Line]) -> Iterator[PlanChange]:
    for line in lines:
        alike = [other.usual for other in others if other.text.split()[0] == line.text.split()[0]]
        differing = {name: it for name, it in line.usual.items() if any(other.get(name) != it for other in alike)}
        yield PlanChange(change=change, step=line.step, text=" ".join([line.text, *_fields(differing)]))


def _lines(plan: CompiledPlan) -> Iterator[_Line]:
    budget = min((it.limit for it in plan.authority.budgets if not it.automatic), default=None)
    for field in _fields({"request": plan.request, **_limits(budget, plan.authority.envelope), "gate": plan.gate}):
        yield _Line("plan", 0, field, {})
    for step in walk(plan.steps):
        name, given, usual = str(step.kind), {}, {}
        if isinstance(step, CompiledTool):
            name, given = step.tool, _arguments(step.args)
            usual = step.model_dump(include={"version", "retries", "timeout_s"})
        elif isinstance(step, CompiledLoop | CompiledCompose):
            written = step.loop if isinstance(step, CompiledLoop) else step.compose
            given = written.model_dump(mode="json", exclude={"kind", "when", "gate", "budget_usd", "envelope"})
        around = {"when": step.when and str(step.when), **_limits(step.budget, step.envelope), "gate": step.gate}
        yield _Line(step.id, len(step.place), " ".join([name, *_fields(given), *_fields(around)]), usual)


def _limits(budget: int | None, envelope: Sequence[str] | None) -> Json:
    return {"budget": None if budget is None else dollars(budget), "envelope": envelope and sorted(envelope)}


def _arguments(args: Json) -> Json:
    source = args.get(SOURCE_ARGUMENT)
    staged = isinstance(source, str) and source.startswith("media:")
    shown = {SOURCE_ARGUMENT: f"{file_name(str(source))} ({str(source)[6:14]})"} if staged else {}
    return dict(sorted((args | shown).items()))


def _fields(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={canonical(value)}" for name, value in values.items() if value is not None]
