"""Gathers what the compiler needs to know, and keeps the plan that it gives."""

import asyncio

from studiobay.compiled import CompiledPlan, leaves
from studiobay.compiler import Compiler
from studiobay.model import digest
from studiobay.outline import Outline, leaf_nodes
from studiobay.plan import field_of
from studiobay.problems import Refusal
from studiobay.project import Project
from studiobay.replies import CheckedPlan
from studiobay.requests import PlanRequest
from studiobay.rules import CLEAR_PROJECT, halted
from studiobay.seam import ConditionAnswer, ConditionQuestion, Planning, Stop
from studiobay.spelling import counted
from studiobay.tool import Effect, Forecast
from studiobay_activities.operations.branching import unused_project
from studiobay_activities.planning.given_files import (
    GivenFile,
    assembling_only,
    given_files,
    refuse_other_sources,
    refuse_other_versions,
    refuse_removed,
    refuse_unused,
    tool_of,
)
from studiobay_activities.planning.repeats import done_before
from studiobay_activities.planning.rerun import remaining
from studiobay_activities.services import Services
from studiobay_activities.store import audit, cells, halts, memos, past, points, publications, runs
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
        written, plan = await checked(services, planning)
    except Refusal as refusal:
        await asyncio.to_thread(deny, refusal)
        raise
    await asyncio.to_thread(keep, written, plan)
    return plan


async def check_plan(services: Services, request: PlanRequest) -> CheckedPlan:
    if request.needs_producer:
        raise Refusal("A request has no plan to check yet.", "`studiobay plan new` has the producer write one.")

    def unused() -> str:
        with services.store.connection() as db:
            return unused_project(db, request.project)

    if request.new_project:
        request = request.model_copy(update={"project": await asyncio.to_thread(unused)})
    return CheckedPlan(plan=(await checked(services, Planning(run="", request=request)))[1])


async def checked(services: Services, planning: Planning) -> tuple[object, CompiledPlan]:
    """The plan as written, and compiled. It changes nothing."""
    request, prefix = planning.request, planning.prefix
    forecast, reason = await asyncio.to_thread(_forecast, services.store, request.project)
    project = forecast.project
    rendered = project.current_render() is not None  # If its file is gone, the step that needs it makes it again.
    compiler = Compiler(services.tools, services.guards, forecast, rendered, services.model.provider_for, reason)
    compiler.auto_approve = None if prefix else services.auto_approve  # A sub-plan is within its parent's price.

    def compile() -> tuple[object, CompiledPlan, list[GivenFile]]:
        written, outline = _outline(services, request, project, prefix)
        files: list[GivenFile] = []
        if not (prefix or request.rerun or outline.problems):
            files, compiler.done = _held_to_the_project(services, planning, outline, project)
        if request.template_name and files and project.cells and request.existing != "replace":
            outline.nodes = assembling_only(files, outline.nodes)
        plan = compiler.compile(outline, planning.authority or request.authority, approve=request.approve_plan)
        return written, plan.model_copy(update={"template": request.template_name}), files

    written, plan, files = await asyncio.to_thread(compile)
    if request.template_name or planning.from_sources:
        await refuse_unused(services.tools, services.media, files, plan, forecast.project)
    return written, plan


def _held_to_the_project(
    services: Services, planning: Planning, outline: Outline, project: Project
) -> tuple[list[GivenFile], dict[str, str]]:
    """The request's files, and the steps that are done already. Refuses what would mix two episodes."""
    request, template = planning.request, planning.request.template_name
    names = {tool_of(node) for node in leaf_nodes(outline.nodes)}
    starts_over = CLEAR_PROJECT in names or not project.cells
    ingested = given_files(services.tools, outline, Project(project.name, 0, {}) if starts_over else project)
    files = [file for file in ingested if not template or file.src in request.sources]  # It may have a logo of its own.
    if starts_over:
        return files, {}
    effects = {services.tools[name].effect for name in names if name and name in services.tools}
    delivers = not effects.isdisjoint((Effect.OUTSIDE, Effect.IRREVERSIBLE))
    if not (template or files or delivers):
        return files, {}  # Edits alone are meant each time that they are sent.
    with services.store.reading(project.name) as tx:
        if template and request.existing:
            refuse_removed(files, project, past.taken_out(tx))
        elif template:
            refuse_other_sources(files, project, past.taken_out(tx))
        elif not request.existing and planning.from_sources:
            try:
                refuse_other_versions(files, project)
            except Refusal as refusal:
                raise Stop("refused", *refusal.problems) from None  # Another plan from the producer would not help.
        elif not request.existing and delivers:
            refuse_other_versions([file for file in files if not file.is_named], project)
        return files, done_before(tx, services.tools, outline, template, adds_files=any(it.is_new for it in ingested))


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


def _outline(services: Services, request: PlanRequest, project: Project, prefix: str) -> tuple[object, Outline]:
    if request.rerun:
        with services.store.connection() as db:
            return remaining(db, services.tools, request.rerun, request.plan)
    plan = request.plan
    if template := request.template_name:
        plan = services.templates(request.template or template).plan(project.name, request.sources, request.parameters)
        plan |= {"request": request.request} if request.request else {}
    if request.existing == "replace" and project.cells and isinstance(steps := field_of(plan, "steps"), list):
        plan = {key: [{"tool": CLEAR_PROJECT}, *steps] if value is steps else value for key, value in plan.items()}
    return plan, Outline.of(plan, prefix)
