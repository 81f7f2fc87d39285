"""What an operator does to runs from outside: the kill switch, settling an unknown outcome, and listing them."""

import asyncio

from studiobay.acts.calls import SESSION
from studiobay.acts.reports import Report
from studiobay.acts.requests import HaltRequest, HaltSignal, ResolveRequest
from studiobay.base.spelling import counted
from studiobay.messages.internal import RECHECK
from studiobay.messages.operations import STOP_CALLS
from studiobay.messages.replies import RunLine, RunsPage
from studiobay.messages.requests import RunsRequest
from studiobay_activities.runs.peers import Peers
from studiobay_engine.engine import Engine
from studiobay_engine.operations import control
from studiobay_engine.store import gates, journal, runs
from studiobay_engine.store.database import Store


async def halt(store: Store, peers: Peers, request: HaltRequest, by: str) -> Report:
    running, scope = await asyncio.to_thread(control.halt, store, request, by), request.project or "everything"
    stopped = await peers.signal(running, "halt", HaltSignal(by=request.by, reason=request.reason))
    await peers.signal(
        () if request.lift else await store.query(runs.unfinished, request.project, SESSION), STOP_CALLS.name
    )
    summary = f"lifted the halt of {scope}" if request.lift else f"halted {scope}, stopping {counted(stopped, 'run')}"
    return Report(project=request.project or "", summary=summary)


async def resolve(engine: Engine, peers: Peers, request: ResolveRequest) -> Report:
    run = (await engine.store.read(request.project, journal.by_number, request.entry)).run
    abandoned = not await peers.is_running(run)
    report = await engine.store.write(request.project, control.resolve, engine, request, abandoned=abandoned)
    await peers.signal([run], RECHECK)
    return report


async def list_runs(store: Store, peers: Peers, request: RunsRequest) -> RunsPage:
    def look() -> list[RunLine]:
        with store.connection() as db:
            return [
                RunLine(
                    run=row.id,
                    project=row.project,
                    state=row.state or ("waiting" if row.waiting else "running"),
                    started_at=row.started_at,
                    # Without their subjects and warnings, which the run's status has, so that a page stays small.
                    gates=tuple(
                        stored.gate.model_copy(update={"subject": {}, "warnings": ()})
                        for stored in (gates.still_open(db, run=row.id) if row.waiting else ())
                    ),
                )
                for row in runs.listing(db, request.project, request.waiting, request.after, request.limit)
            ]

    found, lines = await asyncio.to_thread(look), []
    for line in found:
        # A terminated workflow has no chance to tell the store.
        if line.state not in ("running", "waiting") or await peers.is_running(line.run):
            lines.append(line)
        elif not request.waiting:
            lines.append(line.model_copy(update={"state": "terminated", "gates": ()}))
    return RunsPage(runs=lines, next=request.after + request.limit if len(found) == request.limit else None)
