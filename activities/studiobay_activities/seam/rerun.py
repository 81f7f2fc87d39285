"""Going back into a run: the project as it was before one of its steps, and the steps that remain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from studiobay.compiled import CompiledGroup, CompiledPlan, CompiledStep, CompiledTool
from studiobay.compiler import place_of
from studiobay.outline import Outline
from studiobay.problems import Refusal
from studiobay.requests import Rerun
from studiobay.spelling import did_you_mean
from studiobay.tool import Effect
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


def remaining(db: Connection, rerun: Rerun, changed_plan: object) -> tuple[object, Outline]:
    """The plan as written, and its outline from that step on. Steps keep their names."""
    run = runs.get(db, rerun.run)
    first = _first_step(run, rerun)
    plan = run.written_plan if changed_plan is None else changed_plan
    outline = Outline.of(plan)
    if not outline.problems and outline.nodes[:first] != Outline.of(run.written_plan).nodes[:first]:
        message = f"The plan differs from that of {run.id} before {rerun.step}, where nothing runs again."
        raise Refusal(message, "Start from the first step that changed.")
    return plan, replace(outline, nodes=outline.nodes[first:])


def _sure_acts(steps: Sequence[CompiledStep]) -> Iterator[str]:
    """The steps that leave a journal entry whenever the run gets past them."""
    for step in steps:
        if isinstance(step, CompiledGroup) and step.when is None:
            yield from _sure_acts(step.steps)
        elif isinstance(step, CompiledTool) and step.when is None and step.effect is not Effect.READ:
            yield step.id


def _first_step(run: runs.Run, rerun: Rerun) -> int:
    if run.compiled_plan is None:
        raise Refusal(f"{run.id} never had a plan to run.", "Start a new run instead.")
    ids = [step.id for step in CompiledPlan.model_validate(run.compiled_plan).steps]
    if rerun.step not in ids:
        raise Refusal(f"{run.id} has no top-level step `{rerun.step}`.", did_you_mean(rerun.step, ids))
    return place_of(rerun.step)[0]
