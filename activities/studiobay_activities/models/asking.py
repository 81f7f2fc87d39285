"""The agents' activities. This module imports no model library, so a worker that never asks one never loads it."""

import asyncio

from studiobay.acts.project import Project
from studiobay.base.problems import Problem
from studiobay.messages.agents import DRAFT, Answer, Cut, Look, Question
from studiobay.messages.internal import RunId, Stop
from studiobay.plans.compiler import compile_tool
from studiobay.video.timeline import Asset
from studiobay_activities.operations.showing import render_status
from studiobay_activities.seam.facts import run_facts
from studiobay_activities.services import Services
from studiobay_activities.store import cells, exchanges, memos


async def ask_model(services: Services, question: Question) -> Answer:
    """A question that has been answered once is never sent again: not by a retry, and not after a reset."""

    def answered() -> Answer | None:
        with services.store.connection() as db:
            return exchanges.answer_to(db, question.key)

    answer = await asyncio.to_thread(answered) or await _ask(services, question)
    return answer.model_copy(
        update={"facts": await run_facts(services.store, services.media, question.lease, with_live=False)}
    )


async def look_at_cut(services: Services, look: Look) -> Cut:
    project = await asyncio.to_thread(_project, services, look)
    render = await render_status(services.media, project)
    now = Cut(
        revision=project.revision,
        seconds=float(project.seconds),
        media=render.sha256 if render else None,
        draft=compile_tool(services.tools["render"], "", DRAFT, "render a draft for review"),
        measure=compile_tool(services.tools["measure_render"], "", {}, "measure the draft"),
    )

    def first_seen() -> Cut:
        with services.store.writing(look.project) as tx:
            return memos.first(tx, look.run, look.id, now)

    cut = await asyncio.to_thread(first_seen)
    return cut.model_copy(update={"past": cut.revision != now.revision})


async def _ask(services: Services, question: Question) -> Answer:
    project = await asyncio.to_thread(_project, services, question.lease)
    if question.commission.starts_over:
        project = Project(project.name, project.revision, {})
    if question.role == "producer" and not question.commission.sources and not project.all(Asset):
        raise Stop(
            "needs_clarification",
            Problem(message=f"No footage was given, and {project.name} has none.", hint="Run it again with the files."),
            questions=("Which recordings should it be made from?",),
        )
    provider = await asyncio.to_thread(services.model.provider_for, question.authority)
    from studiobay_activities.models.exchange import Exchange

    return await Exchange(services, provider, question, project).answer()


def _project(services: Services, run: RunId) -> Project:
    with services.store.reading(run.project) as tx:
        return cells.project_at(tx)
