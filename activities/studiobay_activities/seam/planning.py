"""Gathers what the compiler needs to know, and keeps the plan that it gives."""

import asyncio

from studiobay.authority import Authority
from studiobay.compiled import CompiledPlan, leaves
from studiobay.compiler import Compiler
from studiobay.model import digest
from studiobay.outline import Outline
from studiobay.problems import Refusal
from studiobay.project import Project
from studiobay.replies import CheckedPlan
from studiobay.requests import PlanRequest
from studiobay.rules import halted
from studiobay.seam import ConditionAnswer, ConditionQuestion, Planning, Stop
from studiobay.spelling import counted
from studiobay.templates import DEFAULT_TEMPLATE
from studiobay.tool import Forecast
from studiobay_activities.operations.showing import render_status
from studiobay_activities.seam.rerun import remaining
from studiobay_activities.services import Services
from studiobay_activities.store import audit, cells, halts, memos, points, publications, runs
from studiobay_activities.store.database import Store, project_exists


async def compile_plan(services: Services, planning: Planning) -> CompiledPlan:
    """A plan is compiled once and kept, and so is a sub-plan."""
    store, request = services.store, planning.request

    def look() -> CompiledPlan | None:
        with store.connection() as db:
            if reason := halts.reason(db, request.project):
                raise Stop("halted", halted(reason).problem())
            if planning.prefix:
                return memos.find(db, planning.run, planning.prefix, CompiledPlan)
            kept = runs.get(db, planning.run).compiled_plan
        return CompiledPlan.model_validate(kept) if kept else None

    def keep(written: object, plan: CompiledPlan) -> None:
        with store.writing(request.project) as tx:
            if planning.prefix:
                memos.first(tx, planning.run, planning.prefix, plan)
                return
            runs.update(tx.db, planning.run, written_plan=written, compiled_plan=plan)
            points.snapshot(tx, f"before-{planning.run}", automatic=True)
            text = f"started a plan of {counted(len(leaves(plan.steps)), 'step')}"
            audit.record(tx, "started", planning.run, text, once=True, plan=digest(plan), request=plan.request)

    def deny(refusal: Refusal) -> None:
        problems = [str(problem) for problem in refusal.problems]
        with store.writing(request.project) as tx:
            text = f"the plan may not run: {problems[0]}"
            audit.record(tx, "denied", planning.run, text, once=problems, problems=problems)

    if kept := await asyncio.to_thread(look):
        return kept
    try:
        written, plan = await checked(services, request, planning.authority, planning.prefix)
    except Refusal as refusal:
        await asyncio.to_thread(deny, refusal)
        raise
    await asyncio.to_thread(keep, written, plan)
    return plan


async def check_plan(services: Services, request: PlanRequest) -> CheckedPlan:
    if request.needs_producer:
        raise Refusal("A request has no plan to check yet.", "`studiobay plan new` has the producer write one.")
    return CheckedPlan(plan=(await checked(services, request))[1])


async def checked(
    services: Services, request: PlanRequest, authority: Authority | None = None, prefix: str = ""
) -> tuple[object, CompiledPlan]:
    """The plan as written, and compiled. It changes nothing."""
    forecast, reason = await asyncio.to_thread(_forecast, services.store, request.project)
    rendered = await render_status(services.media, forecast.project) is not None
    compiler = Compiler(services.tools, services.guards, forecast, rendered, services.model.provider_for, reason)
    compiler.auto_approve = None if prefix else services.auto_approve  # A sub-plan is within its parent's price.

    def compile() -> tuple[object, CompiledPlan]:
        written, outline = _outline(services, request, prefix)
        return written, compiler.compile(outline, authority or request.authority, approve=request.approve_plan)

    return await asyncio.to_thread(compile)


def test_condition(store: Store, question: ConditionQuestion) -> ConditionAnswer:
    with store.writing(question.project) as tx:
        value = question.condition.measure(cells.project_at(tx), len(publications.live(tx)))
        return memos.first(tx, question.run, question.step, ConditionAnswer(holds=question.condition.holds(value)))


def _forecast(store: Store, project: str) -> tuple[Forecast, str | None]:
    with store.connection() as db:
        reason = halts.reason(db, project)
        if not project_exists(db, project):
            return Forecast.of(Project(project, 0, {})), reason
    with store.reading(project) as tx:
        return Forecast.of(cells.project_at(tx), publications.listed(tx)), reason


def _outline(services: Services, request: PlanRequest, prefix: str) -> tuple[object, Outline]:
    if request.rerun:
        with services.store.connection() as db:
            return remaining(db, services.tools, request.rerun, request.plan)
    plan = request.plan
    if plan is None:
        template = services.templates(request.template or DEFAULT_TEMPLATE)
        plan = template.plan(request.project, request.sources, request.parameters)
        plan |= {"request": request.request} if request.request else {}
    return plan, Outline.of(plan, prefix)
