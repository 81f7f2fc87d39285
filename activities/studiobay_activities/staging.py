"""Copies that wait beside their destination, under names that let a later attempt find what a crash left."""

import asyncio
import hashlib
import io
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_BLOCK_BYTES = 8 << 20


@dataclass(frozen=True)
class Staging:
    folder: Path
    tag: str
    """The same on every attempt of one act. Attempts can overlap, so each copy also has a random part."""

    async def copy(self, source: Path, progress: Callable[[float], None] = lambda _: None) -> Path:
        """A hidden copy, whole and on disk. It goes block by block, so that cancelling stops it."""
        scratch = await asyncio.to_thread(self._unused)
        try:
            with source.open("rb") as reader, scratch.open("xb") as writer:
                size = os.fstat(reader.fileno()).st_size
                while await asyncio.to_thread(_copy_block, reader, writer):
                    progress(reader.tell() / size)
                await asyncio.to_thread(os.fsync, writer)
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise
        return scratch

    async def sweep(self) -> None:
        await asyncio.to_thread(self._sweep)

    def _sweep(self) -> None:
        for scratch in self.folder.glob(f".{self.tag}.*.part"):
            scratch.unlink(missing_ok=True)

    def _unused(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / f".{self.tag}.{secrets.token_hex(4)}.part"


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _copy_block(reader: io.BufferedReader, writer: io.BufferedWriter) -> int:
    written = writer.write(reader.read(_BLOCK_BYTES))
    writer.flush()
    return written
