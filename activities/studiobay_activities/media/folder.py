"""The media store as a folder."""

import asyncio
import hashlib
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from studiobay.media import MediaRef
from studiobay.problems import Refusal
from studiobay_activities.files import durable_rename, scratch_beside
from studiobay_activities.media.inventory import StoredMedia, ref_named


class MediaFolder:
    """Files are read-only, and appear under their final name whole or not at all."""

    def __init__(self, root: Path) -> None:
        self.root = root

    async def add(self, file: Path, *, move: bool = False) -> MediaRef:
        return await asyncio.to_thread(self._add, file, move)

    async def add_bytes(self, content: bytes, suffix: str) -> MediaRef:
        with scratch_beside(self.root / "incoming") as scratch:
            scratch.write_bytes(content)
            return await asyncio.to_thread(self.keep, scratch, suffix)

    async def has(self, ref: MediaRef) -> bool:
        return self.file(ref).exists()

    async def path(self, ref: MediaRef) -> Path:
        if not await self.has(ref):
            raise Refusal(f"The media store has no file {ref.filename}.", "Ingest or render it again.")
        return self.file(ref)

    async def location(self, ref: MediaRef) -> str:
        return str(self.file(ref))

    async def stored(self) -> AsyncIterator[StoredMedia]:
        for file in await asyncio.to_thread(sorted, self.root.glob("??/*")):
            with suppress(FileNotFoundError):
                if ref := ref_named(file.name):
                    yield StoredMedia(ref, file.stat().st_size, _modified(file))

    async def delete(self, ref: MediaRef, *, older_than: datetime) -> bool:
        return _delete(self.file(ref), older_than)

    async def sweep(self, *, older_than: datetime) -> None:
        for scratch in self.root.glob(".*.part"):
            _delete(scratch, older_than)

    async def probe(self) -> str:
        try:
            with scratch_beside(self.root / "incoming") as scratch:
                scratch.touch()
        except OSError as error:
            raise Refusal(f"{self.root} cannot be written ({error.strerror}).", "Check its owner and mode.") from None
        return str(self.root)

    def file(self, ref: MediaRef) -> Path:
        return self.root / ref.sha256[:2] / ref.filename

    def _add(self, file: Path, move: bool) -> MediaRef:
        # The copy is what gets hashed, so an original that changes meanwhile cannot end up under a wrong name.
        with scratch_beside(self.root / "incoming") as scratch:
            (shutil.move if move else shutil.copyfile)(file, scratch)
            return self.keep(scratch, file.suffix)

    def keep(self, scratch: Path, suffix: str) -> MediaRef:
        """Give a scratch file in the root the name of its content. Blocks."""
        with scratch.open("rb") as content:
            ref = MediaRef(sha256=hashlib.file_digest(content, "sha256").hexdigest(), suffix=plain_suffix(suffix))
        target = self.file(ref)
        try:
            os.utime(target)  # Collection spares recent files, which is what makes it safe beside live runs.
        except FileNotFoundError:
            os.utime(scratch)  # A file that was moved here has kept its old time.
            scratch.chmod(0o444)
            durable_rename(scratch, target)
        return ref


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
