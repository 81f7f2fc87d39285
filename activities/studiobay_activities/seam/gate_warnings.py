"""What a gate says beside its subject."""

from collections.abc import Iterator
from itertools import islice

from studiobay.acts.decision import Gate
from studiobay.acts.footprint import RENDER
from studiobay.base.spelling import one_line
from studiobay.plans.compiled import CompiledPlan, CompiledTool, leaves
from studiobay_activities.services import Services
from studiobay_activities.store import cells, past, runs
from studiobay_activities.store.database import Tx

_MOST_WARNINGS = 30
_MOST_ACTS = 2000


def warnings_for(services: Services, tx: Tx, run: str, gate: Gate) -> tuple[str, ...]:
    """The step's own, then those of the acts that made the episode, if the gate is about the episode."""
    compiled = runs.get(tx.db, run).compiled_plan
    steps = leaves(CompiledPlan.model_validate(compiled).steps) if compiled else []
    step = next((step for step in steps if step.id == gate.id and isinstance(step, CompiledTool)), None)
    tool = services.tools.get(step.tool) if step else None
    found = list(tool.warnings(gate.subject, cells.project_at(tx))) if tool else []
    if gate.kind == "review" or (step and RENDER in step.footprint.needs):
        found += reversed(list(_of_acts(services, tx)))
    distinct = [one_line(warning) for warning in dict.fromkeys(found)]
    if (more := len(distinct) - _MOST_WARNINGS) > 0:
        distinct[_MOST_WARNINGS:] = [f"`studiobay log` has {more:,} more."]
    return tuple(services.store.redactor.without_secrets(distinct))


def _of_acts(services: Services, tx: Tx) -> Iterator[str]:
    """Latest first. A later run of a repeatable tool has said anew all that still holds."""
    repeated = set()
    for entry in islice(past.acts_in_effect(tx), _MOST_ACTS):
        if entry.tool not in repeated:
            warnings = entry.result.get("warnings")
            for warning in reversed(warnings) if isinstance(warnings, list) else ():
                yield f"From `{entry.tool}`: {str(warning).rstrip('.')}."
        if (tool := services.tools.get(entry.tool)) and tool.repeatable:
            repeated.add(entry.tool)
