"""The gate before a plan. One that the producer wrote can be sent back to it, as often as a person likes."""

from itertools import count

from studiobay.acts.decision import Choice
from studiobay.base.model import Json, digest
from studiobay.base.money import to_usd
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted, shortened
from studiobay.plans.compiled import CompiledPlan, leaves
from studiobay.plans.plan_diff import plan_changes
from studiobay_workflows.agents.producer import Producer
from studiobay_workflows.dispatch import Dispatcher

_SIGNS = {"added": "+", "removed": "-"}


async def approved(dispatcher: Dispatcher, plan: CompiledPlan, producer: Producer | None) -> CompiledPlan:
    also: Choice | None = "revise" if producer else None
    reason, since = plan.gate or "", Json()
    first_reason = reason
    for serial in count(1):
        steps, cost = len(leaves(plan.steps)), None if plan.cost is None else to_usd(plan.cost)
        subject = {"plan": digest(plan), "steps": steps, "cost_usd": cost} | since
        gate = "plan" if serial == 1 else f"plan.review{serial}"
        decision = await dispatcher.ask_a_person(gate, "plan", f"run {counted(steps, 'step')}", reason, subject, also)
        if decision.decision == "approve":
            break
        assert producer
        before = plan
        try:
            plan = await producer.revised(decision)
        except Refusal as refusal:  # The plan that was paid for still stands.
            reason = f"the producer could not revise it, so it is as before: {str(refusal.problems[0]).rstrip('.')}"
            since = {}
            continue
        dispatcher.progress.plan(plan)
        changes = [shortened(f"{_SIGNS[it.change]} {it.text}", 2000) for it in plan_changes(before, plan)]
        reason, since = plan.gate or first_reason, {"note": decision.reason, "changes": changes}
    return plan
