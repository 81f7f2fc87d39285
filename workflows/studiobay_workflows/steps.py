"""Runs a compiled plan's steps."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from studiobay.acts.authority import Authority
from studiobay.acts.calls import Lease, Stop
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted
from studiobay.messages.internal import TEST_CONDITION, ConditionQuestion, Planning
from studiobay.messages.requests import PlanRequest
from studiobay.plans.compiled import CompiledCompose, CompiledGroup, CompiledLoop, CompiledStep, CompiledTool, leaves
from studiobay_workflows.activity_calls import ask
from studiobay_workflows.agents.loop import EditReviewLoop
from studiobay_workflows.agents.producer import Producer
from studiobay_workflows.dispatch import Dispatcher


@dataclass
class Steps:
    dispatcher: Dispatcher
    goal: str | None = None
    """The plan's request, in words."""

    async def run(self, steps: Sequence[CompiledStep], authority: Authority) -> None:
        for step in steps:
            await self._step(step, authority)

    async def _step(self, step: CompiledStep, around: Authority) -> None:
        progress, authority = self.dispatcher.progress, step.authority(around)
        if step.done_by:
            progress.tell("skipped", f"{step.summary}: done already, by {step.done_by}", step.id)
        elif not await self._is_wanted(step):
            for leaf in leaves([step]):
                progress.tell("skipped", f"skipped, as it is only for {step.when}", leaf.id)
        elif isinstance(step, CompiledGroup):
            await (self._side_by_side if step.kind == "parallel" else self.run)(step.steps, authority)
        else:
            progress.tell("started", step.summary, step.id)
            try:
                summary, result = await self._leaf(step, authority)
                progress.keep_result(step.id, result)
                progress.tell("done", summary, step.id)
            except Refusal as refusal:
                progress.tell("failed", step.summary, step.id)
                raise Refusal.of([problem.at(step.id) for problem in refusal.problems]) from None

    async def _leaf(
        self, step: CompiledTool | CompiledLoop | CompiledCompose, authority: Authority
    ) -> tuple[str, Json]:
        if isinstance(step, CompiledLoop):
            return await EditReviewLoop(self.dispatcher, step, authority, self.goal).run()
        if isinstance(step, CompiledCompose):
            return await self._compose(step, authority)
        outcome = await self.dispatcher.call(step, authority)
        return outcome.summary, outcome.result

    async def _compose(self, step: CompiledCompose, authority: Authority) -> tuple[str, Json]:
        progress = self.dispatcher.progress
        request = PlanRequest(project=progress.status.project, request=step.compose.request)
        planning = Planning(
            run=progress.status.run, request=request, authority=authority, prefix=f"{step.id}.", place=step.place
        )
        _, plan = await Producer(self.dispatcher, planning, self.goal).plan()
        progress.plan(plan, under=step.id)
        await replace(self, goal=step.compose.request).run(plan.steps, plan.authority)
        return f"ran the producer's {counted(len(plan.steps), 'step')}", {"steps": [it.id for it in plan.steps]}

    async def _side_by_side(self, steps: Sequence[CompiledStep], authority: Authority) -> None:
        """Nothing is compensated while a sibling still runs: a failure waits for them, and so does a cancellation."""

        async def run(step: CompiledStep) -> None:
            try:
                await self._step(step, authority)
            except (Refusal, Stop):
                await self.dispatcher.holder.release_if_waiting()
                raise
            await self.dispatcher.holder.release_if_waiting()

        endings = await asyncio.gather(*map(run, steps), return_exceptions=True)
        failures = [ending for ending in endings if ending is not None]
        refusals = [failure for failure in failures if isinstance(failure, Refusal)]
        if stops := [failure for failure in failures if isinstance(failure, Stop)]:
            raise next((stop for stop in stops if stop.state == "rejected"), stops[0])
        if refusals:
            raise Refusal.of([problem for refusal in refusals for problem in refusal.problems])
        if failures:
            raise failures[0]

    async def _is_wanted(self, step: CompiledStep) -> bool:
        if (condition := step.when) is None:
            return True

        async def test(lease: Lease) -> bool:
            self.dispatcher.check()
            question = ConditionQuestion(run=lease.run, project=lease.project, step=step.id, condition=condition)
            return (await ask(TEST_CONDITION, question, f"Test: {condition}")).holds

        return await self.dispatcher.holder.holding(test)
