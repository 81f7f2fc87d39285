"""How far a run has got, step by step. Watching it live costs only queries, which leave nothing in Temporal."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from studiobay.messages.status import Event, Status
from studiobay.plans.compiled import CompiledPlan, CompiledTool, leaves
from studiobay_activities.access.review_links import SHOWS_THE_ENDING
from studiobay_client import Run, StepProgress
from studiobay_worker.web.access import gate_holder, is_operator
from studiobay_worker.web.rendering import page
from studiobay_worker.web.site import Site, TheSite

router = APIRouter()

_STATES = {"started": "running", "done": "done", "skipped": "skipped", "failed": "failed"}


@dataclass(frozen=True)
class Mark:
    state: str = "ahead"
    note: str = ""
    """The latest that was said of the step."""
    fraction: float | None = None


@dataclass(frozen=True)
class RunView:
    status: Status
    events: Sequence[Event]
    plan: CompiledPlan | None
    marks: dict[str, Mark]

    def decision_at(self, gate: str) -> str | None:
        return next((event.text for event in self.events if event.kind == "decided" and event.step == gate), None)


async def watch(site: Site, id: str) -> RunView:
    run = site.studio.run(id)
    (status, events), plan, beats = await asyncio.gather(_so_far(run), site.plan_of(id), run.working_on())
    return RunView(status, events, plan, _marks(plan, status, events, beats) if plan else {})


@router.get("/progress", dependencies=[Depends(gate_holder)])
async def progress(request: Request, site: TheSite, run: str) -> Response:
    run_view = await watch(site, run)
    refuse_long_ended(request, run_view.status)
    return page(request, "progress", run_view=run_view)


def refuse_long_ended(request: Request, status: Status) -> None:
    if status.ended_at and status.ended_at + SHOWS_THE_ENDING < datetime.now(UTC) and not is_operator(request):
        raise HTTPException(403, "This link has expired: its run ended over a week ago.")


async def _so_far(run: Run) -> tuple[Status, list[Event]]:
    events: list[Event] = []
    async with aclosing(run.follow(queries_only=True)) as updates:
        async for update in updates:
            events += update.events
            if not update.more:
                break
    return update.status, events


def _marks(plan: CompiledPlan, status: Status, events: Sequence[Event], beats: list[StepProgress]) -> dict[str, Mark]:
    steps = {step.id: step for step in leaves(plan.steps)}
    marks = dict.fromkeys(steps, Mark())

    def owners(id: str | None) -> Iterator[str]:
        """Agents' calls, later passes and sub-plans have ids under their step's."""
        while id:
            if id in steps:
                yield id
            id = id.rpartition(".")[0]

    for event in events:
        for id in owners(event.step):
            state = _STATES.get(event.kind) if event.step == id else None
            says_nothing_new = event.kind in ("gate", "decided") or event.text == steps[id].summary
            marks[id] = Mark(state or marks[id].state, "" if says_nothing_new else event.text)
    waiting = {id for gate in status.gates for id in owners(gate.id)}
    for id, mark in marks.items():
        if id in waiting:
            marks[id] = replace(mark, state="waiting")
        elif mark.state == "running" and status.state not in ("running", "waiting"):
            marks[id] = replace(mark, state="stopped")
        elif mark.state == "running":
            step = steps[id]
            own = (beat.fraction for beat in beats if not isinstance(step, CompiledTool) or beat.tool == step.tool)
            marks[id] = replace(mark, fraction=next(own, None))
    return marks
