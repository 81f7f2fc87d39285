"""The boxes of an MP4 or QuickTime file (ISO/IEC 14496-12), for what ffprobe does not tell."""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_FIRST = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"styp")


class Box(NamedTuple):
    kind: bytes
    start: int
    """Of its content."""
    end: int
    """As stated, which may be past the end of the file."""
    unsized: bool
    """It runs to the end of the file, since its writer never came back to it."""


def top_level(file: BinaryIO) -> Iterator[Box]:
    """Nothing, for a file of another format."""
    file.seek(4)
    return _boxes(file, 0, file.seek(0, 2)) if file.read(4) in _FIRST else iter(())


def inside(file: BinaryIO, box: Box, *path: bytes) -> Iterator[Box]:
    for child in _boxes(file, box.start, box.end):
        if child.kind == path[0]:
            yield from inside(file, child, *path[1:]) if path[1:] else (child,)


def content(file: BinaryIO, box: Box, most: int) -> bytes:
    file.seek(box.start)
    return file.read(min(most, box.end - box.start))


def _boxes(file: BinaryIO, at: int, end: int) -> Iterator[Box]:
    while at + 8 <= end:
        file.seek(at)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        header, size = (16, long_size) if size == 1 else (8, size)
        if not kind.isalnum() or 0 < size < header:
            return
        yield Box(kind, at + header, at + size if size else end, unsized=not size)
        at += size or end
