"""Frees the media that nothing needs, and trims the cache. It takes no lock, and no run waits for it.

A run stores a file before it commits the row that names it. So the order here matters:

    1. choose a cutoff no later than the start of any run that is working
    2. read which files the rows name
    3. delete the others that are this store's, unless they were stored (or stored again) since the cutoff

A file that is committed after step 2 was stored after the cutoff, and is spared.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from studiobay.acts.calls import SESSION
from studiobay.base.model import canonical
from studiobay.messages.replies import Collection
from studiobay.messages.requests import CollectRequest
from studiobay_activities.projects import references
from studiobay_activities.projects.ownership import ownership
from studiobay_activities.runs.peers import Peers
from studiobay_activities.services import Services
from studiobay_engine.files.inventory import ACT_MARKS, StoredMedia
from studiobay_engine.store.database import Store, now

_LEFTOVERS_STAY = timedelta(days=1)
"""As long as an upload's links last."""

_LARGEST_SEARCHED = 16 << 20
"""A larger file is taken for footage, which names no other."""


async def collect(services: Services, peers: Peers, request: CollectRequest) -> Collection:
    store, began = services.engine.store, now()
    live = [run for run in await store.query(references.unended_runs) if await peers.is_running(run.id)]
    in_use_since = min([began, *(run.started_at for run in live if run.working)])
    cutoff = min(in_use_since, began - timedelta(hours=request.grace_hours))

    revisions = await store.query(references.revisions)
    needed = await _needed(store, peers, [run.id for run in live if run.workflow != SESSION])
    files = [file async for file in services.engine.media.stored()]
    own = await ownership(store, services.engine.media, await _unneeded(services, files, needed))
    old = [file for file in own.files if file.modified < cutoff]
    freed = old if request.dry_run else [file for file in old if await _delete(services, file, cutoff, revisions)]
    if not request.dry_run:
        await services.engine.media.sweep(older_than=min(cutoff, began - _LEFTOVERS_STAY))
        for mark in own.spent_marks:
            await services.engine.media.unmark(ACT_MARKS, mark)
    trimmed = await services.cache.trim(services.cache_bytes, older_than=in_use_since, dry_run=request.dry_run)
    return Collection(
        dry_run=request.dry_run,
        media_files=len(freed),
        media_bytes=sum(file.size for file in freed),
        cache_files=len(trimmed),
        cache_bytes=sum(trimmed),
        recent_files=len(own.files) - len(old),
    )


async def _needed(store: Store, peers: Peers, live: list[str]) -> set[str]:
    needed = await asyncio.to_thread(references.latest_derived, store)
    needed |= await store.query(lambda db: references.of_runs(db, live))
    needed |= await store.query(references.for_good)
    # The sources of a run that waits its turn are named nowhere else.
    for run in live:
        needed |= references.hashes_in(canonical(await peers.input_of(run)))
    return needed


async def _unneeded(services: Services, files: Sequence[StoredMedia], needed: set[str]) -> list[StoredMedia]:
    """A plugin may name a file only inside another, so those that could name any are searched too."""
    plain = await services.engine.store.query(references.naming_nothing)
    left, named = list(files), needed
    while named:
        found = [file for file in left if file.ref.sha256 in named]
        left, named = [file for file in left if file.ref.sha256 not in named], set()
        for file in found if left else ():
            if file.ref.sha256 not in plain and file.size <= _LARGEST_SEARCHED:
                with suppress(FileNotFoundError):
                    named |= references.hashes_in(
                        (await services.engine.media.unchecked_content(file.ref)).decode("latin-1")
                    )
    return left


async def _delete(services: Services, file: StoredMedia, cutoff: datetime, revisions: dict[str, int]) -> bool:
    """An undo, a walkback or a fork can make an old render the latest without storing it again, so look once more."""
    if file.ref.sha256 in await asyncio.to_thread(references.latest_derived, services.engine.store, revisions):
        return False
    return await services.engine.media.delete(file.ref, older_than=cutoff)
