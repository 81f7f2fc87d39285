"""The media store as a folder.

ab/<hash><suffix>    the content, under the first two digits of its hash
checked/             when large files were last found whole
marks/               empty files that say whose it is; see `ownership`
"""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay_engine.files.checking import Checker
from studiobay_engine.files.inventory import FILE_MARKS, MARKS, StoredMedia, no_store, ref_named
from studiobay_engine.files.writing import durable_rename, scratch_beside, sha256_of


class MediaFolder:
    """Files are read-only, and appear under their final name whole or not at all."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.marks_location = str(root / MARKS)
        self.before_use: Callable[[], Awaitable[None]] = no_store
        self._checker = Checker(root / "checked")

    async def add(self, file: Path, *, move: bool = False) -> MediaRef:
        await self.before_use()
        return await asyncio.to_thread(self._add, file, move)

    async def add_bytes(self, content: bytes, suffix: str) -> MediaRef:
        await self.before_use()
        with scratch_beside(self.root / "incoming") as scratch:
            scratch.write_bytes(content)
            return await asyncio.to_thread(self._name, scratch, suffix)

    async def has(self, ref: MediaRef) -> bool:
        return self.file(ref).exists()

    async def check(self, ref: MediaRef) -> None:
        await self.before_use()
        await asyncio.to_thread(self._checker.check, self.file(ref), ref)

    async def path(self, ref: MediaRef) -> Path:
        await self.before_use()
        await asyncio.to_thread(self._checker.check_unless_recent, self.file(ref), ref)
        return self.file(ref)

    async def location(self, ref: MediaRef, *, lasting: bool = False) -> str:
        return str(self.file(ref))

    async def stored(self) -> AsyncIterator[StoredMedia]:
        for file in await asyncio.to_thread(sorted, self.root.glob("??/*")):
            with suppress(FileNotFoundError):
                if ref := ref_named(file.name):
                    yield StoredMedia(ref, file.stat().st_size, _modified(file))

    async def unchecked_content(self, ref: MediaRef) -> bytes:
        return await asyncio.to_thread(self.file(ref).read_bytes)

    async def delete(self, ref: MediaRef, *, older_than: datetime) -> bool:
        if deleted := _delete(self.file(ref), older_than):
            await self.unmark(FILE_MARKS, ref.filename)
            self._checker.forget(ref)
        return deleted

    async def sweep(self, *, older_than: datetime) -> None:
        for scratch in self.root.glob(".*.part"):
            _delete(scratch, older_than)

    async def marks(self, kind: str) -> list[str]:
        with suppress(FileNotFoundError):
            return await asyncio.to_thread(os.listdir, self.root / MARKS / kind)
        return []

    async def mark(self, kind: str, name: str) -> None:
        await asyncio.to_thread(self._mark, kind, name)

    async def unmark(self, kind: str, name: str) -> None:
        (self.root / MARKS / kind / name).unlink(missing_ok=True)

    async def probe(self) -> str:
        try:
            with scratch_beside(self.root / "incoming") as scratch:
                scratch.touch()
        except OSError as error:
            raise Refusal(f"{self.root} cannot be written ({error.strerror}).", "Check its owner and mode.") from None
        return str(self.root)

    def file(self, ref: MediaRef) -> Path:
        return self.root / ref.sha256[:2] / ref.filename

    def keep(self, scratch: Path, ref: MediaRef) -> None:
        """Store a scratch file in the root that has that content. Blocks.

        It takes the place of one that is there, which may be damaged.
        """
        if not self.file(ref).exists():
            self._mark(FILE_MARKS, ref.filename)
        os.utime(scratch)  # Collection spares recent files, which is what makes it safe beside live runs.
        scratch.chmod(0o444)
        durable_rename(scratch, self.file(ref))

    def _add(self, file: Path, move: bool) -> MediaRef:
        # The copy is what gets hashed, so an original that changes meanwhile cannot end up under a wrong name.
        with scratch_beside(self.root / "incoming") as scratch:
            (shutil.move if move else shutil.copyfile)(file, scratch)
            return self._name(scratch, file.suffix)

    def _name(self, scratch: Path, suffix: str) -> MediaRef:
        self.keep(scratch, ref := MediaRef(sha256=sha256_of(scratch), suffix=plain_suffix(suffix)))
        return ref

    def _mark(self, kind: str, name: str) -> None:
        with scratch_beside(self.root / "incoming") as scratch:
            scratch.touch()
            durable_rename(scratch, self.root / MARKS / kind / name)


def plain_suffix(suffix: str) -> str:
    return suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,8}", suffix) else ""


def _modified(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def _delete(file: Path, older_than: datetime) -> bool:
    with suppress(FileNotFoundError):
        if _modified(file) < older_than:
            file.unlink()
            return True
    return False
