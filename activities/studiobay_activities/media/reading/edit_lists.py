"""Edit lists: the parts of its media that an MP4 or QuickTime file plays, as a player saves a cut.

ffmpeg follows one part, after an optional delay. With more it loses frames, so those files are read whole, with
`ignore_editlist`, and we follow the list ourselves.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from studiobay.base.model import Model
from studiobay_activities.media.reading.boxes import Box, content, inside, top_level

_LONGEST_LIST_BYTES = 1 << 24
_NORMAL_RATE = 1 << 16


class Part(Model):
    """From `at` to `until`, in seconds of the asset, the stream plays from its own timestamp `start`."""

    at: float
    until: float
    start: float
    speed: float = 1
    """At 0, the picture stands still and there is no sound."""


def edit_lists(file: Path) -> dict[int, tuple[Part, ...]]:
    """By track id. Empty if ffmpeg can follow every list itself, or if the file is too damaged to tell."""
    with file.open("rb") as opened, suppress(struct.error, StopIteration, ZeroDivisionError):
        movie = next(box for box in top_level(opened) if box.kind == b"moov")
        scale = _after_dates(opened, movie, b"mvhd")
        lists = {
            _after_dates(opened, track, b"tkhd"): tuple(_parts(opened, track, scale))
            for track in inside(opened, movie, b"trak")
            if content(opened, next(inside(opened, track, b"mdia", b"hdlr")), 12)[8:] in (b"vide", b"soun")
        }
        if any(len(parts) > 1 or any(part.speed != 1 for part in parts) for parts in lists.values()):
            return lists
    return {}


def _parts(file: BinaryIO, track: Box, movie_scale: int) -> Iterator[Part]:
    scale, ticks = _after_dates(file, track, b"mdia", b"mdhd"), 0
    for box in inside(file, track, b"edts", b"elst"):
        listed = content(file, box, _LONGEST_LIST_BYTES)
        entry = struct.Struct(">Qqi" if listed[:1] == b"\1" else ">Iii")
        for lasts, start, rate in entry.iter_unpack(listed[8:][: int.from_bytes(listed[4:8]) * entry.size]):
            at, ticks = ticks / movie_scale, ticks + lasts
            if start >= 0 and lasts:  # The others are gaps.
                yield Part(at=at, until=ticks / movie_scale, start=start / scale, speed=max(0, rate) / _NORMAL_RATE)


def _after_dates(file: BinaryIO, box: Box, *path: bytes) -> int:
    """The field that follows the two dates of a header: a track's id, or the ticks in a second."""
    header = content(file, next(inside(file, box, *path)), 24)
    return int(struct.unpack_from(">I", header, 20 if header[:1] == b"\1" else 12)[0])
