"""Puts decoded samples where their timestamps say, so that a gap in a track does not pull the rest out of step.

ffmpeg's `aresample` can do this only until the rate or the channels change, and holds each gap in memory.
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from studiobay_activities.media.reading.channels import mending_for
from studiobay_activities.media.reading.pcm import FULL_SCALE, SAMPLE_BYTES

_TOLERANCE = 0.02
"""Seconds by which the timestamps may differ from a count of the samples."""
_SETTLING = 0.5
"""Seconds that they must go on differing. Live recorders stamp some frames late, and then catch up."""

_FLOAT_BYTES = 8
_SAMPLES_A_READ = 48_000


class Run(NamedTuple):
    first: int
    """Its first sample, counted among those that were decoded."""
    shift: int
    """What to add to that, for its timestamp in samples."""


def write_placed(decoded: Path, frames: Path, rate: int, zero: float, to: Path) -> list[str]:
    """From float stereo and its `framecrc` listing to mended 16-bit stereo from `zero` on. Gives what was chosen."""
    mending, runs = mending_for(decoded, rate), list(_runs(frames, rate))
    ends = [*(run.first for run in runs[1:]), decoded.stat().st_size // _FLOAT_BYTES]
    with decoded.open("rb") as source, to.open("wb") as target:
        for run, end in zip(runs, ends, strict=False):
            shift = run.shift - round(zero * rate)
            first = max(run.first, -shift)
            source.seek(first * _FLOAT_BYTES)
            target.seek((first + shift) * SAMPLE_BYTES)
            for at in range(first, end, _SAMPLES_A_READ):
                wave = np.fromfile(source, "<f4", 2 * min(_SAMPLES_A_READ, end - at)).reshape(-1, 2)
                wave = mending.applied(wave, at)
                wave *= FULL_SCALE
                target.write(np.rint(wave, out=wave).clip(-FULL_SCALE, FULL_SCALE - 1, out=wave).astype("<i2").data)
    return mending.choices


def _runs(frames: Path, rate: int) -> Iterator[Run]:
    current: Run | None = None
    unsettled: deque[Run] = deque()
    for frame in _frames(frames):
        if current is None:
            yield (current := frame)
        elif abs(frame.shift - current.shift) <= _TOLERANCE * rate:
            unsettled.clear()
        elif not unsettled or abs(frame.shift - unsettled[-1].shift) > _TOLERANCE * rate:
            unsettled.append(frame)
        while unsettled and frame.first - unsettled[0].first >= _SETTLING * rate:
            yield (current := unsettled.popleft())
    yield from unsettled


def _frames(listing: Path) -> Iterator[Run]:
    count = 0
    with listing.open() as lines:
        for line in lines:
            if not line.startswith("#"):
                _, _, time, _, size, _ = line.split(",", 5)
                yield Run(count, int(time) - count)
                count += int(size) // _FLOAT_BYTES
