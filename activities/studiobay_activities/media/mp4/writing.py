"""Writes an MP4 (ISO/IEC 14496-12) in one pass, with its index before its samples.

ffmpeg cannot be given a stream whose header lists the parameter sets of several encoders.
"""

import asyncio
import heapq
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOVIE_TIMESCALE = 48_000
_CHUNKS_A_SECOND = 2
_UPRIGHT = struct.pack(">9I", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_UNDETERMINED_LANGUAGE = 0x55C4
_WITH_LONG_TIMES = 1


@dataclass(frozen=True)
class Track:
    """Its samples are evenly spaced, and only the last may be cut short. Times are in ticks of `timescale`."""

    entry: bytes
    """The box that describes its samples to a decoder."""
    samples: Iterator[bytes]
    count: int
    timescale: int
    sample_ticks: int
    length: int
    skipped: int = 0
    """What passes before it plays: a sound's priming, or the time by which frames are decoded ahead."""
    size: tuple[int, int] | None = None
    """None for sound."""
    tables: bytes = b""
    """Further boxes for its sample table."""


def box(kind: bytes, *content: bytes) -> bytes:
    return struct.pack(">I4s", 8 + sum(map(len, content)), kind) + b"".join(content)


def full_box(kind: bytes, *content: bytes, version: int = 0, flags: int = 0) -> bytes:
    return box(kind, struct.pack(">I", version << 24 | flags), *content)


def table(kind: bytes, rows: ArrayLike, before: bytes = b"", numbers: str = ">u4") -> bytes:
    listed = np.asarray(rows, numbers)
    return full_box(kind, before, struct.pack(">I", len(listed)), listed.tobytes())


async def write_mp4(to: Path, tracks: Sequence[Track], progress: Callable[[float], None] = lambda _: None) -> None:
    laid = [_Laid(track) for track in tracks]
    seconds = max(track.length / track.timescale for track in tracks)
    with to.open("wb") as file:
        # The header is as long whatever its tables hold, so its room is known before they are.
        file.seek(len(_header(laid, 0)))
        start = file.tell()
        for at, number, chunk in heapq.merge(*(it.chunks(number) for number, it in enumerate(laid))):
            file.write(laid[number].take(chunk, file.tell()))
            progress(min(1, at / seconds))
            await asyncio.sleep(0)  # So that it can be cancelled.
        written = file.tell() - start
        file.seek(0)
        file.write(_header(laid, written))


class _Laid:
    """Where a track's samples have gone."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.per_chunk = -(-track.timescale // (track.sample_ticks * _CHUNKS_A_SECOND))
        self.sizes = array("I", [0]) * track.count
        self.offsets: NDArray[np.int64] = np.zeros(-(-track.count // self.per_chunk), np.int64)

    def chunks(self, number: int) -> Iterator[tuple[float, int, int]]:
        seconds = self.per_chunk * self.track.sample_ticks / self.track.timescale
        return ((chunk * seconds, number, chunk) for chunk in range(len(self.offsets)))

    def take(self, chunk: int, offset: int) -> bytes:
        first, samples = chunk * self.per_chunk, list(islice(self.track.samples, self.per_chunk))
        if len(samples) != min(self.per_chunk, self.track.count - first):
            raise RuntimeError(f"A track does not have the {self.track.count:,} samples that its length needs")
        self.sizes[first : first + len(samples)] = array("I", map(len, samples))
        self.offsets[chunk] = offset
        return b"".join(samples)

    @property
    def movie_ticks(self) -> int:
        return -(-self.track.length * _MOVIE_TIMESCALE // self.track.timescale)


def _header(laid: Sequence[_Laid], content_bytes: int) -> bytes:
    times = struct.pack(">16xIQIH10x", _MOVIE_TIMESCALE, max(it.movie_ticks for it in laid), 1 << 16, 1 << 8)
    movie = full_box(b"mvhd", times, _UPRIGHT, struct.pack(">24xI", len(laid) + 1), version=_WITH_LONG_TIMES)
    return b"".join(
        (
            box(b"ftyp", b"isom", struct.pack(">I", 512), b"isomiso2avc1mp41"),
            box(b"moov", movie, *(_track(it, id) for id, it in enumerate(laid, 1))),
            struct.pack(">I4sQ", 1, b"mdat", 16 + content_bytes),
        )
    )


def _track(laid: _Laid, id: int) -> bytes:
    track, (width, height) = laid.track, laid.track.size or (0, 0)
    before_last = (track.count - 1) * track.sample_ticks
    last_ticks = min(track.sample_ticks, track.skipped + track.length - before_last)
    about = struct.pack(">16xI4xQ12xH2x", id, laid.movie_ticks, 0 if track.size else 1 << 8)
    shape = _UPRIGHT + struct.pack(">II", width << 16, height << 16)
    edit = struct.pack(">IQqI", 1, laid.movie_ticks, track.skipped, 1 << 16)
    clock = struct.pack(">16xIQH2x", track.timescale, before_last + last_ticks, _UNDETERMINED_LANGUAGE)
    handler, of_its_kind = (
        (b"vide", full_box(b"vmhd", bytes(8), flags=1)) if track.size else (b"soun", full_box(b"smhd", bytes(4)))
    )
    in_this_file = box(b"dinf", full_box(b"dref", struct.pack(">I", 1), full_box(b"url ", flags=1)))
    return box(
        b"trak",
        full_box(b"tkhd", about, shape, version=_WITH_LONG_TIMES, flags=3),
        box(b"edts", full_box(b"elst", edit, version=_WITH_LONG_TIMES)),
        box(
            b"mdia",
            full_box(b"mdhd", clock, version=_WITH_LONG_TIMES),
            full_box(b"hdlr", bytes(4), handler, bytes(13)),
            box(b"minf", of_its_kind, in_this_file, _sample_table(laid, last_ticks)),
        ),
    )


def _sample_table(laid: _Laid, last_ticks: int) -> bytes:
    track = laid.track
    is_short = last_ticks < track.sample_ticks
    times = [(track.count - is_short, track.sample_ticks), (is_short, last_ticks)]
    full, rest = divmod(track.count, laid.per_chunk)
    chunks = [(1, laid.per_chunk, 1)] * bool(full) + [(full + 1, rest, 1)] * bool(rest)
    return box(
        b"stbl",
        full_box(b"stsd", struct.pack(">I", 1), track.entry),
        table(b"stts", [row for row in times if row[0]]),
        table(b"stsc", chunks),
        table(b"stsz", laid.sizes, before=bytes(4)),
        table(b"co64", laid.offsets, numbers=">u8"),
        track.tables,
    )
