"""Deleting the conversations of runs that ended long ago. Their spend and their audit are in other tables."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection, Text, cast, func, select

from studiobay_engine.store.database import Store
from studiobay_engine.store.schema import exchanges, runs


def conversations_before(db: Connection, time: datetime) -> dict[str, int]:
    """Each run that ended by then and has any, with their size."""
    size = func.sum(func.length(cast(exchanges.c.messages, Text)) + func.length(cast(exchanges.c.answer, Text)))
    sizes = select(exchanges.c.run, size.label("size")).group_by(exchanges.c.run).subquery()
    ended = select(runs.c.id, runs.c.started_at, runs.c.result["ended_at"].as_string().label("ended_at"), sizes.c.size)
    return {
        run.id: int(run.size)
        for run in db.execute(ended.where(runs.c.id == sizes.c.run, runs.c.state.is_not(None)))
        # The first release kept no time of ending.
        if (datetime.fromisoformat(run.ended_at) if run.ended_at else run.started_at) <= time
    }


def prune(store: Store, ids: Iterable[str]) -> None:
    """A run's go all at once, and no writer waits for more than one run's."""
    for id in ids:
        with store.transaction() as db:
            db.execute(exchanges.delete().where(exchanges.c.run == id))
