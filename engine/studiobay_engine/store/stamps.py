"""A cheap way to learn whether anything has happened."""

from typing import Any

from sqlalchemy import Connection, func, select

from studiobay.base.model import digest
from studiobay_engine.store.schema import derived, gates, halts, lease_queue, projects, runs, snapshots


def stamp(db: Connection, project: str | None) -> str:
    """It changes with that project's acts, runs, gates and derived cells; or with any project's."""
    counts: list[tuple[Any, Any]] = [
        (projects.c.name, select(func.count(), func.sum(projects.c.moves + projects.c.audit_length))),
        (runs.c.project, select(func.count(), func.count(runs.c.state), func.count(runs.c.compiled_plan))),
        (gates.c.project, select(func.count()).where(gates.c.state == "open")),
        (derived.c.project, select(func.count(), func.sum(derived.c.serial))),
        (lease_queue.c.project, select(func.count()).select_from(lease_queue)),
        (snapshots.c.project, select(func.count()).select_from(snapshots)),
    ]
    queries = [query if project is None else query.where(name == project) for name, query in counts]
    return digest([[str(row) for row in db.execute(query)] for query in (*queries, select(halts))])
