"""The cache's second level, in S3, so that a render retried on another host encodes only what is missing."""

from collections.abc import AsyncIterator
from pathlib import Path

from studiobay_activities.media.cache import CacheEntry
from studiobay_activities.s3 import S3Folder


class BucketCache:
    def __init__(self, s3: S3Folder) -> None:
        self._s3 = s3

    async def fetch(self, name: str, to: Path) -> bool:
        try:
            with to.open("wb") as content:
                await self._s3.download(f"cache/{name}", content)
        except FileNotFoundError:
            to.unlink(missing_ok=True)
            return False
        return True

    async def offer(self, name: str, file: Path) -> None:
        await self._s3.upload(f"cache/{name}", file)

    async def entries(self) -> AsyncIterator[CacheEntry]:
        """S3 does not note a read, so each counts as used when it was offered."""
        async for file in self._s3.files("cache"):
            yield CacheEntry(file["last_modified"], file["path"].removeprefix("cache/"), file["size"])

    async def delete(self, name: str) -> None:
        await self._s3.delete(f"cache/{name}")
