"""Which media the store's rows name.

A reference is any SHA-256 in a row's text. That needs no knowledge of a plugin's cells or inverses, and at worst it
keeps a file that a row only mentions.
"""

import asyncio
import re
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Connection, Select, Text, cast, or_, select

from studiobay.acts.footprint import RENDER
from studiobay.acts.journal import EntryState
from studiobay.video.timeline import Asset
from studiobay.video.transcript import Transcribed
from studiobay.video.visuals import Thumbnail
from studiobay_activities.store.database import Store
from studiobay_activities.store.schema import cells, entries, exchanges, gates, projects, publications, runs

T = TypeVar("T")

_SHA256 = re.compile(r"[0-9a-f]{64}")


async def read(store: Store, query: Callable[[Connection], T]) -> T:
    def look() -> T:
        with store.connection() as db:
            return query(db)

    return await asyncio.to_thread(look)


def hashes_in(text: str) -> set[str]:
    return set(_SHA256.findall(text))


def for_good(db: Connection) -> set[str]:
    """All that any past state, inverse, redo or publication needs. An act's result is left out: it only tells."""
    acts = (entries.c.args, entries.c.inverse, entries.c.subject, entries.c.checkpoint)
    return _named(
        db,
        select(cells.c.value).where(cells.c.key != RENDER),
        select(*(cast(column, Text) for column in acts)).where(entries.c.state != EntryState.ABORTED),
        select(cast(publications.c.publication, Text)),
    )


def latest_renders(db: Connection) -> set[str]:
    latest = select(cells.c.value).where(cells.c.project == projects.c.name, cells.c.key == RENDER)
    return _named(db, select(latest.order_by(cells.c.revision.desc()).limit(1).scalar_subquery()).select_from(projects))


def revisions(db: Connection) -> dict[str, int]:
    return {row.name: row.revision for row in db.execute(select(projects.c.name, projects.c.revision))}


def renders_since(db: Connection, then: Mapping[str, int]) -> set[str]:
    """Those that became some project's latest after it had that revision, if only for a moment."""
    renders = select(cells.c.value).where(cells.c.key == RENDER)
    moved = (project for project, revision in revisions(db).items() if revision != then.get(project))
    return _named(db, *(renders.where(cells.c.project == it, cells.c.revision > then.get(it, -1)) for it in moved))


def of_runs(db: Connection, ids: Collection[str]) -> set[str]:
    """What their gates show, and the pictures in their agents' conversations."""
    return _named(
        db,
        select(cast(gates.c.gate, Text)).where(gates.c.run.in_(ids)),
        select(cast(exchanges.c.messages, Text)).where(exchanges.c.run.in_(ids)),
    )


def unended_runs(db: Connection) -> list[Any]:
    """Each one's `id` and `started_at`, and whether it is `working`, when it may have files that no row names yet."""
    holds_lease = runs.c.id.in_(select(projects.c.holder).where(projects.c.holder.is_not(None)))
    in_an_act = select(entries.c.run).where(entries.c.run == runs.c.id, entries.c.state == EntryState.PREPARED).exists()
    working = or_(holds_lease, in_an_act).label("working")
    return list(db.execute(select(runs.c.id, runs.c.started_at, working).where(runs.c.state.is_(None))))


def naming_nothing(db: Connection) -> set[str]:
    """Recordings, transcripts, thumbnails and renders, inside which no other file is named."""
    kinds = (cells.c.key.startswith(kind.key("*").removesuffix("*")) for kind in (Asset, Transcribed))
    return _named(db, select(cells.c.value).where(or_(*kinds, cells.c.key.in_((RENDER, Thumbnail.key())))))


def in_cells_before(db: Connection, time: datetime) -> set[str]:
    wrote = (entries.c.project == cells.c.by_project, entries.c.number == cells.c.by_entry)
    return _named(db, select(cells.c.value).where(*wrote, entries.c.at < time))


def acts_under_way(db: Connection) -> list[Any]:
    """Each one's key and time."""
    unended = entries.c.run.in_(select(runs.c.id).where(runs.c.state.is_(None)))
    return list(db.execute(select(entries.c.key, entries.c.at).where(unended, entries.c.state == EntryState.PREPARED)))


def acts_since(db: Connection, time: datetime) -> list[Any]:
    return list(db.execute(select(entries.c.key, entries.c.at).where(entries.c.at >= time)))


def _named(db: Connection, *queries: Select[*tuple[Any, ...]]) -> set[str]:
    found: set[str] = set()
    for query in queries:
        for row in db.execute(query.execution_options(yield_per=1000)):
            found |= hashes_in(" ".join(filter(None, row)))
    return found
