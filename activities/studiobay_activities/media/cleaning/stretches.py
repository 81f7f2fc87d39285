"""Reading and writing a file of samples some seconds at a time, so that its length costs no memory."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from studiobay_activities.media.levels import Floats
from studiobay_activities.media.reading.pcm import FULL_SCALE, SAMPLE_BYTES


def length_of(samples: Path) -> int:
    return samples.stat().st_size // SAMPLE_BYTES


def read(samples: Path, start: int, end: int) -> Floats:
    """A row for each channel, or one if they are the same. Beyond the file's ends there is silence."""
    first = max(0, start)
    count = max(0, min(end, length_of(samples)) - first)
    stereo = np.fromfile(samples, "<i2", 2 * count, offset=first * SAMPLE_BYTES).reshape(-1, 2).T
    channels = stereo[:1] if np.array_equal(*stereo) else stereo
    wave = np.zeros((len(channels), end - start), np.float32)
    wave[:, first - start :][:, :count] = channels
    wave *= 1 / FULL_SCALE
    return wave


async def write(stretches: Iterator[Floats], to: Path) -> None:
    """Each stretch is computed in a thread that writes nothing, so that a cancellation need not wait for it."""
    with to.open("wb") as file:
        while (content := await asyncio.to_thread(next, map(_raw, stretches), None)) is not None:
            file.write(content)


def _raw(wave: Floats) -> bytes:
    stereo = np.empty((wave.shape[1], 2), "<i2")
    stereo.T[:] = np.rint(wave * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1)
    return stereo.tobytes()
