"""Frees the media that nothing needs, and trims the cache. It takes no lock, and no run waits for it.

A run stores a file before it commits the row that names it. So the order here matters:

    1. choose a cutoff no later than the start of any run that is working
    2. read which files the rows name
    3. delete the others that are this store's, unless they were stored (or stored again) since the cutoff

A file that is committed after step 2 was stored after the cutoff, and is spared.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from studiobay.base.model import canonical
from studiobay.messages.replies import Collection
from studiobay.messages.requests import CollectRequest
from studiobay_activities.media.inventory import ACT_MARKS, StoredMedia
from studiobay_activities.operations.ownership import ownership
from studiobay_activities.peers import input_of, is_running
from studiobay_activities.services import Services
from studiobay_activities.store import references
from studiobay_activities.store.database import Store, now
from studiobay_activities.store.references import read

_LEFTOVERS_STAY = timedelta(days=1)
"""As long as an upload's links last."""

_LARGEST_SEARCHED = 16 << 20
"""A larger file is taken for footage, which names no other."""


async def collect(services: Services, request: CollectRequest) -> Collection:
    store, began = services.store, now()
    live = [run for run in await read(store, references.unended_runs) if await is_running(run.id)]
    in_use_since = min([began, *(run.started_at for run in live if run.working)])
    cutoff = min(in_use_since, began - timedelta(hours=request.grace_hours))

    revisions = await read(store, references.revisions)
    needed = await _needed(store, [run.id for run in live])
    files = [file async for file in services.media.stored()]
    own = await ownership(store, services.media, await _unneeded(services, files, needed))
    old = [file for file in own.files if file.modified < cutoff]
    freed = old if request.dry_run else [file for file in old if await _delete(services, file, cutoff, revisions)]
    if not request.dry_run:
        await services.media.sweep(older_than=min(cutoff, began - _LEFTOVERS_STAY))
        for mark in own.spent_marks:
            await services.media.unmark(ACT_MARKS, mark)
    trimmed = await services.cache.trim(services.cache_bytes, older_than=in_use_since, dry_run=request.dry_run)
    return Collection(
        dry_run=request.dry_run,
        media_files=len(freed),
        media_bytes=sum(file.size for file in freed),
        cache_files=len(trimmed),
        cache_bytes=sum(trimmed),
        recent_files=len(own.files) - len(old),
    )


async def _needed(store: Store, live: list[str]) -> set[str]:
    needed = await read(store, references.latest_renders)
    needed |= await read(store, lambda db: references.of_runs(db, live))
    needed |= await read(store, references.for_good)
    # The sources of a run that waits its turn are named nowhere else.
    for run in live:
        needed |= references.hashes_in(canonical(await input_of(run)))
    return needed


async def _unneeded(services: Services, files: Sequence[StoredMedia], needed: set[str]) -> list[StoredMedia]:
    """A plugin may name a file only inside another, so those that could name any are searched too."""
    plain = await read(services.store, references.naming_nothing)
    left, named = list(files), needed
    while named:
        found = [file for file in left if file.ref.sha256 in named]
        left, named = [file for file in left if file.ref.sha256 not in named], set()
        for file in found if left else ():
            if file.ref.sha256 not in plain and file.size <= _LARGEST_SEARCHED:
                with suppress(FileNotFoundError):
                    named |= references.hashes_in((await services.media.unchecked_content(file.ref)).decode("latin-1"))
    return left


async def _delete(services: Services, file: StoredMedia, cutoff: datetime, revisions: dict[str, int]) -> bool:
    """An undo, a walkback or a fork can make an old render the latest without storing it again, so look once more."""
    if file.ref.sha256 in await read(services.store, lambda db: references.renders_since(db, revisions)):
        return False
    return await services.media.delete(file.ref, older_than=cutoff)
