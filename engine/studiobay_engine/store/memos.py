"""What a run saw at a point where it chose its way.

After a reset the project is further on than the run is. With these, the run makes the same choices again, and so
meets its own finished acts in place of making new ones.
"""

from sqlalchemy import Connection, select

from studiobay.base.problems import M
from studiobay_engine.store.database import Tx
from studiobay_engine.store.schema import memos


def find(db: Connection, run: str, point: str, kind: type[M]) -> M | None:
    stored = db.scalar(select(memos.c.value).where(memos.c.run == run, memos.c.point == point))
    return None if stored is None else kind.model_validate(stored)


def first(tx: Tx, run: str, point: str, value: M) -> M:
    """`value`, unless the run has been at this point before."""
    if (earlier := find(tx.db, run, point, type(value))) is not None:
        return earlier
    tx.db.execute(memos.insert(), {"run": run, "point": point, "value": value})
    return value
