"""One order of acts on each thing outside, such as a file, whichever projects they are of.

Within a project the lease and the journal give that order, so all that is found here is of other projects.
"""

import hashlib
from collections.abc import Iterable

from sqlalchemy import and_, func, select

from studiobay.acts.calls import BusyOutside
from studiobay.acts.footprint import in_words
from studiobay.acts.journal import STANDING, EntryState
from studiobay.base.problems import Problem
from studiobay_engine.store.database import Tx
from studiobay_engine.store.schema import entries, outside_acts, projects

_NO_EPOCH = -1
_ITS_ENTRY = and_(entries.c.project == outside_acts.c.project, entries.c.number == outside_acts.c.entry)


def await_turn(tx: Tx, names: Iterable[str]) -> int:
    """Raises while another project changes one of them. Gives a number that rises whenever one begins to."""
    turns = 0
    for name in sorted(names):
        tx.store.lock(tx.db, thing := _thing(name))
        held = and_(projects.c.epoch == outside_acts.c.epoch, projects.c.holder.is_not(None)).label("is_held")
        query = select(outside_acts, entries.c.state, held).where(_ITS_ENTRY, projects.c.name == entries.c.project)
        last = tx.db.execute(query.where(outside_acts.c.thing == thing).order_by(outside_acts.c.turn.desc()).limit(1))
        for act in last:
            if act.is_held and act.project != tx.project and act.state in (EntryState.PREPARED, EntryState.UNDOING):
                raise BusyOutside(f"Waiting its turn: {act.project} is working on {in_words(name)}.", act.project)
            turns += act.turn
    return turns


def begin(tx: Tx, entry: int, names: Iterable[str]) -> None:
    """After `await_turn`. An act that is redone is later than all before it."""
    for name in set(names):
        act = {"project": tx.project, "entry": entry, "thing": _thing(name)}
        turn = _next_turn(tx, _thing(name))
        tx.db.execute(outside_acts.delete().filter_by(**act))
        tx.db.execute(outside_acts.insert(), act | {"name": name, "place": turn, "turn": turn, "epoch": tx.head.epoch})


def take_up(tx: Tx, entry: int) -> None:
    """For a later attempt, or the inverse. The act keeps its place."""
    own = {"project": tx.project, "entry": entry}
    for thing in tx.db.scalars(select(outside_acts.c.thing).filter_by(**own).order_by(outside_acts.c.name)).all():
        tx.store.lock(tx.db, thing)
        taken = {"turn": _next_turn(tx, thing), "epoch": tx.head.epoch}
        tx.db.execute(outside_acts.update().filter_by(**own, thing=thing).values(taken))


def give_up_turn(tx: Tx, entry: int) -> None:
    """For an act that is left unfinished while its run goes on, perhaps to wait for a project that waits for this."""
    tx.db.execute(outside_acts.update().filter_by(project=tx.project, entry=entry).values(epoch=_NO_EPOCH))


def later_act(tx: Tx, entry: int) -> Problem | None:
    """The latest that lies over this one. A skipped act's effect is still there too."""
    own = outside_acts.alias()
    query = select(outside_acts, entries.c.summary, entries.c.state).where(
        _ITS_ENTRY,
        own.c.project == tx.project,
        own.c.entry == entry,
        outside_acts.c.thing == own.c.thing,
        outside_acts.c.place > own.c.place,
        outside_acts.c.project != tx.project,
        entries.c.state.in_((*STANDING, EntryState.SKIPPED)),
    )
    latest_by_its_shortest_name = outside_acts.c.place.desc(), func.length(outside_acts.c.name)
    if (act := tx.db.execute(query.order_by(*latest_by_its_shortest_name).limit(1)).first()) is None:
        return None
    message = f"entry {act.entry} of {act.project} ({act.summary}) came later and also uses {in_words(act.name)}."
    undo_it = f"Undo entry {act.entry} of {act.project} first. " * (act.state != EntryState.SKIPPED)
    return Problem(message=message, hint=f"{undo_it}To leave it as it is, add `--skip {entry} --reason TEXT`.")


def _next_turn(tx: Tx, thing: str) -> int:
    return (tx.db.scalar(select(func.max(outside_acts.c.turn)).filter_by(thing=thing)) or 0) + 1


def _thing(name: str) -> str:
    """A path can be longer than PostgreSQL will index."""
    return hashlib.sha256(name.encode()).hexdigest()
