"""Going back into a run: the project as it was before one of its steps, and the steps that remain."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from sqlalchemy import Connection

from studiobay.acts.tool import Effect, Toolbox
from studiobay.base.problems import Refusal, parse
from studiobay.base.spelling import did_you_mean
from studiobay.messages.requests import Rerun
from studiobay.plans.compiled import CompiledGroup, CompiledPlan, CompiledStep, CompiledTool, leaves
from studiobay.plans.compiler import place_of
from studiobay.plans.outline import Node, Outline
from studiobay.plans.plan import ToolStep
from studiobay_activities.store import journal, runs
from studiobay_activities.store.database import Store


def fork_point(store: Store, db: Connection, rerun: Rerun) -> tuple[str, int]:
    run = runs.get(db, rerun.run)
    first = _first_step(run, rerun)
    with store.locked(db, run.project) as tx:
        entries = journal.of_run(tx, run.id)
    earlier = [entry for entry in entries if place_of(entry.step) < (first,)]
    finished = {entry.step for entry in earlier if entry.revision is not None}
    begun = (entry.step for entry in earlier if entry.actor == "plan")
    due = (id for id in _sure_acts(CompiledPlan.model_validate(run.compiled_plan).steps) if place_of(id) < (first,))
    if unfinished := min({*begun, *due} - finished, key=place_of, default=None):
        raise Refusal(f"{run.id} never finished {unfinished}.", "Start from that step, or an earlier one.")
    later = [entry.inverse.revision for entry in entries if place_of(entry.step) >= (first,)]
    done = [entry.revision for entry in earlier if entry.revision is not None]
    return run.project, min(later, default=max(done, default=run.first_revision or 0))


def remaining(db: Connection, tools: Toolbox, rerun: Rerun, changed_plan: object) -> tuple[object, Outline]:
    """The plan as written, and its outline from that step on. Steps keep their names."""
    run = runs.get(db, rerun.run)
    first = _first_step(run, rerun)
    plan = run.written_plan if changed_plan is None else changed_plan
    outline = Outline.of(plan)
    for old, new in zip_longest(Outline.of(run.written_plan).nodes[:first], outline.nodes[:first]):
        if not outline.problems and (new is None or meaning(tools, old) != meaning(tools, new)):
            message = f"The plan differs from that of {run.id} before {rerun.step}, where nothing runs again."
            raise Refusal(message, f"Start from {old.id}, the first step that changed.")
    return plan, replace(outline, nodes=outline.nodes[first:])


def meaning(tools: Toolbox, node: Node) -> object:
    """The same for every spelling of a step: 90, "90" and "1:30" are one time."""
    if isinstance(node.step, ToolStep) and (tool := tools.get(node.step.tool_name)):
        with suppress(Refusal):
            return tool.name, node.step.when, dict(parse(tool.Args, node.step.args or {}))
    return node.step, [meaning(tools, child) for child in node.children]


def _sure_acts(steps: Sequence[CompiledStep]) -> Iterator[str]:
    """The steps that leave a journal entry whenever the run gets past them."""
    for step in steps:
        if isinstance(step, CompiledGroup) and step.when is None:
            yield from _sure_acts(step.steps)
        elif isinstance(step, CompiledTool) and not (step.when or step.done_by) and step.effect is not Effect.READ:
            yield step.id


def _first_step(run: runs.Run, rerun: Rerun) -> int:
    if run.compiled_plan is None:
        raise Refusal(f"{run.id} never had a plan to run.", "Start a new run instead.")
    steps = CompiledPlan.model_validate(run.compiled_plan).steps
    if rerun.step not in (ids := [step.id for step in steps]):
        raise Refusal(f"{run.id} has no top-level step `{rerun.step}`.", did_you_mean(rerun.step, ids))
    for step in leaves(steps[ids.index(rerun.step) :]):
        if step.done_by:
            raise Refusal(f"{run.id} found {step.id} done already.", f"Go back into {step.done_by}, which did it.")
    return place_of(rerun.step)[0]
