"""Where sound files were joined end to end, in the formats in which ffmpeg then loses sound or miscounts its time."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

_STARTS = {
    # A page that begins a stream, unless it follows another such page: the two are then played together.
    "ogg": re.compile(rb"OggS\0\x02\0{8}(?:.{8,400}?OggS\0\x02\0{8})*", re.DOTALL),
    "flac": re.compile(rb'fLaC[\0\x80]\0\0"'),
}
_ADTS_FRAME = re.compile(rb"\xff[\xf0\xf1\xf8\xf9].{4}", re.DOTALL)


def joins(file: Path, container: str) -> tuple[int, ...]:
    """The offset of each part after the first."""
    if container not in (*_STARTS, "aac", "wav"):
        return ()
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if container in _STARTS:
            return tuple(start.start() for start in _STARTS[container].finditer(content))[1:]
        return tuple(_adts_starts(content) if container == "aac" else _riff_starts(content))[1:]


def _riff_starts(content: mmap.mmap) -> Iterator[int]:
    at = 0
    while content[at : at + 4] == b"RIFF":
        yield at
        at += 8 + int.from_bytes(content[at + 4 : at + 8], "little")


def _adts_starts(content: mmap.mmap) -> Iterator[int]:
    """Each frame states its rate and channels, but ffmpeg times them all by those of the first."""
    at, settings = 0, None
    while frame := _ADTS_FRAME.search(content, at):
        header = int.from_bytes(frame[0])
        length = header >> 5 & 0x1FFF
        if length < 7 or not _ADTS_FRAME.match(content, frame.start() + length):
            at = frame.start() + 1  # Bytes in a tag that only look like a frame.
            continue
        if settings != (settings := header >> 22 & 0x3F7):
            yield frame.start()
        at = frame.start() + length
