"""What a run has changed since a person last looked."""

from dataclasses import dataclass

from studiobay.acts.diff import Change, diff
from studiobay.acts.journal import Entry, EntryState
from studiobay.acts.tool import Effect
from studiobay_engine.store import cells, gates, journal, runs
from studiobay_engine.store.database import Tx
from studiobay_engine.store.gates import StoredGate
from studiobay_worker.web.gate_order import loop_of


@dataclass(frozen=True)
class ChangesSince:
    is_since_a_pass: bool
    """Or else they are since the run, or its loop, began."""
    differences: list[Change]
    """Between the cut then and the cut now."""
    acts: list[Entry]
    """Those that made the differences, oldest first. One that is undone made them by being taken back."""


def changes_before(tx: Tx, asking: StoredGate) -> ChangesSince:
    answered = [it for it in gates.listed(tx.db, run=asking.run, state="decided") if it.gate.kind == "review"]
    if asking.gate.kind == "review":
        since = asking.gate.subject["since_revision"]
        is_since_a_pass = loop_of(asking.id, answered) != asking.id
    else:
        first = runs.get(tx.db, asking.run).first_revision
        since = max((it.revision for it in answered), default=asking.revision if first is None else first)
        is_since_a_pass = bool(answered)
    differences = diff(cells.project_at(tx, since), cells.project_at(tx, asking.revision))
    keys, moved = {it.key for it in differences}, journal.moved_since(tx, since)

    def matters(entry: Entry) -> bool:
        state_now = EntryState.APPLIED if (entry.revision or 0) > since else EntryState.UNDONE
        shows = entry.effect is not Effect.EDIT or not keys.isdisjoint(entry.changed)
        return entry.number in moved and entry.state is state_now and shows

    return ChangesSince(is_since_a_pass, differences, list(filter(matters, reversed(journal.of_run(tx, asking.run)))))
