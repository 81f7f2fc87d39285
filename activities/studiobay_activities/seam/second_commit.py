"""The second commit: state, result, cost and audit together. Or else how the act came to nothing."""

from collections.abc import Sequence

from studiobay.acts.footprint import RENDER
from studiobay.acts.journal import Entry, EntryState
from studiobay.acts.project import Project
from studiobay.acts.tool import Done, Effect
from studiobay.base.model import canonical
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import one_line
from studiobay.messages.internal import Lease
from studiobay_activities.seam.context import fence_act
from studiobay_activities.seam.first_commit import Act
from studiobay_activities.store import audit, cells, journal, publications, spend
from studiobay_activities.store.database import Store, Tx

_LARGEST_RESULT = 16 * 1024
_MOST_WARNINGS = 10


def second_commit(store: Store, lease: Lease, act: Act, project: Project, done: Done) -> Entry:
    """Gives the entry as it stands, which is another attempt's doing if that came first."""
    changes = project.changes
    if changes and act.entry.effect in (Effect.READ, Effect.IRREVERSIBLE):
        raise Refusal(f"`{act.entry.tool}` changed the project, which only a reversible tool may.", "Mend the tool.")
    # All of these enter history.
    summary, result, warnings = store.redactor.without_secrets([done.summary, done.result, list(done.warnings)])
    warnings = [one_line(warning) for warning in warnings[:_MOST_WARNINGS]]
    too_large = len(canonical(result).encode()) > _LARGEST_RESULT
    outcome = {
        "state": EntryState.APPLIED,
        "summary": one_line("; ".join([summary, *warnings])),
        "result": ({"note": "The result was too large to keep. Ask for less."} if too_large else result)
        | ({"warnings": warnings} if warnings else {}),
    }
    cost = act.entry.reserved if done.cost is None else done.cost
    with store.writing(lease.project) as tx:
        if act.entry.effect is Effect.READ:
            entry = act.entry.model_copy(update=outcome)
            _account(tx, entry, cost, once=entry.key)
            return entry
        # Whatever ends an act also changes its project's row, so an unchanged row saves reading the entry again.
        entry = act.entry if tx.head == act.head else journal.by_number(tx, act.entry.number)
        if entry.state not in (EntryState.PREPARED, EntryState.UNKNOWN):
            return entry
        fence_act(tx, lease, entry)
        # A render is cache, so what it read must never stand in the way of an undo.
        reads = () if act.footprint.writes == (RENDER,) else tuple(sorted(project.reads - {RENDER}))
        revision = tx.head.revision + bool(changes)
        footprint = {"reads": reads, "changed": tuple(changes), "revision": revision}
        entry = journal.move(tx, entry, "applied", lease.run, changes or None, problems=(), **footprint, **outcome)
        _account(tx, entry, cost, entry=entry.number, revision=revision)
    cells.remember(store, lease.project, revision, changes)
    return entry


def count_failure(store: Store, lease: Lease, act: Act) -> int:
    """Only the tool's own failures use up its retries; the death of a worker does not."""
    with store.writing(lease.project) as tx:
        entry = journal.by_number(tx, act.entry.number)
        return journal.update(tx, entry, failures=entry.failures + 1).failures


def give_up(tx: Tx, entry: Entry, problems: Sequence[Problem], *, certain: bool) -> Entry:
    """End an act that did not finish. `certain` says that nothing happened beyond what it reported."""
    if entry.state is not EntryState.PREPARED:
        return entry
    if certain and not entry.failures:
        spend.settle(tx, entry.key, 0)
    details = {"entry": entry.number, "problems": [str(problem) for problem in problems]}
    problems = tuple(problems)
    if entry.effect is Effect.IRREVERSIBLE and _reported(tx, entry):
        audit.record(tx, "executed", entry.run, f"went out, but did not finish: {entry.summary}", **details)
        applied = {"state": EntryState.APPLIED, "revision": tx.head.revision, "problems": problems}
        return journal.move(tx, entry, "applied", entry.run, None, **applied)
    if entry.effect is Effect.IRREVERSIBLE and not certain:
        audit.record(tx, "unknown", entry.run, f"cannot tell whether it happened: {entry.summary}", **details)
        return journal.update(tx, entry, state=EntryState.UNKNOWN, problems=problems)
    audit.record(tx, "aborted", entry.run, f"did not {entry.summary}", **details)
    return journal.update(tx, entry, state=EntryState.ABORTED, problems=problems)


def _reported(tx: Tx, entry: Entry) -> bool:
    return any(entry.number in (found.entry, found.retracted_by) for found in publications.listed(tx))


def _account(tx: Tx, act: Entry, cost: int, **details: object) -> None:
    if cost or act.reserved:
        spend.reserve(tx, act.key, act.run, act.step, cost)
        spend.settle(tx, act.key, cost)
    audit.record(tx, "executed", act.run, act.summary, step=act.step, tool=act.tool, cost=cost, **details)
