"""Frees the media that nothing needs, and trims the cache. It takes no lock, and no run waits for it.

A run stores a file before it commits the row that names it. So the order here matters:

    1. choose a cutoff no later than the start of any run that is working
    2. read which files the rows name
    3. delete the others, unless they were stored (or stored again) since the cutoff

A file that is committed after step 2 was stored after the cutoff, and is spared.
"""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection

from studiobay.model import canonical
from studiobay.replies import Collection
from studiobay.requests import CollectRequest
from studiobay_activities.media.inventory import StoredMedia
from studiobay_activities.peers import input_of, is_running
from studiobay_activities.services import Services
from studiobay_activities.store import references
from studiobay_activities.store.database import Store, now

T = TypeVar("T")

_LEFTOVERS_STAY = timedelta(days=1)
"""As long as an upload's links last."""


async def collect(services: Services, request: CollectRequest) -> Collection:
    store, began = services.store, now()
    live = [run for run in await _read(store, references.unended_runs) if await is_running(run.id)]
    in_use_since = min([began, *(run.started_at for run in live if run.working)])
    cutoff = min(in_use_since, began - timedelta(hours=request.grace_hours))

    revisions = await _read(store, references.revisions)
    needed = await _needed(store, [run.id for run in live])
    unneeded = [file async for file in services.media.stored() if file.ref.sha256 not in needed]
    old = [file for file in unneeded if file.modified < cutoff]
    freed = old if request.dry_run else [file for file in old if await _delete(services, file, cutoff, revisions)]
    if not request.dry_run:
        await services.media.sweep(older_than=min(cutoff, began - _LEFTOVERS_STAY))
    trimmed = await services.cache.trim(services.cache_bytes, older_than=in_use_since, dry_run=request.dry_run)
    return Collection(
        dry_run=request.dry_run,
        media_files=len(freed),
        media_bytes=sum(file.size for file in freed),
        cache_files=len(trimmed),
        cache_bytes=sum(trimmed),
        recent_files=len(unneeded) - len(old),
    )


async def _needed(store: Store, live: list[str]) -> set[str]:
    needed = await _read(store, references.latest_renders)
    needed |= await _read(store, lambda db: references.of_runs(db, live))
    needed |= await _read(store, references.for_good)
    # The sources of a run that waits its turn are named nowhere else.
    for run in live:
        needed |= references.hashes_in(canonical(await input_of(run)))
    return needed


async def _delete(services: Services, file: StoredMedia, cutoff: datetime, revisions: dict[str, int]) -> bool:
    """An undo, a walkback or a fork can make an old render the latest without storing it again, so look once more."""
    if file.ref.sha256 in await _read(services.store, lambda db: references.renders_since(db, revisions)):
        return False
    return await services.media.delete(file.ref, older_than=cutoff)


async def _read(store: Store, query: Callable[[Connection], T]) -> T:
    def look() -> T:
        with store.connection() as db:
            return query(db)

    return await asyncio.to_thread(look)
