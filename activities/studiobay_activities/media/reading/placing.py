"""Puts decoded samples where their timestamps say, so that a gap in a track does not pull the rest out of step.

ffmpeg's `aresample` can do this only until the rate or the channels change, and holds each gap in memory.
"""

from collections import deque
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.reading.channels import mending_for
from studiobay_activities.media.reading.pcm import FULL_SCALE, SAMPLE_BYTES

_TOLERANCE = 0.02
"""Seconds by which the timestamps may differ from a count of the samples."""
_SETTLING = 0.5
"""Seconds that they must go on differing. Live recorders stamp some frames late, and then catch up."""

_FLOAT_BYTES = 8
_SAMPLES_A_READ = 48_000
_FRAMES_A_BATCH = 10_000


class Run(NamedTuple):
    first: int
    """Its first sample, counted among those that were decoded."""
    shift: int
    """What to add to that, for its timestamp in samples."""


class Piece(NamedTuple):
    """Decoded samples that play without a gap."""

    first: int
    end: int
    at: int
    """The sample of the asset that `first` is."""


def write_placed(decoded: Path, frames: Path, rate: int, zero: float, to: Path) -> list[str]:
    """From float stereo and its `framecrc` listing to mended 16-bit stereo from `zero` on. Gives what was chosen."""
    mending = mending_for(decoded, rate)
    with decoded.open("rb") as source, to.open("wb") as target:
        for piece in pieces(decoded, frames, _FLOAT_BYTES, rate, zero):
            source.seek(piece.first * _FLOAT_BYTES)
            target.seek(piece.at * SAMPLE_BYTES)
            for at in range(piece.first, piece.end, _SAMPLES_A_READ):
                wave = np.fromfile(source, "<f4", 2 * min(_SAMPLES_A_READ, piece.end - at)).reshape(-1, 2)
                wave = mending.applied(wave, at)
                wave *= FULL_SCALE
                target.write(np.rint(wave, out=wave).clip(-FULL_SCALE, FULL_SCALE - 1, out=wave).astype("<i2").data)
    return mending.choices


def pieces(decoded: Path, frames: Path, sample_bytes: int, rate: int, zero: float) -> Iterator[Piece]:
    """Those from `zero` on, of a file of samples and its `framecrc` listing."""
    runs = list(_runs(frames, sample_bytes, rate))
    ends = [*(run.first for run in runs[1:]), decoded.stat().st_size // sample_bytes]
    for run, end in zip(runs, ends, strict=False):
        shift = run.shift - round(zero * rate)
        if (first := max(run.first, -shift)) < end:
            yield Piece(first, end, first + shift)


def _runs(frames: Path, sample_bytes: int, rate: int) -> Iterator[Run]:
    current: Run | None = None
    unsettled: deque[Run] = deque()
    for batch in _frames(frames, sample_bytes):
        if current is None:
            yield (current := Run(*batch[0].tolist()))
        if np.abs(batch[:, 1] - current.shift).max() <= _TOLERANCE * rate:
            batch = batch[:1]  # All are in place, as is usual, so one does for all.
        for frame in map(Run._make, batch.tolist()):
            if abs(frame.shift - current.shift) <= _TOLERANCE * rate:
                unsettled.clear()
            elif not unsettled or abs(frame.shift - unsettled[-1].shift) > _TOLERANCE * rate:
                unsettled.append(frame)
            while unsettled and frame.first - unsettled[0].first >= _SETTLING * rate:
                yield (current := unsettled.popleft())
    yield from unsettled


def _frames(listing: Path, sample_bytes: int) -> Iterator[NDArray[np.int64]]:
    """Batches with a row for each frame, of the fields of `Run`."""
    count = 0
    with listing.open() as file:
        lines = dropwhile(lambda line: line.startswith("#"), file)
        while batch := list(islice(lines, _FRAMES_A_BATCH)):
            times, sizes = np.loadtxt(batch, np.int64, delimiter=",", usecols=(2, 4), ndmin=2).T
            edges = np.append(0, np.cumsum(sizes // sample_bytes)) + count
            yield np.stack([edges[:-1], times - edges[:-1]], axis=1)
            count = edges[-1]
