"""Points in a project's past: snapshots, revisions and dates."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import func, select

from studiobay.acts.reports import SnapshotView
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean
from studiobay.base.times import parse_moment
from studiobay_engine.store.database import Tx, now
from studiobay_engine.store.schema import moves, snapshots

_REVISION = re.compile(r"[rR]?([0-9]{1,9})")


@dataclass(frozen=True)
class Point:
    revision: int
    moved: int
    """Orders it against acts that make no revision, such as a publish."""
    label: str


def resolve(tx: Tx, spelling: str | None) -> Point:
    """A snapshot's name comes first, so no name is forbidden."""
    if spelling is None:
        return Point(tx.head.revision, tx.head.moves, f"revision {tx.head.revision}")
    if named := tx.db.execute(select(snapshots).filter_by(project=tx.project, name=spelling)).first():
        return Point(named.revision, named.moved, named.name)
    if number := _REVISION.fullmatch(spelling.strip()):
        return _at_revision(tx, int(number[1]))
    if moment := parse_moment(spelling):
        return _at_moment(tx, moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    hint = did_you_mean(spelling, (snapshot.name for snapshot in listed(tx)))
    raise Refusal(f"{tx.project} has no snapshot `{spelling}`.", f"{hint} A revision or a date (2031-03-01) works too.")


def listed(tx: Tx) -> list[SnapshotView]:
    rows = tx.db.execute(select(snapshots).filter_by(project=tx.project).order_by(snapshots.c.at))
    return [SnapshotView.model_validate(row._asdict()) for row in rows]


def snapshot(tx: Tx, name: str, *, automatic: bool = False) -> int:
    """The revision that the name stands for. A name that is taken keeps its meaning."""
    taken: int | None = tx.db.scalar(select(snapshots.c.revision).filter_by(project=tx.project, name=name))
    if taken is not None:
        return taken
    point = {"revision": tx.head.revision, "moved": tx.head.moves, "at": now()}
    tx.db.execute(snapshots.insert(), {"project": tx.project, "name": name, "automatic": automatic, **point})
    return tx.head.revision


def _at_revision(tx: Tx, revision: int) -> Point:
    first, last = tx.head.first_revision, tx.head.revision
    if not first <= revision <= last:
        raise Refusal(f"{tx.project} has no revision {revision}.", f"Its revisions go from {first} to {last}.")
    made_at = tx.db.scalar(select(func.min(moves.c.seq)).filter_by(project=tx.project, revision=revision))
    return Point(revision, made_at if made_at and revision > first else 0, f"revision {revision}")


def _at_moment(tx: Tx, moment: datetime) -> Point:
    label = moment.isoformat(" ", "seconds")
    if moment < tx.head.created_at:
        raise Refusal(f"{tx.project} did not exist yet at {label}.", f"It was made at {tx.head.created_at:%F %T} UTC.")
    query = select(moves).where(moves.c.project == tx.project, moves.c.at <= moment).order_by(moves.c.seq.desc())
    last = tx.db.execute(query.limit(1)).first()
    return Point(last.revision, last.seq, label) if last else Point(tx.head.first_revision, 0, label)
