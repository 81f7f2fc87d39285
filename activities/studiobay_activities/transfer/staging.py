"""Copies that wait beside their destination, under names that let a later attempt find what a crash left."""

import asyncio
import io
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay_engine.files.checking import CheckedFile

_BLOCK_BYTES = 8 << 20


@dataclass(frozen=True)
class Staging:
    folder: Path
    tag: str
    """The same on every attempt of one act. Attempts can overlap, so each copy also has a random part."""

    async def copy(self, source: Path, ref: MediaRef, progress: Callable[[float], None] = lambda _: None) -> Path:
        """A hidden copy with the content of `ref`, on disk. It goes block by block, so that cancelling stops it."""
        scratch = await asyncio.to_thread(self._unused)
        try:
            with CheckedFile(source, ref) as reader, scratch.open("xb") as writer:
                for start in range(0, reader.size or 1, _BLOCK_BYTES):
                    await asyncio.to_thread(_copy_block, reader, start, writer)
                    progress(writer.tell() / (reader.size or 1))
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


def _copy_block(reader: CheckedFile, start: int, writer: io.BufferedWriter) -> None:
    writer.write(reader.read(start, _BLOCK_BYTES))
    writer.flush()
