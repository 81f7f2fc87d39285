"""Undoing and redoing one act. Like the act itself, each is fenced, audited and safe to repeat."""

from studiobay.acts.calls import Attempt, CallStep, Fenced, Lease, Stop
from studiobay.acts.journal import Entry, EntryState
from studiobay.acts.project import Project
from studiobay.acts.reversal import MoveRequest
from studiobay.acts.rules import halted
from studiobay.acts.tool import Effect
from studiobay.base.problems import Problem, Refusal
from studiobay_engine.seam import faults
from studiobay_engine.seam.attempts import TRIES
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.context import ActContext, check_uncovered
from studiobay_engine.seam.failures import failure, log, try_again
from studiobay_engine.seam.open_act import RedoCall
from studiobay_engine.seam.perform import perform
from studiobay_engine.seam.second_commit import redone
from studiobay_engine.store import audit, cells, halts, journal, leases, outside
from studiobay_engine.store.database import Tx
from studiobay_engine.store.outages import Outage

_GONE = (EntryState.UNDONE, EntryState.ABORTED, EntryState.SKIPPED)


async def undo_act(engine: Components, request: MoveRequest, attempt: Attempt) -> None:
    """An edit is undone in one commit. An outside effect takes two, around the tool's own inverse."""
    lease = request.lease
    entry, found = await engine.store.write(lease.project, _begin_undo, request)
    if found is not None:
        faults.reach("after_undoing", entry.tool)
        try:
            with engine.renewer.renewing(lease):
                await ActContext(engine, lease, entry, found, attempt).take_back()
        except (Fenced, Outage):
            raise
        except Exception as error:
            if not isinstance(error, Refusal):
                if attempt.failures + 1 < TRIES:
                    raise try_again(error) from error
                log.exception("giving up")
            problems = error.problems if isinstance(error, Refusal) else [failure(error)]
            await engine.store.write(lease.project, _finish_undo, request, problems)
            raise Refusal.of(problems) from error
        faults.reach("after_undo_effect", entry.tool)
        await engine.store.write(lease.project, _finish_undo, request, [])
    faults.reach("after_undone", entry.tool)


async def redo_act(engine: Components, request: MoveRequest, attempt: Attempt) -> None:
    """Recorded cells come back with no tool. An outside effect is made again as it first was, guards and all."""
    lease = request.lease

    def restore(tx: Tx) -> Entry:
        entry = journal.by_number(tx, request.entry)
        if entry.state is EntryState.APPLIED or entry.effect is Effect.OUTSIDE:
            return entry
        leases.fence(tx, lease)
        if reason := halts.reason(tx.db, tx.project):
            raise Stop("halted", halted(reason).problem(entry.step))
        return redone(tx, entry, lease.run)

    entry = await engine.store.write(lease.project, restore)
    if entry.state is not EntryState.APPLIED:
        retries = engine.tool_of(entry, entry.tool_version).retries
        step = CallStep(id=entry.step, tool=entry.tool, version=entry.tool_version, args=entry.args, retries=retries)
        await perform(
            engine, RedoCall(lease=lease, step=step, authority=request.authority, entry=entry.number), attempt
        )


def _begin_undo(tx: Tx, request: MoveRequest) -> tuple[Entry, Project | None]:
    """With the project as the act found it, if the tool's own inverse has yet to run."""
    entry = journal.by_number(tx, request.entry)
    if entry.state in _GONE:
        return entry, None
    leases.fence(tx, request.lease)
    if entry.effect is Effect.IRREVERSIBLE:
        raise Refusal(f"{entry.label} has no inverse.")
    faults.reach("before_undo", entry.tool)
    if entry.effect is not Effect.OUTSIDE or request.skip:
        return _undone(tx, request.lease, entry, request.skip), None
    outside.take_up(tx, entry.number)
    check_uncovered(tx, entry)
    return journal.update(tx, entry, state=EntryState.UNDOING), cells.project_at(tx, entry.inverse.revision, entry.run)


def _finish_undo(tx: Tx, request: MoveRequest, problems: list[Problem]) -> None:
    leases.fence(tx, lease := request.lease)
    entry = journal.by_number(tx, request.entry)
    if entry.state is EntryState.UNDOING and problems:
        told = tx.store.redactor.problems(problems)
        journal.update(tx, entry, state=EntryState.UNDO_FAILED, problems=told)
        audit.record(tx, "undo_failed", lease.run, f"could not undo {entry.label}: {told[0]}", entry=entry.number)
    elif entry.state is EntryState.UNDOING:
        _undone(tx, lease, entry, None)


def _undone(tx: Tx, lease: Lease, entry: Entry, skip: str | None) -> Entry:
    # Only a cell that still holds what the act wrote goes back. That is how an inverse tolerates an act that never
    # happened, and a second run.
    restored = {
        key: cells.value_at(tx, key, entry.inverse.revision)
        for key, after in journal.recorded(tx, entry).items()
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
