"""Hashing a file, and writing one so that a crash leaves the old one or the new one, never a part."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

_BLOCK_BYTES = 4 << 20


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """An unused path on the same file system as `target`. Whatever is still there afterwards is removed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


def durable_rename(scratch: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    _flush(scratch)
    scratch.replace(target)
    _flush(target.parent)


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def copy_and_hash(source: Path, target: Path) -> str:
    """The SHA-256 of the bytes that were written. Each block is hashed while it is written and the next is read."""
    sha256 = hashlib.sha256()
    with source.open("rb") as reader, target.open("wb") as writer, ThreadPoolExecutor(1) as hasher:
        block = reader.read(_BLOCK_BYTES)
        while block:
            hashing = hasher.submit(sha256.update, block)
            writer.write(block)
            block = reader.read(_BLOCK_BYTES)
            hashing.result()
    return sha256.hexdigest()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
