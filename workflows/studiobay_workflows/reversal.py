"""`Compensation`, `Redo` and `Walkback`: semantic undo, each under the project's lease."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from temporalio import workflow

from studiobay.acts.authority import Authority
from studiobay.acts.calls import Stop
from studiobay.acts.reports import Report
from studiobay.acts.requests import CompensationRequest, RedoRequest, WalkbackRequest
from studiobay.acts.reversal import Direction, Move, MoveRequest, SelectionRequest
from studiobay.base.problems import Problem, Refusal
from studiobay.messages.internal import OPEN_RUN, PLAN_WALKBACK, REDO_ACT, SELECT_ACTS, UNDO_ACT, Opening
from studiobay.messages.operations import COMPENSATION, REDO, WALKBACK
from studiobay.messages.port import Port
from studiobay_workflows.activity_calls import ask
from studiobay_workflows.dispatch import Dispatcher
from studiobay_workflows.gate import Gates
from studiobay_workflows.inputs import one_object, text_field
from studiobay_workflows.lease import LeaseHolder
from studiobay_workflows.notification import Notifier
from studiobay_workflows.progress import RunProgress
from studiobay_workflows.run_end import close_run, uncancellable

R = TypeVar("R", bound=RedoRequest | WalkbackRequest)
Work = Callable[[LeaseHolder, R], Coroutine[Any, Any, Report]]


@workflow.defn(name=COMPENSATION.name)
class Compensation:
    @workflow.run
    async def run(self, *args: Any) -> Report:
        return await _operation(COMPENSATION, args, lambda holder, request: reverse(holder, "undo", request))


@workflow.defn(name=REDO.name)
class Redo:
    @workflow.run
    async def run(self, *args: Any) -> Report:
        return await _operation(
            REDO, args, lambda holder, request: reverse(holder, "redo", CompensationRequest(**dict(request)))
        )


@workflow.defn(name=WALKBACK.name)
class Walkback:
    @workflow.run
    async def run(self, *args: Any) -> Report:
        return await _operation(WALKBACK, args, _walk_back)


async def reverse(holder: LeaseHolder, direction: Direction, request: CompensationRequest) -> Report:
    """Walks the chosen entries, one activity each."""
    asked = SelectionRequest(direction=direction, request=request, by_itself=holder.inherit_from is not None)
    selection = await ask(SELECT_ACTS, asked, attempts=20)
    for done, move in enumerate(() if request.dry_run else selection.moves):
        try:
            await _move(holder, direction, request, move)
        except (Refusal, Stop) as error:
            if isinstance(error, Stop) and not done:
                raise
            return selection.stopped_after(done, direction, error)
    return selection.report


async def _move(holder: LeaseHolder, direction: Direction, request: CompensationRequest, move: Move) -> None:
    skip = request.skipping(move.entry)
    port = UNDO_ACT if direction == "undo" else REDO_ACT
    summary = f"{direction.capitalize()} entry {move.entry}: {move.summary}"
    await holder.holding(
        lambda lease: ask(port, MoveRequest(lease=lease, entry=move.entry, skip=skip), summary, heavy=move.heavy)
    )


async def _walk_back(holder: LeaseHolder, request: WalkbackRequest) -> Report:
    plan = await ask(PLAN_WALKBACK, request)
    if plan.step:
        progress = RunProgress(workflow.info().workflow_id, request.project)
        await Dispatcher(progress, holder, Gates(progress, holder, Notifier(progress))).call(plan.step, Authority())
    return plan.report


async def _operation(port: Port[R, Report], args: Sequence[Any], work: Work[R]) -> Report:
    info = workflow.info()
    try:
        request = one_object(port.takes, args)
        # A run hands its lease straight to its compensation, so that nobody builds on work that is about to go.
        parent = info.parent.workflow_id if info.parent else None
        holder = LeaseHolder(request.project, inherit_from=parent if parent == text_field(args, "run") else None)
        if request.dry_run:
            return await work(holder, request)
        opening = Opening(
            run=info.workflow_id, project=request.project, workflow=port.name, input_digest=request.digest
        )
        opened = await uncancellable(ask(OPEN_RUN, opening))
    except Refusal as refusal:
        return Report(state="refused", project=text_field(args, "project") or "", problems=tuple(refusal.problems))
    if opened.result:
        return Report.model_validate(opened.result)
    return await uncancellable(close_run(request.project, await _under_lease(holder, request, work)))


async def _under_lease(holder: LeaseHolder, request: R, work: Work[R]) -> Report:
    """It can be cancelled while it waits its turn. Once it has begun it finishes: half an undo is the worst state."""
    try:
        await holder.acquire()
        return await uncancellable(work(holder, request))
    except (Refusal, Stop) as error:
        problems = tuple(error.problems)
    except asyncio.CancelledError:
        if workflow.cancellation_reason() is None:
            raise
        problems = (Problem(message="It was cancelled while it waited its turn."),)
    return Report(state="refused", project=request.project, problems=problems)
