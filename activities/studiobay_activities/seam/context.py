"""What a tool is handed while it runs."""

import asyncio

from studiobay.acts.footprint import Footprint, overlap
from studiobay.acts.journal import STANDING, Entry, EntryState
from studiobay.acts.project import Cells, Project
from studiobay.acts.publication import Publication
from studiobay.acts.tool import Effect
from studiobay.base.media import MediaStore
from studiobay.base.model import Json
from studiobay.messages.internal import Fenced, Lease
from studiobay_activities import heartbeat
from studiobay_activities.services import Services
from studiobay_activities.store import journal, leases, past, publications
from studiobay_activities.store.database import Tx


class ActContext:
    """The seam's `studiobay.tool.Context`. It shows the project as it was when the act began, on every attempt."""

    def __init__(self, services: Services, lease: Lease, entry: Entry, cells: Cells, footprint: Footprint) -> None:
        self.project = Project(lease.project, entry.inverse.revision, cells, footprint)
        self.media: MediaStore = services.media
        self.run = entry.run
        self.entry = entry.number
        self.key = entry.effect_key
        self.position = entry.position
        self.inverse = entry.inverse.outside or {}
        self.subject = entry.subject
        self.approval = entry.approval
        self.checkpoint = entry.checkpoint
        self._store = services.store
        self._lease = lease
        self._state = entry.state

    def progress(self, fraction: float, note: str = "") -> None:
        heartbeat.report(fraction, note)

    async def save(self, checkpoint: Json) -> None:
        def commit() -> Json:
            with self._store.writing(self._lease.project) as tx:
                entry = self._still_mine(tx)
                if entry.checkpoint != self.checkpoint:
                    raise RuntimeError("Another attempt of this act has gone further")
                journal.update(tx, entry, checkpoint=checkpoint)
                return journal.by_number(tx, self.entry).checkpoint  # As JSON gives it back, to compare next time.

        self.checkpoint = await asyncio.to_thread(commit)

    async def confirm(self) -> None:
        def look() -> None:
            with self._store.reading(self._lease.project) as tx:
                self._still_mine(tx)

        await asyncio.to_thread(look)

    async def taken_out(self) -> set[str]:
        def look() -> set[str]:
            with self._store.reading(self._lease.project) as tx:
                return past.taken_out(tx, self.project.revision)

        return await asyncio.to_thread(look)

    async def publications(self) -> list[Publication]:
        def look() -> list[Publication]:
            with self._store.reading(self._lease.project) as tx:
                return publications.listed(tx)

        return await asyncio.to_thread(look)

    async def report(self, publication: Publication) -> None:
        def commit() -> None:
            with self._store.writing(self._lease.project) as tx:
                publications.save(
                    tx, self.run, publication.model_copy(update={"entry": publication.entry or self.entry})
                )

        await asyncio.shield(asyncio.to_thread(commit))

    def _still_mine(self, tx: Tx) -> Entry:
        entry = journal.by_number(tx, self.entry)
        fence_act(tx, self._lease, entry)
        if entry.state is not self._state:
            raise Fenced(f"entry {entry.number} is {entry.state} by now")
        return entry


class LateContext(ActContext):
    """For taking back an effect that landed after its compensation. It has no lease, and yields to later acts."""

    def _still_mine(self, tx: Tx) -> Entry:
        entry = journal.by_number(tx, self.entry)
        for later in journal.latest_first(tx, STANDING, since=entry.moved):
            if overlap(entry.reached, later.reached) and later.state is not EntryState.UNDOING:
                raise Fenced(f"{later.label} has been there since")
        return entry


def fence_act(tx: Tx, lease: Lease, entry: Entry) -> None:
    """Once an irreversible act has its yes it needs no lease: it writes no cell, and what it did must be recorded."""
    if entry.effect is not Effect.IRREVERSIBLE or entry.state is EntryState.ABORTED:
        leases.fence(tx, lease)
