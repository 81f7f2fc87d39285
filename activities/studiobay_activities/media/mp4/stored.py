"""Reads an MP4 of one track that ffmpeg has written for us. Its samples lie one after another."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.reading.boxes import content, inside, top_level

Numbers = NDArray[np.int64]

_TABLES = (b"stsd", b"stts", b"ctts", b"stss", b"stsz")


@dataclass(frozen=True)
class StoredTrack:
    entry: bytes
    offsets: Numbers
    sizes: Numbers
    times: Numbers
    """When each is shown, in its own ticks."""
    keyframes: NDArray[np.bool_]

    @classmethod
    def of(cls, file: Path) -> "StoredTrack":
        with file.open("rb") as opened:
            top = {box.kind: box for box in top_level(opened)}
            [samples] = inside(opened, top[b"moov"], b"trak", b"mdia", b"minf", b"stbl")
            tables = {
                kind: content(opened, box, box.end)[4:] for kind in _TABLES for box in inside(opened, samples, kind)
            }

        def numbers(kind: bytes) -> Numbers:
            return np.frombuffer(tables[kind], ">i4").astype(np.int64)

        def run_lengths(kind: bytes) -> Numbers:
            return np.repeat(numbers(kind)[2::2], numbers(kind)[1::2])

        same_size, count = numbers(b"stsz")[:2]
        sizes = np.full(count, same_size) if same_size else numbers(b"stsz")[2:]
        times = _before_each(run_lengths(b"stts")) + (run_lengths(b"ctts") if b"ctts" in tables else 0)
        keyframes = np.isin(np.arange(1, count + 1), numbers(b"stss")[1:]) if b"stss" in tables else sizes > 0
        return cls(tables[b"stsd"][4:], top[b"mdat"].start + _before_each(sizes), sizes, times, keyframes)


def read_packets(file: Path, offsets: Numbers, sizes: Numbers) -> Iterator[bytes]:
    with file.open("rb") as opened:
        for offset, size in zip(offsets, sizes, strict=True):
            yield os.pread(opened.fileno(), size, offset)


def _before_each(amounts: Numbers) -> Numbers:
    return np.cumsum(amounts) - amounts
