"""The cache's second level, in S3, so that a render retried on another host encodes only what is missing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay_activities.media.cache import CacheEntry
from studiobay_activities.transfer.s3 import S3Folder
from studiobay_engine.files.checking import CheckedFile
from studiobay_engine.files.writing import sha256_of


class BucketCache:
    """Each entry has its hash in its metadata."""

    def __init__(self, s3: S3Folder) -> None:
        self._s3 = s3

    async def fetch(self, name: str, to: Path) -> bool:
        with suppress(FileNotFoundError):
            with to.open("wb") as content:
                metadata = await self._s3.download(f"cache/{name}", content)
            if metadata.get("sha256") == await asyncio.to_thread(sha256_of, to):
                return True
        to.unlink(missing_ok=True)
        return False

    async def offer(self, name: str, file: Path) -> None:
        sha256 = await asyncio.to_thread(sha256_of, file)
        with CheckedFile(file, MediaRef(sha256=sha256)) as content:
            await self._s3.upload(f"cache/{name}", content, metadata={"sha256": sha256})

    async def entries(self) -> AsyncIterator[CacheEntry]:
        """S3 does not note a read, so each counts as used when it was offered."""
        async for file in self._s3.files("cache"):
            yield CacheEntry(file["last_modified"], file["path"].removeprefix("cache/"), file["size"])

    async def delete(self, name: str) -> None:
        await self._s3.delete(f"cache/{name}")
