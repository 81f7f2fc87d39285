"""The media store in S3, for workers that share no folder.

files/<hash><suffix>    the content
fresh/<hash><suffix>    empty; written when content is added again, since S3 cannot change a file's time
cache/                  encoded chunks, which `BucketCache` keeps
uploads/                what callers have sent and no worker has checked yet
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from weakref import WeakValueDictionary

from studiobay.media import MediaRef
from studiobay.problems import Refusal
from studiobay_activities.files import scratch_beside
from studiobay_activities.media.folder import MediaFolder
from studiobay_activities.media.inventory import StoredMedia, ref_named
from studiobay_activities.s3 import S3Folder

LINK_LIFETIME = timedelta(days=7)
"""The longest that S3 allows."""


class _Copies(MediaFolder):
    def file(self, ref: MediaRef) -> Path:
        return self.root / ref.filename  # With no subfolders, these are cache entries like any other.


class MediaBucket:
    def __init__(self, s3: S3Folder, cache_root: Path) -> None:
        """This host keeps a copy of each file that it uses in the cache, to be trimmed with the rest."""
        self.s3 = s3
        self._copies = _Copies(cache_root / "media")
        self._downloads: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def add(self, file: Path, *, move: bool = False) -> MediaRef:
        return await self.share(await self._copies.add(file, move=move))

    async def add_bytes(self, content: bytes, suffix: str) -> MediaRef:
        return await self.share(await self._copies.add_bytes(content, suffix))

    async def share(self, ref: MediaRef) -> MediaRef:
        """Put in the bucket a file that is among the copies."""
        if not await self.refresh(ref):
            await self.s3.upload(_content(ref), self._copies.file(ref))
        return ref

    async def refresh(self, ref: MediaRef) -> bool:
        """Count a file as just added, if it is there."""
        if not await self.has(ref):
            return False
        await self.s3.touch(_mark(ref))
        return await self.has(ref)  # Collection may have come in between.

    async def has(self, ref: MediaRef) -> bool:
        return await self.s3.head(_content(ref)) is not None

    async def path(self, ref: MediaRef) -> Path:
        copy = self._copies.file(ref)
        async with self._downloads.setdefault(ref.filename, asyncio.Lock()):
            with suppress(FileNotFoundError):
                os.utime(copy)  # Trimming takes the least recently used first.
                return copy
            try:
                found = await self.fetch([_content(ref)], ref.suffix)
            except FileNotFoundError:
                raise Refusal(f"The media store has no file {ref.filename}.", "Ingest or render it again.") from None
        if found != ref:
            where = f"{self.s3.url}/{_content(ref)}"
            raise Refusal(f"{where} no longer has the content that it is named for.", "Restore it from a backup.")
        return copy

    async def fetch(self, parts: list[str], suffix: str) -> MediaRef:
        """Join files of the bucket into one of the copies, named by what really arrived."""
        with scratch_beside(self._copies.root / "incoming") as scratch:
            with scratch.open("wb") as content:
                for part in parts:
                    await self.s3.download(part, content)
            return await asyncio.to_thread(self._copies.keep, scratch, suffix)

    async def location(self, ref: MediaRef) -> str:
        return await self.s3.link("GET", _content(ref), LINK_LIFETIME)

    async def stored(self) -> AsyncIterator[StoredMedia]:
        marks = {mark["path"]: mark["last_modified"] async for mark in self.s3.files("fresh")}
        async for file in self.s3.files("files"):
            if ref := ref_named(file["path"].removeprefix("files/")):
                written = file["last_modified"]
                yield StoredMedia(ref, file["size"], max(written, marks.get(_mark(ref), written)))

    async def delete(self, ref: MediaRef, *, older_than: datetime) -> bool:
        content, mark = await self.s3.head(_content(ref)), await self.s3.head(_mark(ref))
        if content is None or any(file and file["last_modified"] >= older_than for file in (content, mark)):
            return False
        await self.s3.delete(_content(ref), _mark(ref))
        self._copies.file(ref).unlink(missing_ok=True)
        return True

    async def sweep(self, *, older_than: datetime) -> None:
        async for file in self.s3.files("uploads"):
            if file["last_modified"] < older_than:
                await self.s3.delete(file["path"])

    async def probe(self) -> str:
        await self._copies.probe()
        await self.s3.probe(write=True)
        return self.s3.url


def _content(ref: MediaRef) -> str:
    return f"files/{ref.filename}"


def _mark(ref: MediaRef) -> str:
    return f"fresh/{ref.filename}"
