"""Gates, and the decision that each one got."""

from typing import Any

from sqlalchemy import Connection, select

from studiobay.acts.decision import Decision, Gate, Rejection
from studiobay.base.model import Model
from studiobay.base.money import Micros, to_micros
from studiobay.messages.internal import GateState
from studiobay_activities.store.database import Tx
from studiobay_activities.store.schema import gates


class StoredGate(Model):
    run: str
    id: str
    project: str
    revision: int
    gate: Gate
    state: GateState = "open"
    decision: Decision | None = None
    consumed_by: int | None = None
    """The journal entry that its yes paid for."""


def find(db: Connection, run: str, id: str) -> StoredGate | None:
    row = db.execute(select(gates).where(gates.c.run == run, gates.c.id == id)).first()
    return StoredGate.model_validate(row._asdict()) if row else None


def listed(db: Connection, **matching: str) -> list[StoredGate]:
    return [StoredGate.model_validate(row._asdict()) for row in db.execute(select(gates).filter_by(**matching))]


def still_open(db: Connection, **matching: str) -> list[StoredGate]:
    return listed(db, state="open", **matching)


def rejection(db: Connection, run: str) -> Rejection | None:
    decisions = (gate.decision for gate in listed(db, run=run, state="decided"))
    no = next((it for it in decisions if it and it.decision == "reject"), None)
    return Rejection(gate=no.gate, by=no.by, reason=no.reason) if no else None


def spent_at_last_decision(db: Connection, run: str) -> Micros:
    return to_micros(max((stored.gate.spent_usd for stored in listed(db, run=run, state="decided")), default=0))


def add(tx: Tx, gate: StoredGate) -> None:
    tx.db.execute(gates.insert(), dict(gate))


def update(tx: Tx, gate: StoredGate, /, **changes: Any) -> StoredGate:
    tx.db.execute(gates.update().where(gates.c.run == gate.run, gates.c.id == gate.id).values(**changes))
    return gate.model_copy(update=changes)
