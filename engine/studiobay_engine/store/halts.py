"""The kill switch, for one project or for everything."""

from sqlalchemy import Connection, bindparam, or_, select

from studiobay_engine.store.schema import halts

_EVERYTHING = ""
_REASON = select(halts.c.reason).where(or_(halts.c.scope == _EVERYTHING, halts.c.scope == bindparam("project")))


def reason(db: Connection, project: str) -> str | None:
    found: str | None = db.scalar(_REASON, {"project": project})
    return found


def throw(db: Connection, project: str | None, why: str) -> None:
    lift(db, project)
    db.execute(halts.insert(), {"scope": project or _EVERYTHING, "reason": why})


def lift(db: Connection, project: str | None) -> None:
    """Lifting the switch for everything lifts each project's too."""
    db.execute(halts.delete() if project is None else halts.delete().where(halts.c.scope == project))
