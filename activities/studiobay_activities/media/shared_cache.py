"""The cache's second level, in S3, so that a render retried on another host encodes only what is missing."""

from collections.abc import AsyncIterator
from datetime import datetime
from pathlib import Path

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

    async def trim(self, *, older_than: datetime, dry_run: bool) -> AsyncIterator[int]:
        """Delete what was offered before then, giving the size of each."""
        async for file in self._s3.files("cache"):
            if file["last_modified"] < older_than:
                if not dry_run:
                    await self._s3.delete(file["path"])
                yield file["size"]
