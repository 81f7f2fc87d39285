"""Copying part of one file into another."""

from pathlib import Path

_READ_BYTES = 1 << 20


def copy_range(file: Path, start: int, size: int, to: Path, at: int = 0) -> None:
    """`to` is made if it is missing, and keeps what it has elsewhere."""
    to.touch()
    with file.open("rb") as source, to.open("r+b") as target:
        source.seek(start)
        target.seek(at)
        target.writelines(source.read(min(left, _READ_BYTES)) for left in range(size, 0, -_READ_BYTES))
