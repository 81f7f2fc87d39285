"""The producer writes a plan. The host checks it, and sends it back with its problems a few times."""

from temporalio import workflow

from studiobay.acts.calls import Lease
from studiobay.acts.decision import Decision
from studiobay.base.model import Json
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import one_line
from studiobay.messages.agents import Commission
from studiobay.messages.internal import COMPILE_PLAN, RECALL_PLAN, Planning
from studiobay.plans.compiled import CompiledPlan
from studiobay_workflows.activity_calls import ask
from studiobay_workflows.agents.replies import complaint
from studiobay_workflows.agents.turns import PLAN_HINT, Conversation, StepAgents
from studiobay_workflows.dispatch import Dispatcher

_TRIES = 4
_MOST_REQUESTS = 12
"""For one plan. Reading manuals takes requests too."""

_KEEP_THE_REST = (
    "Write the whole plan again, and change nothing else of `your_last_plan`. A loop's agents do not read what was "
    "asked of you, so put what is for them in its `request`."
)


async def compiled(dispatcher: Dispatcher, planning: Planning) -> CompiledPlan:
    async def compile(_: Lease) -> CompiledPlan:
        dispatcher.check()
        return await ask(COMPILE_PLAN, planning)

    dispatcher.check()
    return await dispatcher.holder.holding(compile)


class Producer:
    def __init__(self, dispatcher: Dispatcher, planning: Planning, goal: str | None = None) -> None:
        """`goal` is what a sub-plan is a part of."""
        request, step = planning.request, planning.prefix.removesuffix(".")
        self._dispatcher, self._request, self._step = dispatcher, request, step
        self._planning = planning.model_copy(update={"commission": request.commission}) if request.sources else planning
        self._brief = [f"Request: {request.request}"]
        if step:
            self._brief += ["Plan this alone. It is one part of a longer plan" + (f", for: {goal}" if goal else ".")]

    async def plan(self) -> tuple[Json, CompiledPlan]:
        """As written, and as compiled."""
        if self._request.sources and workflow.patched("recall-plan") and (plan := await self._recalled()):
            return plan, await self._compiled(plan)
        return await self._written(self._step or "producer")

    async def revised(self, note: Decision) -> CompiledPlan:
        """In a new conversation, since a plan that was recalled has none."""
        self._brief.append(f"{note.by} read a plan of yours, and asked for this, which counts too: {note.reason}")
        self._planning = self._planning.model_copy(update={"revisions": self._planning.revisions + 1})
        return (await self._written(f"producer.revision{self._planning.revisions}"))[1]

    async def _written(self, id: str) -> tuple[Json, CompiledPlan]:
        request, step, is_revision = self._request, self._step or None, self._planning.revisions > 0
        most_requests = _MOST_REQUESTS if workflow.patched("producer-reads-manuals") else _TRIES
        agents = StepAgents(self._dispatcher, id, self._planning.place, most_requests, has_work=bool(step))
        commission = Commission(
            sources=request.sources,
            parameters=request.parameters,
            whole_run=not step,
            starts_over=request.existing == "replace",
            is_revision=is_revision,
        )
        conversation = Conversation("producer", self._planning.authority or request.authority, commission)
        text = "\n\n".join([*self._brief, *[_KEEP_THE_REST] * is_revision])
        for _ in range(_TRIES):
            answer = await agents.turn(conversation, text)
            problems = list(answer.problems)
            if answer.output and (questions := answer.output.get("questions")):
                raise agents.asking("producer", questions)
            if answer.output:
                plan = {"request": request.request, "steps": answer.output["steps"]}
                try:
                    return plan, await self._compiled(plan)
                except Refusal as refusal:
                    problems = refusal.problems
            told = complaint(problems)
            self._dispatcher.progress.tell("verdict", f"the producer's plan goes back. {one_line(told)}", step)
            text = f"That plan was refused. Write the whole plan again, without these problems:\n{told}"
        message = f"The producer wrote no usable plan in {_TRIES} tries. The problems of its last follow."
        raise Refusal.of([Problem(message=message, hint=PLAN_HINT), *problems])

    async def _compiled(self, plan: Json) -> CompiledPlan:
        request = self._request.model_copy(update={"plan": plan, "sources": ()})
        return await compiled(self._dispatcher, self._planning.model_copy(update={"request": request}))

    async def _recalled(self) -> Json | None:
        """A model would word its plan anew each time, and the same request would not make the same episode."""

        async def recall(_: Lease) -> Json | None:
            self._dispatcher.check()
            return (await ask(RECALL_PLAN, self._planning)).plan

        self._dispatcher.check()
        return await self._dispatcher.holder.holding(recall)
