"""What collecting garbage needs of a media store."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from studiobay.media import MediaRef, MediaStore


@dataclass(frozen=True)
class StoredMedia:
    ref: MediaRef
    size: int
    modified: datetime
    """When it was last added. Adding content that is already there counts."""


class MediaInventory(MediaStore, Protocol):
    def stored(self) -> AsyncIterator[StoredMedia]: ...

    async def delete(self, ref: MediaRef, *, older_than: datetime) -> bool:
        """Delete a file, unless a run has added it again since `older_than`. Says whether it did."""

    async def sweep(self, *, older_than: datetime) -> None:
        """Delete what interrupted copies and uploads left behind."""

    async def probe(self) -> str:
        """Where the files are. Refuses if they cannot be written."""


def ref_named(filename: str) -> MediaRef | None:
    try:
        return MediaRef(sha256=filename[:64], suffix=filename[64:])
    except ValueError:
        return None
