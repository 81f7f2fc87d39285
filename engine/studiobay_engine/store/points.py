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

_REVISION = re.compile(r"(?:r|revision/)?([0-9]{1,9})", re.IGNORECASE)
_BEFORE = "before-"


@dataclass(frozen=True)
class Point:
    revision: int
    moved: int
    """Orders it against acts that make no revision, such as a publish."""
    label: str


def resolve(tx: Tx, spelling: str | None) -> Point:
    """A spelling that could mean two points is refused. No name holds a `/`, so `snapshot/NAME` means only one."""
    if spelling is None:
        return Point(tx.head.revision, tx.head.moves, f"revision {tx.head.revision}")
    kind, _, name = spelling.partition("/")
    if kind == "snapshot" and (point := _snapshot(tx, name)):
        return point
    named, other = _snapshot(tx, spelling), None
    try:
        other = _unnamed(tx, spelling)
    except Refusal:
        if named is None:
            raise
    if named and other and named.revision != other.revision:
        message = f"`{spelling}` is a snapshot of revision {named.revision}, and also means revision {other.revision}."
        raise Refusal(message, f"Write `snapshot/{spelling}` for the one, or `revision/{other.revision}`.")
    if point := named or other:
        return point
    hint = did_you_mean(spelling, (snapshot.name for snapshot in listed(tx)))
    raise Refusal(f"{tx.project} has no snapshot `{spelling}`.", f"{hint} A revision or a date (2031-03-01) works too.")


def check_name(name: str) -> None:
    if kind := "a revision" if _REVISION.fullmatch(name.strip()) else parse_moment(name) and "a date":
        raise Refusal(f"`{name}` would be taken for {kind}.", f"Put a word in the name, as in `cut-{name.strip()}`.")


def snapshot_run(tx: Tx, run: str) -> None:
    """If someone has given its name to another revision, it gets one that nobody can give."""
    if snapshot(tx, _BEFORE + run, automatic=True) != tx.head.revision:
        snapshot(tx, f"run/{run}", automatic=True)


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


def _snapshot(tx: Tx, name: str) -> Point | None:
    row = tx.db.execute(select(snapshots).filter_by(project=tx.project, name=name)).first()
    return Point(row.revision, row.moved, row.name) if row else None


def _unnamed(tx: Tx, spelling: str) -> Point | None:
    if number := _REVISION.fullmatch(spelling.strip()):
        return _at_revision(tx, int(number[1]))
    if moment := parse_moment(spelling):
        return _at_moment(tx, moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return _snapshot(tx, f"run/{spelling.removeprefix(_BEFORE)}") if spelling.startswith(_BEFORE) else None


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
    moment = min(moment, datetime.max.replace(tzinfo=UTC))  # With its offset, it may lie past the last day in UTC.
    query = select(moves).where(moves.c.project == tx.project, moves.c.at <= moment).order_by(moves.c.seq.desc())
    last = tx.db.execute(query.limit(1)).first()
    return Point(last.revision, last.seq, label) if last else Point(tx.head.first_revision, 0, label)
