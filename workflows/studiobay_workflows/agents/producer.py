"""The producer writes a plan. The host checks it, and sends it back with its problems a few times."""

from temporalio import workflow

from studiobay.acts.calls import Lease, Stop
from studiobay.base.model import Json
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import one_line
from studiobay.messages.agents import Commission
from studiobay.messages.internal import COMPILE_PLAN, RECALL_PLAN, Planning
from studiobay.plans.compiled import CompiledPlan
from studiobay_workflows.activity_calls import ask
from studiobay_workflows.agents.turns import Conversation, StepAgents, complaint
from studiobay_workflows.dispatch import Dispatcher

_TRIES = 4


async def compiled(dispatcher: Dispatcher, planning: Planning) -> CompiledPlan:
    async def compile(_: Lease) -> CompiledPlan:
        dispatcher.check()
        return await ask(COMPILE_PLAN, planning)

    dispatcher.check()
    return await dispatcher.holder.holding(compile)


async def produce(dispatcher: Dispatcher, planning: Planning, goal: str | None = None) -> tuple[Json, CompiledPlan]:
    """The plan for `planning.request`, as written and as compiled. `goal` is what a sub-plan is a part of."""
    request, step = planning.request, planning.prefix.removesuffix(".")
    if request.sources:
        planning = planning.model_copy(update={"commission": request.commission})
        if workflow.patched("recall-plan") and (plan := await _recalled(dispatcher, planning)):
            return plan, await compiled(dispatcher, _with(plan, planning))
    commission = Commission(
        sources=request.sources,
        parameters=request.parameters,
        whole_run=not step,
        starts_over=request.existing == "replace",
    )
    conversation = Conversation("producer", planning.authority or request.authority, commission)
    agents = StepAgents(dispatcher, step or "producer", planning.place, _TRIES)
    text = f"Request: {request.request}"
    if step:
        text += "\n\nPlan this alone. It is one part of a longer plan" + (f", which is for: {goal}" if goal else ".")
    for _ in range(_TRIES):
        answer = await agents.turn(conversation, text)
        problems = list(answer.problems)
        if answer.output and (questions := answer.output.get("questions")):
            unclear = Problem(message="The producer has questions.", hint="Ask again, with the answers in the request.")
            raise Stop("needs_clarification", unclear.at(step or None), questions=tuple(questions))
        if answer.output:
            plan = {"request": request.request, "steps": answer.output["steps"]}
            try:
                return plan, await compiled(dispatcher, _with(plan, planning))
            except Refusal as refusal:
                problems = refusal.problems
        dispatcher.progress.tell(
            "verdict", f"the producer's plan goes back. {one_line(complaint(problems))}", step or None
        )
        text = f"That plan was refused. Write the whole plan again, without these problems:\n{complaint(problems)}"
    failed = Problem(
        message=f"The producer wrote no usable plan in {_TRIES} tries. The problems of its last follow.",
        hint="Reword the request, or use a template, a plan of your own or a stronger model.",
    )
    raise Refusal.of([failed, *problems])


async def _recalled(dispatcher: Dispatcher, planning: Planning) -> Json | None:
    """A model would word its plan anew each time, and the same request would not make the same episode."""

    async def recall(_: Lease) -> Json | None:
        dispatcher.check()
        return (await ask(RECALL_PLAN, planning)).plan

    dispatcher.check()
    return await dispatcher.holder.holding(recall)


def _with(plan: Json, planning: Planning) -> Planning:
    return planning.model_copy(update={"request": planning.request.model_copy(update={"plan": plan, "sources": ()})})
