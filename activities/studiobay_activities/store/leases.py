"""One writer a project. Each grant has a new epoch, and a commit with any other is refused."""

from sqlalchemy import func, select

from studiobay.base.problems import Problem
from studiobay.messages.internal import Fenced, Lease, Stop, superseded
from studiobay_activities.store import runs
from studiobay_activities.store.database import Tx
from studiobay_activities.store.schema import lease_queue


def fence(tx: Tx, lease: Lease) -> None:
    if (tx.head.holder, tx.head.epoch) != (lease.run, lease.epoch):
        raise Fenced(f"{lease.run} no longer holds {tx.project} at epoch {lease.epoch}")


def line(tx: Tx) -> list[str]:
    """The holder, then those that wait, in the order they came."""
    waiting = select(lease_queue.c.run).where(lease_queue.c.project == tx.project).order_by(lease_queue.c.ticket)
    return [*filter(None, [tx.head.holder]), *tx.db.scalars(waiting)]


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
            give_up(tx, leaving)
        tx.head.holder = run
        tx.head.epoch += 1
    if record.first_revision is None:
        runs.update(tx.db, run, first_revision=tx.head.revision)
    since = tx.head.revision if record.first_revision is None else record.first_revision
    return Lease(run=run, project=tx.project, epoch=tx.head.epoch, since=since)


def give_up(tx: Tx, run: str) -> None:
    """The lease, or a place in the line."""
    tx.db.execute(lease_queue.delete().where(lease_queue.c.project == tx.project, lease_queue.c.run == run))
    if tx.head.holder == run:
        tx.head.holder = None
        runs.update(tx.db, run, seen_revision=tx.head.revision)
