"""What an operator does to runs from outside: the kill switch, settling an unknown outcome, and listing them."""

import asyncio

from temporalio import activity

from studiobay.acts.journal import EntryState
from studiobay.acts.publication import Publication
from studiobay.acts.tool import Effect
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import counted
from studiobay.messages.internal import RECHECK
from studiobay.messages.replies import Report, RunLine, RunsPage
from studiobay.messages.requests import HaltRequest, HaltSignal, ResolveRequest, RunsRequest
from studiobay_activities.peers import is_running, signal_all
from studiobay_activities.seam.second_commit import give_up
from studiobay_activities.store import audit, gates, halts, journal, publications, runs
from studiobay_activities.store.database import Store, project_names


async def halt(store: Store, request: HaltRequest) -> Report:
    scope, by = request.project or "everything", activity.info().workflow_id or ""

    def commit() -> list[str]:
        with store.catalogue() as db:
            if request.lift:
                halts.lift(db, request.project)
            else:
                halts.throw(db, request.project, str(request))
            for project in [request.project] if request.project else project_names(db):
                with store.locked(db, project) as tx:
                    text = f"{request.by} lifted the halt of {scope}" if request.lift else f"{scope}: {request}"
                    audit.record(tx, "lifted" if request.lift else "halted", by, text, once=scope)
            if request.lift and request.project and (wider := halts.reason(db, request.project)):
                raise Refusal(f"Everything is halted. {wider}", "`studiobay halt --lift` lifts that.")
            return [] if request.lift else runs.unfinished(db, request.project)

    running = await asyncio.to_thread(commit)
    stopped = await signal_all(running, "halt", HaltSignal(by=request.by, reason=request.reason))
    summary = f"lifted the halt of {scope}" if request.lift else f"halted {scope}, stopping {counted(stopped, 'run')}"
    return Report(project=request.project or "", summary=summary)


async def resolve(store: Store, request: ResolveRequest) -> Report:
    live = request.outcome == "live"

    def owner() -> str:
        with store.reading(request.project) as tx:
            return journal.by_number(tx, request.entry).run

    def commit(abandoned: bool) -> Report:
        with store.writing(request.project) as tx:
            entry = journal.by_number(tx, request.entry)
            if abandoned and entry.effect is Effect.IRREVERSIBLE:
                entry = give_up(tx, entry, [Problem(message="The run was terminated during this act.")], certain=False)
            summary = f"{request.by} says that {entry.label} {'happened' if live else 'did not happen'}"
            if entry.state is EntryState.UNKNOWN:
                audit.record(tx, "resolved", entry.run, summary, entry=entry.number, url=request.url)
                if live:
                    applied = {"state": EntryState.APPLIED, "revision": tx.head.revision, "problems": ()}
                    journal.move(tx, entry, "applied", entry.run, None, **applied)
                else:
                    problem = Problem(message=f"{request.by} says that it did not happen.", hint="Run that step again.")
                    journal.update(tx, entry, state=EntryState.ABORTED, problems=(problem,))
                if live and "media" in entry.subject:
                    if request.url is None:
                        raise Refusal("Say where it is.", "Give its URL.")
                    told = {"url": request.url, "entry": entry.number, "notes": [f"Confirmed by {request.by}."]}
                    publications.save(
                        tx, entry.run, Publication.model_validate(entry.subject | told | {"visibility": ""})
                    )
            elif entry.state is not (EntryState.APPLIED if live else EntryState.ABORTED):
                raise Refusal(f"The outcome of {entry.label} is known: it is {entry.state}.")
            return Report(project=tx.project, summary=summary, live=publications.live(tx))

    run = await asyncio.to_thread(owner)
    report = await asyncio.to_thread(commit, not await is_running(run))
    await signal_all([run], RECHECK)
    return report


async def list_runs(store: Store, request: RunsRequest) -> RunsPage:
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
        if line.state not in ("running", "waiting") or await is_running(line.run):
            lines.append(line)
        elif not request.waiting:
            lines.append(line.model_copy(update={"state": "terminated", "gates": ()}))
    return RunsPage(runs=lines, next=request.after + request.limit if len(found) == request.limit else None)
