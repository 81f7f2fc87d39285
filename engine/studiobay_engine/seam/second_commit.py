"""The second commit: state, result, cost and audit together. Or else how the act came to nothing."""

from collections.abc import Sequence
from typing import Any

from studiobay.acts.audit import digests_of
from studiobay.acts.calls import Outcome
from studiobay.acts.journal import Entry, EntryState
from studiobay.acts.project import Changes, Project, derived_kinds
from studiobay.acts.tool import Done, Effect
from studiobay.base.problems import Problem
from studiobay.base.spelling import one_line
from studiobay_engine.seam.context import fence_act
from studiobay_engine.seam.open_act import OpenAct, SingleCall, outcome_of
from studiobay_engine.store import audit, derived, journal, leases, publications, spend
from studiobay_engine.store.database import Tx

_MOST_WARNINGS = 10


def second_commit(tx: Tx, act: OpenAct, project: Project, done: Done) -> tuple[Entry, Outcome | None]:
    """Gives the entry as it stands, which is another attempt's doing if that came first, and any kept reply."""
    changes, kinds = project.changes, derived_kinds()
    made = [kinds[key].from_text(text) for key in list(changes) if key in kinds and (text := changes.pop(key))]
    summary, result, warnings = tx.store.redactor.without_secrets([done.summary, done.result, list(done.warnings)])
    warnings = [one_line(warning) for warning in warnings[:_MOST_WARNINGS]]
    parts = [f"the {kind} is a part: {part}" for kind, part in act.parts.items()]
    told = {
        "state": EntryState.APPLIED,
        "summary": one_line("; ".join([summary, *parts, *warnings])),
        "result": result | ({"warnings": warnings} if warnings else {}),
    }
    cost = act.entry.reserved if done.cost is None else done.cost
    if not act.entry.effect.is_act:
        entry = act.entry.model_copy(update=told | {"revision": project.revision})
        _account(tx, entry, cost, {}, once=entry.key)
    else:
        # Whatever ends an act also changes its project's row, so an unchanged row saves reading the entry again.
        entry = act.entry if tx.head == act.head else journal.by_number(tx, act.entry.number)
        if entry.state not in (EntryState.PREPARED, EntryState.UNKNOWN):
            return entry, None
        fence_act(tx, act.lease, entry)
        if entry.redos:
            entry = redone(tx, entry, act.lease.run, result=told["result"])
            spend.settle(tx, entry.effect_key, cost)
        else:
            revision = tx.head.revision + bool(changes)
            footprint = {"reads": tuple(sorted(project.reads)), "changed": tuple(changes), "revision": revision}
            entry = journal.move(tx, entry, "applied", entry.run, changes or None, problems=(), **footprint, **told)
            _account(tx, entry, cost, changes, entry=entry.number, revision=revision)
    for cell in made:
        derived.keep(tx, cell, project, entry)
    if isinstance(act.call, SingleCall):
        leases.free(tx, act.lease)
    elif entry.effect.is_act:
        return entry, None
    return entry, act.keep_reply(tx, outcome_of(act.call, entry))


def redone(tx: Tx, entry: Entry, run: str, **changes: Any) -> Entry:
    """The cells come back as they were recorded."""
    anew = digests_of(changes["result"], {}) if "result" in changes else {}
    audit.record(tx, "redone", run, f"redid {entry.label}", entry=entry.number, **anew)
    written = journal.recorded(tx, entry)
    return journal.move(tx, entry, "redone", run, written, state=EntryState.APPLIED, problems=(), **changes)


def count_failure(tx: Tx, number: int) -> int:
    """Only the tool's own failures use up its retries; the death of a worker does not."""
    entry = journal.by_number(tx, number)
    return journal.update(tx, entry, failures=entry.failures + 1).failures


def postpone(tx: Tx, entry: Entry) -> None:
    """The tool has asked to be run again, which even one that runs at most once then is."""
    journal.update(tx, entry, attempt=None)


def abandon(tx: Tx, entry: Entry, problems: Sequence[Problem], *, certain: bool) -> Entry:
    """End an act that did not finish. `certain` says that nothing happened beyond what it reported."""
    if entry.state is not EntryState.PREPARED:
        return entry
    if certain and not entry.failures:
        spend.settle(tx, entry.effect_key, 0)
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
    return journal.update(tx, entry, state=EntryState.UNDONE if entry.redos else EntryState.ABORTED, problems=problems)


def _reported(tx: Tx, entry: Entry) -> bool:
    return any(entry.number in (found.entry, found.retracted_by) for found in publications.listed(tx))


def _account(tx: Tx, done: Entry, cost: int, changes: Changes, **details: Any) -> None:
    if cost or done.reserved:
        spend.reserve(tx, done.key, done.run, done.step, cost)
        spend.settle(tx, done.key, cost)
    details |= {"step": done.step, "tool": done.tool, "cost": cost} | digests_of(done.result, changes)
    audit.record(tx, "executed", done.run, done.summary, **details)
