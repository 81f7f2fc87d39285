"""A file that arrives in numbered parts, from a sender that cannot hash the whole of it first, such as a browser.

Each part is kept in the media store under its number and its own hash, and the sender ends by listing those that make
its file. So a part of another file, or one that was damaged while it waited, can never become part of this one.
"""

import asyncio
import hashlib
import shutil
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from studiobay.base.media import MediaRef, MediaStore
from studiobay.base.problems import Refusal
from studiobay_activities.media.bucket import MediaBucket
from studiobay_engine.files.folder import MediaFolder
from studiobay_engine.files.inventory import UPLOADS
from studiobay_engine.files.writing import scratch_beside

PART_BYTES = 8 << 20
_KEPT_FREE = 500_000_000
"""The database is often on the same disk."""


class MissingPart(Exception):
    """It must be sent again."""


class Parts(ABC):
    """Those of one upload."""

    def __init__(self, media: MediaFolder | MediaBucket, disk: Path) -> None:
        self._media = media
        self._disk = disk

    @staticmethod
    def of(media: MediaStore, ticket: str) -> "Parts":
        if isinstance(media, MediaBucket):
            return _InBucket(media, ticket)
        assert isinstance(media, MediaFolder)
        return _InFolder(media, ticket)

    async def put(self, number: int, content: bytes) -> str:
        """Gives its name."""
        name = await asyncio.to_thread(_name_of, number, content)
        await self._write(name, content)
        return name

    async def join(self, names: Sequence[str], file_name: str, progress: Callable[[float], None]) -> MediaRef:
        """Store the file that they make. They stay, in case the sender never hears of it."""

        async def blocks() -> AsyncIterator[bytes]:
            for number, name in enumerate(names):
                content = await self._read(name)
                if content is None or await asyncio.to_thread(_name_of, number, content) != name:
                    await self._delete(name)
                    raise MissingPart(name)
                yield content
                progress((number + 1) / len(names))

        return await self._media.add_blocks(blocks(), PurePosixPath(file_name).suffix)

    async def discard(self) -> None:
        await self._delete(*await self.arrived())

    async def check_room(self, file_name: str, size: int) -> None:
        """For the joined file, and for what is still to come of its parts if they wait on this machine."""
        needed = size + await self._still_to_hold(size) + _KEPT_FREE
        free = shutil.disk_usage(next(it for it in (self._disk, *self._disk.parents) if it.exists())).free
        if free < needed:
            raise Refusal(
                f"Taking in {file_name} needs {needed / 1e9:,.1f} GB, and the server has {free / 1e9:,.1f} GB free.",
                f"Make room in {self._disk}, then add the file again.",
            )

    async def _still_to_hold(self, size: int) -> int:
        return 0

    @abstractmethod
    async def arrived(self) -> list[str]: ...

    @abstractmethod
    async def _write(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    async def _read(self, name: str) -> bytes | None: ...

    @abstractmethod
    async def _delete(self, *names: str) -> None: ...


def _name_of(number: int, content: bytes) -> str:
    return f"{number}-{hashlib.sha256(content).hexdigest()[:32]}"


class _InFolder(Parts):
    """All uploads share one folder, so that none has a folder of its own to be made or cleared away."""

    def __init__(self, media: MediaFolder, ticket: str) -> None:
        super().__init__(media, media.root)
        self._folder, self._prefix = media.root / UPLOADS, f"{ticket}."

    async def arrived(self) -> list[str]:
        files = await asyncio.to_thread(list, self._folder.glob(f"{self._prefix}*"))
        return [file.name.removeprefix(self._prefix) for file in files]

    async def _still_to_hold(self, size: int) -> int:
        return max(0, size - len(await self.arrived()) * PART_BYTES)

    async def _write(self, name: str, content: bytes) -> None:
        with scratch_beside(file := self._file(name)) as scratch:
            await asyncio.to_thread(scratch.write_bytes, content)
            scratch.replace(file)

    async def _read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return await asyncio.to_thread(self._file(name).read_bytes)
        return None

    async def _delete(self, *names: str) -> None:
        for name in names:
            await asyncio.to_thread(self._file(name).unlink, missing_ok=True)

    def _file(self, name: str) -> Path:
        return self._folder / f"{self._prefix}{name}"


class _InBucket(Parts):
    def __init__(self, media: MediaBucket, ticket: str) -> None:
        super().__init__(media, media.cache_root)
        self._s3, self._folder = media.s3, f"{UPLOADS}/{ticket}"

    async def arrived(self) -> list[str]:
        return [file["path"].rpartition("/")[2] async for file in self._s3.files(self._folder)]

    async def _write(self, name: str, content: bytes) -> None:
        await self._s3.write(f"{self._folder}/{name}", content)

    async def _read(self, name: str) -> bytes | None:
        found = await self._s3.read(f"{self._folder}/{name}")
        return found.content if found else None

    async def _delete(self, *names: str) -> None:
        await self._s3.delete(*(f"{self._folder}/{name}" for name in names))
