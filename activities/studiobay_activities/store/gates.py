"""Gates, and the decision that each one got."""

from typing import Any, Literal

from sqlalchemy import Connection, select

from studiobay.decision import Decision, Gate
from studiobay.model import Model
from studiobay_activities.store.database import Tx
from studiobay_activities.store.schema import gates


class StoredGate(Model):
    run: str
    id: str
    project: str
    revision: int
    gate: Gate
    state: Literal["open", "decided", "expired", "superseded"] = "open"
    decision: Decision | None = None
    consumed_by: int | None = None
    """The journal entry that its yes paid for."""


def find(db: Connection, run: str, id: str) -> StoredGate | None:
    row = db.execute(select(gates).where(gates.c.run == run, gates.c.id == id)).first()
    return StoredGate.model_validate(row._asdict()) if row else None


def still_open(db: Connection, **matching: str) -> list[StoredGate]:
    rows = db.execute(select(gates).filter_by(state="open", **matching))
    return [StoredGate.model_validate(row._asdict()) for row in rows]


def add(tx: Tx, gate: StoredGate) -> None:
    tx.db.execute(gates.insert(), dict(gate))


def update(tx: Tx, gate: StoredGate, **changes: Any) -> StoredGate:
    tx.db.execute(gates.update().where(gates.c.run == gate.run, gates.c.id == gate.id).values(**changes))
    return gate.model_copy(update=changes)
