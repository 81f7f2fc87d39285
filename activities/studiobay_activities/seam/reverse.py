"""Undoing and redoing one act. Like the act itself, each is fenced, audited and safe to repeat."""

import asyncio

import structlog
from temporalio import activity

from studiobay.acts.authority import Authority
from studiobay.acts.footprint import EVERYTHING, RENDER, Footprint
from studiobay.acts.guards import Ruling, Verdict
from studiobay.acts.journal import Entry, EntryState, Inverse
from studiobay.acts.project import Cells, Changes
from studiobay.acts.rules import halted
from studiobay.acts.tool import Effect
from studiobay.base.problems import Problem, Refusal, parse
from studiobay.messages.internal import Fenced, Lease, Nothing, Reversing
from studiobay.video.timeline import Render
from studiobay_activities import faults
from studiobay_activities.seam.context import ActContext
from studiobay_activities.seam.guarding import enforce, verdict_on
from studiobay_activities.seam.perform import failure, installed
from studiobay_activities.services import Services
from studiobay_activities.store import audit, cells, halts, journal, leases, spend
from studiobay_activities.store.database import Tx

log = structlog.get_logger()

_TRIES = 4
_GONE = (EntryState.UNDONE, EntryState.ABORTED, EntryState.SKIPPED)


async def undo_act(services: Services, request: Reversing) -> Nothing:
    """An edit is undone in one commit. An outside effect takes two, around the tool's own inverse."""
    lease = request.lease

    def begin() -> tuple[Entry, Cells | None]:
        with services.store.writing(lease.project) as tx:
            entry = journal.by_number(tx, request.entry)
            if entry.state in _GONE:
                return entry, None
            leases.fence(tx, lease)
            if entry.effect is Effect.IRREVERSIBLE:
                raise Refusal(f"{entry.label} has no inverse.")
            faults.reach("before_undo", entry.tool)
            if entry.effect is Effect.EDIT or request.skip:
                return _undone(tx, lease, entry, request.skip), None
            return journal.update(tx, entry, state=EntryState.UNDOING), cells.state_at(tx, entry.inverse.revision)

    def finish(problems: list[Problem]) -> None:
        with services.store.writing(lease.project) as tx:
            leases.fence(tx, lease)
            entry = journal.by_number(tx, request.entry)
            if entry.state is EntryState.UNDOING and problems:
                told = [Problem.model_validate(services.store.redactor.data(dict(problem))) for problem in problems]
                journal.update(tx, entry, state=EntryState.UNDO_FAILED, problems=told)
                audit.record(
                    tx, "undo_failed", lease.run, f"could not undo {entry.label}: {told[0]}", entry=entry.number
                )
            elif entry.state is EntryState.UNDOING:
                _undone(tx, lease, entry, None)

    entry, state = await asyncio.to_thread(begin)
    if state is not None:
        faults.reach("after_undoing", entry.tool)
        ctx = looking(services, lease, entry, state)
        try:
            await ctx.confirm()  # An attempt that slept through its own undo, and a redo, must not undo that.
            await installed(services, entry.tool).undo(ctx.inverse, ctx)
        except Exception as error:
            problems = _last_try(error)
            await asyncio.to_thread(finish, problems)
            raise Refusal.of(problems) from error
        faults.reach("after_undo_effect", entry.tool)
        await asyncio.to_thread(finish, [])
    faults.reach("after_undone", entry.tool)
    log.info(f"undid {entry.label}")
    return Nothing()


async def redo_act(services: Services, request: Reversing) -> Nothing:
    """Restores the recorded cells. Only an outside effect, or a render that was collected, is made again."""
    lease = request.lease

    def look() -> tuple[Entry, Changes, Verdict | None]:
        with services.store.writing(lease.project) as tx:
            entry = journal.by_number(tx, request.entry)
            if entry.state is EntryState.APPLIED:
                return entry, {}, None
            leases.fence(tx, lease)
            return entry, recorded(tx, entry), _verdict(services, tx, lease, entry)

    def finish(written: Changes) -> None:
        with services.store.writing(lease.project) as tx:
            leases.fence(tx, lease)
            if (entry := journal.by_number(tx, request.entry)).state is not EntryState.APPLIED:
                journal.move(tx, entry, "redone", lease.run, written, state=EntryState.APPLIED, problems=())
                audit.record(tx, "redone", lease.run, f"redid {entry.label}", entry=entry.number)

    entry, written, verdict = await asyncio.to_thread(look)
    if verdict is not None:
        enforce(verdict, entry.step)
        if await must_run_again(services, entry, written):
            written |= await _run_again(services, lease, entry)
        await asyncio.to_thread(finish, written)
    return Nothing()


def recorded(tx: Tx, entry: Entry) -> Changes:
    return {key: cells.value_at(tx, key, entry.revision or 0) for key in entry.changed}


async def must_run_again(services: Services, entry: Entry, written: Changes) -> bool:
    if entry.changed == (RENDER,) and entry.heavy and (render := written[RENDER]):
        return not await services.media.has(Render.from_text(render).media)
    return entry.effect is Effect.OUTSIDE


def looking(services: Services, lease: Lease, entry: Entry, state: Cells) -> ActContext:
    return ActContext(services, lease, entry, state, Footprint(reads=(EVERYTHING,)))


def _undone(tx: Tx, lease: Lease, entry: Entry, skip: str | None) -> Entry:
    # Only a cell that still holds what the act wrote goes back. That is how an inverse tolerates an act that never
    # happened, a second run, and a later render.
    restored = {
        key: cells.value_at(tx, key, entry.inverse.revision)
        for key, after in recorded(tx, entry).items()
        if cells.value_at(tx, key, tx.head.revision) == after
    }
    if skip:
        audit.record(tx, "skipped", lease.run, f"left the outside effect of {entry.label}: {skip}", entry=entry.number)
        left = (Problem(message=f"Its inverse was skipped: {skip}"),)
        return journal.move(tx, entry, "undone", lease.run, restored, state=EntryState.SKIPPED, problems=left)
    if entry.revision is None:
        audit.record(tx, "aborted", lease.run, f"took back the unfinished {entry.label}", entry=entry.number)
        return journal.update(tx, entry, state=EntryState.ABORTED)
    audit.record(tx, "undone", lease.run, f"undid {entry.label}", entry=entry.number)
    return journal.move(tx, entry, "undone", lease.run, restored, state=EntryState.UNDONE, problems=())


def _verdict(services: Services, tx: Tx, lease: Lease, entry: Entry) -> Verdict:
    """Bringing cells back needs no tool, and only the kill switch stops it. An outside effect faces every guard."""
    if entry.effect is not Effect.OUTSIDE:
        reason = halts.reason(tx.db, tx.project)
        return halted(reason) if reason else Verdict(Ruling.ALLOW)
    tool = installed(services, entry.tool, entry.tool_version)
    args = parse(tool.Args, entry.args)
    verdict = verdict_on(
        services,
        tx,
        run=lease.run,
        step=entry.step,
        tool=entry.tool,
        effect=entry.effect,
        args=args.model_dump(mode="json"),
        footprint=tool.footprint(args),
        authority=Authority(),
        project=cells.project_at(tx, entry.inverse.revision),
        cost=entry.reserved,
    )
    if verdict.ruling is Ruling.PAUSE or (entry.approval and verdict.ruling is Ruling.ALLOW):
        return Verdict(Ruling.DENY, f"Doing {entry.label} again needs a new yes.", "Run it as a step of a plan.")
    return verdict


async def _run_again(services: Services, lease: Lease, entry: Entry) -> Changes:
    tool = installed(services, entry.tool, entry.tool_version)
    args = parse(tool.Args, entry.args)

    def found() -> Cells:
        with services.store.reading(lease.project) as tx:
            return cells.state_at(tx, entry.inverse.revision)

    def commit(expected: EntryState, **changes: object) -> Entry:
        with services.store.writing(lease.project) as tx:
            leases.fence(tx, lease)
            if (now := journal.by_number(tx, entry.number)).state is not expected:
                raise Fenced(f"{now.label} is {now.state} by now")
            now = journal.update(tx, now, **changes)
            spend.reserve(tx, now.effect_key, lease.run, now.step, now.reserved)
            return now

    def context(of: Entry) -> ActContext:
        return ActContext(services, lease, of, state, tool.footprint(args))

    state = await asyncio.to_thread(found)
    try:
        if tool.effect is Effect.OUTSIDE and entry.state is EntryState.UNDONE:
            fresh = {"redos": entry.redos + 1, "checkpoint": {}}
            outside = await tool.prepare(args, context(entry.model_copy(update=fresh)))
            inverse = Inverse(revision=entry.inverse.revision, outside=outside)
            entry = await asyncio.to_thread(commit, entry.state, state=EntryState.PREPARED, inverse=inverse, **fresh)
        await tool.run(args, ctx := context(entry))
    except Exception as error:
        problems = _last_try(error)
        if entry.state is EntryState.PREPARED:
            await tool.undo(entry.inverse.outside or {}, context(entry))
            await asyncio.to_thread(commit, entry.state, state=EntryState.UNDONE)
        raise Refusal.of(problems) from error
    return {key: text for key, text in ctx.project.changes.items() if key == RENDER}


def _last_try(error: Exception) -> list[Problem]:
    """What went wrong, if there is no point in trying again. Otherwise it raises, and Temporal retries."""
    if isinstance(error, Refusal):
        return error.problems
    if isinstance(error, Fenced) or activity.info().attempt < _TRIES:
        raise error
    log.error("giving up", exc_info=error)
    return [failure(error)]
