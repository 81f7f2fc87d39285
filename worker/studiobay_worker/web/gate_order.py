"""A gate among its run's others: which came before it, which follow, and to which of them its link leads."""

import re
from collections.abc import Sequence

from studiobay.acts.decision import Gate
from studiobay.plans.compiled import CompiledStep, leaves
from studiobay_engine.store.gates import StoredGate
from studiobay_worker.web.progress import RunView
from studiobay_worker.web.site import Site


def loop_of(id: str, gates: Sequence[StoredGate]) -> str:
    """A loop's first gate has the loop's id, and its later ones `ID.review2` and so on."""
    first = re.sub(r"\.review\d+$", "", id)
    return first if any(it.id == first and it.gate.kind == "review" for it in gates) else id


def is_next_pass(run_view: RunView, id: str, other: Gate) -> bool:
    return other.kind == "review" and loop_of(other.id, run_view.gates) == loop_of(id, run_view.gates)


def links_onward(site: Site, run_view: RunView, id: str, *, operator: bool) -> dict[str, str]:
    """For whoever may open that gate, the link of each other open gate of its run that they may open too."""
    status, opens_all = run_view.status, operator or site.settings.one_link_per_run
    return {
        other.id: site.links.to_gate(status.run, other.id, other.expires_at)
        for other in status.gates
        if other.id != id and (opens_all or is_next_pass(run_view, id, other))
    }


def gates_ahead(run_view: RunView) -> list[CompiledStep]:
    """The plan's steps that have yet to ask. A guard may add others as the run goes."""
    asked = {it.id for it in run_view.gates}
    steps = leaves(run_view.plan.steps) if run_view.plan else []
    unfinished = (step for step in steps if not step.done_by and not run_view.marks[step.id].is_finished)
    return [step for step in unfinished if step.gate and step.id not in asked]
