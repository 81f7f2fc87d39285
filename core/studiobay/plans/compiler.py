"""Turns a plan into a compiled plan, or refuses it with every problem at once.

This is the one place where a step gets its inverse, retries, timeout, gate and price.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from studiobay.acts.authority import Authority, Budget, inside
from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.foreseen import Foreseen
from studiobay.acts.guards import Guard, Proposal, Ruling, judge
from studiobay.acts.project import derived_kinds
from studiobay.acts.tool import Effect, Forecast, Tool, Toolbox
from studiobay.base.model import Input, Json
from studiobay.base.money import Micros, dollars, to_micros
from studiobay.base.problems import Problem, Refusal, parse
from studiobay.base.spelling import counted, did_you_mean, shortened
from studiobay.plans.compiled import (
    CompiledCompose,
    CompiledGroup,
    CompiledLoop,
    CompiledPlan,
    CompiledStep,
    CompiledTool,
    leaves,
)
from studiobay.plans.outline import Node, Outline, all_nodes
from studiobay.plans.plan import DEEPEST, MOST_COMPILED_BYTES, ComposeStep, Group, LoopStep, ToolStep, facts
from studiobay.plans.policy import combined, in_brief, order_problems

_LONGEST_SUMMARY = 120
_ANYTHING = Footprint(writes=(EVERYTHING,))
_INVERSES = {
    Effect.READ: "none needed",
    Effect.DERIVE: "none needed",
    Effect.EDIT: "restores what it wrote",
    Effect.OUTSIDE: "the tool takes its effect back",
    Effect.IRREVERSIBLE: "none",
}


def compile_tool(tool: Tool[Any, Any], id: str, args: Json, summary: str) -> CompiledTool:
    """A call with the tool's own defaults. Agents' calls start from this too."""
    return CompiledTool(
        id=id,
        summary=shortened(summary, _LONGEST_SUMMARY),
        tool=tool.name,
        version=tool.version,
        effect=tool.effect,
        args=args,
        inverse=tool.inverse or _INVERSES[tool.effect],
        gate="it cannot be undone" if tool.effect is Effect.IRREVERSIBLE else None,
        heavy=tool.heavy,
        retries=tool.retries,
        timeout_s=tool.time_limit_s,
    )


@dataclass
class Compiler:
    """Good for one plan."""

    tools: Toolbox
    guards: Sequence[Guard]
    forecast: Forecast
    check_model: Callable[[LoopStep | ComposeStep, Authority], None] = lambda step, authority: None
    """Refuses if a step that needs a model cannot run here, under that authority."""
    halted: str | None = None
    auto_approve: Micros | None = None
    done: Mapping[str, str] = field(default_factory=dict)
    """The steps that need not run, each with the run that did it."""
    _problems: list[Problem] = field(default_factory=list)
    _costs: dict[str, Micros] = field(default_factory=dict)
    _written: set[str] = field(default_factory=set)
    _left_out: bool = False

    def compile(self, outline: Outline, authority: Authority, *, approve: bool = False) -> CompiledPlan:
        self._problems += outline.problems
        envelope = outline.plan.envelope if outline.plan else None
        self._check_envelope(envelope, None)
        authority = authority.narrowed(envelope=envelope)
        made = {name: it for name, kind in derived_kinds().items() if (it := self.forecast.project.find(kind))}
        steps = self._steps(outline.nodes, authority)
        # A step that did not compile may have made any name, so none after it can be called unknown.
        keys = {EVERYTHING} if self._left_out else set(self.forecast.project.cells)
        self._problems += order_problems(steps, keys, made)
        if self._problems:
            places = {node.id: node.place for node in all_nodes(outline.nodes)}
            raise Refusal.of(sorted(self._problems, key=lambda problem: places.get(problem.step or "", ())))
        cost = _total(steps, min((budget.limit for budget in authority.budgets), default=None))
        gate = "`approve_plan` is set" if approve else self._too_costly(cost)
        if self.auto_approve is not None and not gate:
            # A price can rise once earlier steps have run, and nobody has said yes to more than this.
            authority = authority.narrowed(budget=Budget(scope="", limit=self.auto_approve, automatic=True))
        steps = in_brief(steps)
        plan = CompiledPlan(
            request=outline.plan.request if outline.plan else None,
            authority=authority,
            steps=steps
            if any(len(step.place) > 1 for step in steps)
            else _freeing(steps),  # A sub-plan has more after it.
            cost=cost,
            seconds=sum(step.seconds for step in steps),
            gate=gate,
        )
        if len(plan.model_dump_json().encode()) > MOST_COMPILED_BYTES:
            message = f"With what each step reads and writes, the plan is larger than {MOST_COMPILED_BYTES / 1e6} MB."
            raise Refusal(message, "Use shorter names, or split it into several runs.")
        return plan

    def _steps(self, nodes: list[Node], authority: Authority) -> list[CompiledStep]:
        steps = [step for node in nodes if (step := self._step(node, authority))]
        self._left_out |= len(steps) < len(nodes)
        return steps

    def _step(self, node: Node, authority: Authority) -> CompiledStep | None:
        step = node.step
        if step is None:
            self._steps(node.children, authority)
            return None
        if node.id in self.done and not isinstance(step, Group):
            return self._done_before(node.id, step).model_copy(update={"place": node.place})
        budget = None if step.budget_usd is None else to_micros(step.budget_usd)
        envelope = None if isinstance(step, ToolStep) else step.envelope
        self._check_envelope(envelope, node.id)
        if step.when and step.when.fact not in facts():
            message, hint = f"There is no fact `{step.when.fact}`.", did_you_mean(step.when.fact, facts())
            self._problems.append(Problem(message=message, hint=hint, step=node.id))
        limit = None if budget is None else Budget(scope=node.id, limit=budget)
        authority = authority.narrowed(envelope=envelope, budget=limit)
        compiled: CompiledStep
        try:
            if isinstance(step, ToolStep):
                compiled = self._tool(node.id, step, authority)
            elif isinstance(step, Group):
                compiled = self._group(node, step, authority, budget)
            else:
                compiled = self._agents(node, step, authority, budget)
        except Refusal as refusal:
            self._problems += [problem.at(node.id) for problem in refusal.problems]
            return None
        self._written.update(compiled.footprint.writes)
        around = {"place": node.place, "budget": budget, "envelope": envelope, "when": step.when}
        return compiled.model_copy(update=around)

    def _done_before(self, id: str, step: ToolStep | LoopStep | ComposeStep) -> CompiledStep:
        by = self.done[id]
        if isinstance(step, LoopStep):
            return CompiledLoop(id=id, summary="edit and review", loop=step, done_by=by)
        if isinstance(step, ComposeStep):
            return CompiledCompose(id=id, summary=shortened(step.request, _LONGEST_SUMMARY), compose=step, done_by=by)
        tool = self.tools[step.tool_name]
        declared = self._declared(tool, id, parse(tool.Args, step.args or {}))
        return declared.model_copy(update={"footprint": Footprint(), "done_by": by})

    def _tool(self, id: str, step: ToolStep, authority: Authority) -> CompiledTool:
        name = step.tool_name
        if (tool := self.tools.get(name)) is None:
            raise Refusal(f"There is no tool `{step.tool}`.", did_you_mean(name, self.tools))
        if tool.agents_only:
            raise Refusal(f"Only an agent can call `{name}`.", "Use an `agent_loop` step.")
        reversible = tool.effect is not Effect.IRREVERSIBLE
        if step.reversible not in (None, reversible):
            message = f"`{name}` is {'reversible' if reversible else 'not reversible'}, whatever the plan says."
            self._problems.append(Problem(message=message, hint="Correct or remove `reversible`.", step=id))
        try:
            args = parse(tool.Args, step.args or {})
        except Refusal as refusal:
            # What the tool is still counts, so that problems of order come out now and none is invented.
            self._problems += [problem.at(id) for problem in refusal.problems]
            return self._despite_arguments(tool, id)
        try:
            args = tool.foresee(args, self.forecast)
            estimate = tool.estimate(args, self.forecast)
        except Refusal as refusal:
            self._problems += [problem.at(id) for problem in refusal.problems]
            self._left_out = True
            return self._declared(tool, id, args)
        compiled = self._declared(tool, id, args)
        verdict = judge(self.guards, self._proposal(compiled, args, authority, estimate.cost))
        if verdict.ruling >= Ruling.DENY:
            self._problems.append(verdict.problem(id))
        if estimate.cost:
            self._costs[id] = estimate.cost
        paused = (verdict.reason or "a guard asks for it") if verdict.ruling is Ruling.PAUSE else None
        attached = {
            "gate": compiled.gate or paused or (step.gate and "the plan asks for a review"),
            "cost": estimate.cost,
            "seconds": round(estimate.seconds, 1),
            "retries": compiled.retries if step.retries is None or tool.runs_at_most_once else step.retries,
            "timeout_s": step.timeout_s or compiled.timeout_s,
        }
        return compiled.model_copy(update=attached)

    def _declared(self, tool: Tool[Any, Any], id: str, args: Input) -> CompiledTool:
        compiled = compile_tool(tool, id, args.model_dump(mode="json", exclude_unset=True), tool.describe(args))
        return compiled.model_copy(update={"footprint": tool.footprint(args)})

    def _despite_arguments(self, tool: Tool[Any, Any], id: str) -> CompiledTool:
        self._left_out = True
        try:
            return self._declared(tool, id, parse(tool.Args, {}))
        except Refusal:
            return compile_tool(tool, id, {}, tool.name)

    def _proposal(self, step: CompiledTool, args: Input, authority: Authority, cost: Micros) -> Proposal:
        return Proposal(
            step=step.id,
            tool=step.tool,
            effect=step.effect,
            args=args.model_dump(mode="json"),
            footprint=step.footprint,
            authority=authority,
            project=Foreseen(self.forecast.project, self._written),
            cost=cost,
            committed=lambda scope: sum(cost for id, cost in self._costs.items() if inside(id, scope)),
            halted=self.halted,
        )

    def _group(self, node: Node, group: Group, authority: Authority, budget: Micros | None) -> CompiledGroup:
        steps = self._steps(node.children, authority)
        return CompiledGroup(
            id=node.id,
            kind=group.kind,
            summary=f"{counted(len(steps), 'step')} {'side by side' if group.kind == 'parallel' else 'in order'}",
            steps=steps,
            footprint=combined(steps),
            cost=_total(steps, budget),
            seconds=sum(step.seconds for step in steps),
        )

    def _agents(
        self, node: Node, step: LoopStep | ComposeStep, authority: Authority, budget: Micros | None
    ) -> CompiledLoop | CompiledCompose:
        id = node.id
        try:
            self.check_model(step, authority)
        except Refusal as refusal:
            self._problems += [problem.at(id) for problem in refusal.problems]
        if isinstance(step, ComposeStep):
            if len(node.place) > DEEPEST:
                raise Refusal(f"Its sub-plan would nest more than {DEEPEST} deep.", "Flatten the plan.")
            summary = shortened(f"have the producer plan: {step.request}", _LONGEST_SUMMARY)
            return CompiledCompose(id=id, summary=summary, footprint=_ANYTHING, cost=budget, compose=step)
        summary = f"edit and review, at most {counted(step.max_iterations, 'time')}"
        gate = step.gate and "a person reviews the cut"
        return CompiledLoop(id=id, summary=summary, footprint=_ANYTHING, cost=budget, gate=gate, loop=step)

    def _check_envelope(self, envelope: tuple[str, ...] | None, step: str | None) -> None:
        for name in envelope or ():
            if name not in self.tools:
                message = f"The envelope names `{name}`, which is no tool."
                self._problems.append(Problem(message=message, hint=did_you_mean(name, self.tools), step=step))

    def _too_costly(self, cost: Micros | None) -> str | None:
        if self.auto_approve is None or (cost is not None and cost <= self.auto_approve):
            return None
        return f"it could cost more than the {dollars(self.auto_approve)} that needs no approval"


def _freeing(steps: list[CompiledStep]) -> list[CompiledStep]:
    """Marks the steps that derive, where others' edits meanwhile could spoil nothing that a gate would not."""
    marked, is_needed = [], False
    for step in reversed(steps):
        if isinstance(step, CompiledTool) and step.effect is Effect.DERIVE and not step.gate:
            step = step.model_copy(update={"frees_project": not is_needed})
            is_needed |= step.when is not None
        else:
            first = leaves([step])[0]
            is_needed = not (isinstance(first, CompiledTool) and first.gate) or bool(step.when or first.when)
        marked.append(step)
    return marked[::-1]


def _total(steps: Sequence[CompiledStep], budget: Micros | None) -> Micros | None:
    if any(step.cost is None for step in steps):
        return budget
    total = sum(step.cost or 0 for step in steps)
    return total if budget is None else min(total, budget)
