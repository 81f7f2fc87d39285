"""One writer a project. Each grant has a new epoch, and a commit with any other is refused.

A lease expires unless it is renewed. It still holds then, until another takes it for that of a dead process.
"""

from datetime import timedelta

from sqlalchemy import Connection, func, or_, select

from studiobay.acts.calls import SESSION, Busy, Fenced, Lease, Stop, superseded
from studiobay.base.problems import Problem
from studiobay_engine.store import runs
from studiobay_engine.store.database import Tx, now
from studiobay_engine.store.schema import lease_queue, projects
from studiobay_engine.store.schema import runs as run_rows


def fence(tx: Tx, lease: Lease) -> None:
    if not renew(tx, lease):
        raise Fenced(f"{lease.run} no longer holds {tx.project} at epoch {lease.epoch}")


def renew(tx: Tx, lease: Lease) -> bool:
    if is_held := (tx.head.holder, tx.head.epoch) == (lease.run, lease.epoch):
        tx.head.expires_at = now() + timedelta(seconds=tx.store.lease_s)
    return is_held


def expire(tx: Tx, lease: Lease) -> None:
    """Unlike `free`, it has whoever comes next recover what is half done."""
    if renew(tx, lease):
        tx.head.expires_at = None


def has_expired(tx: Tx) -> bool:
    if tx.head.holder is None or tx.head.expires_at is None:
        return tx.head.holder is not None
    return tx.head.expires_at <= now() and not tx.store.is_just_back


def grant(tx: Tx, run: str) -> Lease:
    """Whoever held it is fenced out."""
    tx.head.holder = run
    tx.head.epoch += 1
    renew(tx, lease := Lease(run=run, project=tx.project, epoch=tx.head.epoch, since=tx.head.revision))
    return lease


def check_free(tx: Tx) -> None:
    if tx.head.holder is not None:
        raise Busy


def take_now(tx: Tx, run: str) -> Lease:
    """For what is brief, and so takes no place in the line."""
    check_free(tx)
    return grant(tx, run)


def free(tx: Tx, lease: Lease) -> None:
    if renew(tx, lease):
        tx.head.holder = tx.head.expires_at = None


def line(tx: Tx) -> list[str]:
    """The holder, then those that wait, in the order they came."""
    waiting = select(lease_queue.c.run).where(lease_queue.c.project == tx.project).order_by(lease_queue.c.ticket)
    return [*filter(None, [tx.head.holder]), *tx.db.scalars(waiting)]


def queued(db: Connection) -> set[str]:
    """The runs that wait their turn, at any project."""
    return set(db.scalars(select(lease_queue.c.run)))


def take(tx: Tx, run: str, inherit_from: str | None = None, *, only_queue: bool = False) -> Lease | None:
    """The lease, or else a place in the line. A run's own compensation goes ahead of all who wait."""
    record = runs.get(tx.db, run)
    if record.result is not None:
        raise Stop("failed", Problem(message=f"{run} has ended already."))
    if tx.head.holder != run:
        if record.seen_revision not in (None, tx.head.revision):
            raise superseded(tx.project)
        ahead = line(tx)
        is_next = tx.head.holder in (None, inherit_from) if inherit_from else ahead[:1] in ([], [run])
        if only_queue or not is_next:
            if run not in ahead:
                ticket = 0 if inherit_from else (tx.db.scalar(select(func.max(lease_queue.c.ticket))) or 0) + 1
                tx.db.execute(lease_queue.insert(), {"project": tx.project, "run": run, "ticket": ticket})
            return None
        for leaving in filter(None, (inherit_from, run)):
            release(tx, leaving)
        grant(tx, run)
    if record.first_revision is None:
        runs.update(tx.db, run, first_revision=tx.head.revision)
    since = tx.head.revision if record.first_revision is None else record.first_revision
    return Lease(run=run, project=tx.project, epoch=tx.head.epoch, since=since)


def release(tx: Tx, run: str) -> None:
    """The lease, or a place in the line."""
    tx.db.execute(lease_queue.delete().where(lease_queue.c.project == tx.project, lease_queue.c.run == run))
    if tx.head.holder == run:
        tx.head.holder = tx.head.expires_at = None
        runs.update(tx.db, run, seen_revision=tx.head.revision)


def left_by_sessions(db: Connection) -> list[str]:
    """The projects whose lease has expired in the hands of a session, or of one of its calls."""
    of_a_session = or_(run_rows.c.workflow == SESSION, run_rows.c.session.is_not(None))
    query = select(projects.c.name).where(projects.c.holder == run_rows.c.id, of_a_session)
    return list(db.scalars(query.where(or_(projects.c.expires_at.is_(None), projects.c.expires_at <= now()))))
