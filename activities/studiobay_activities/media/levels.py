"""How loud sound is, five milliseconds at a time.

A recording is measured once. The loudness of any edit of it, its silences, and the gain and limiting that it needs
all follow from these few numbers, with no further pass over the samples.
"""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.job import MediaJob, both
from studiobay_activities.media.reading.pcm import FULL_SCALE, RAW, SAMPLE_BYTES, SAMPLE_RATE
from studiobay_activities.media.voice_band import FRAMES_PER_SECOND, voice_band

Floats = NDArray[np.float32]

BLOCK = 240
BLOCKS_PER_SECOND = SAMPLE_RATE // BLOCK
BLOCKS_PER_FRAME = BLOCKS_PER_SECOND // FRAMES_PER_SECOND

COLUMNS = ENERGY, PEAK, BAND, PERIODICITY = range(4)
"""Of a table of levels: K-weighted mean square summed over the channels, true peak, and the two measures of
`voice_band`, which the blocks of a frame share."""

# The K-weighting of ITU-R BS.1770 at 48 kHz. It lifts treble by 4 dB, so it is run at half level.
# Without `adenorm`, the filters decay into subnormal numbers in digital silence, and run twenty times as slowly.
_K_WEIGHTING = (
    "asetnsamples=16384:pad=0,aformat=dblp,volume=0.5:precision=double,adenorm=level=-200:type=ac,"
    "biquad=b0=1.53512485958697:b1=-2.69169618940638:b2=1.19839281085285:a0=1:a1=-1.69065929318241:a2=0.73248077421585,"
    "biquad=b0=1:b1=-2:b2=1:a0=1:a1=-1.99004745483398:a2=0.99007225036621"
)
_HALFWAY_TAPS = (0.6204, -0.1675, 0.0638, -0.0167)
"""One side of a windowed sinc that gives the wave's value midway between two samples."""

_LUFS_OFFSET = -0.691
_ABSOLUTE_GATE = -70
_ROW_BYTES = 4 * len(COLUMNS)
_STRETCH = 120 * BLOCKS_PER_SECOND
_READ_BYTES = 200 * BLOCK * SAMPLE_BYTES


@dataclass(frozen=True)
class LevelTable:
    """A file with a row for each block, read a stretch at a time."""

    file: Path

    @cached_property
    def blocks(self) -> int:
        return self.file.stat().st_size // _ROW_BYTES

    def rows(self, first: int, last: int) -> Floats:
        """Silent beyond its ends."""
        rows = np.zeros((last - first, len(COLUMNS)), np.float32)
        with self.file.open("rb", buffering=0) as file:
            file.seek(max(first, 0) * _ROW_BYTES)
            file.readinto(rows[max(-first, 0) :].data)
        return rows

    def stretches(self) -> Iterator[Floats]:
        """All of it. The last takes in the remainder, so that none is too short to be judged."""
        starts = range(0, max(1, self.blocks - _STRETCH // 2), _STRETCH)
        return (self.rows(first, last) for first, last in pairwise([*starts, self.blocks]))


async def levels(job: MediaJob, samples: Path) -> Floats:
    """A row for each block of a cached file of samples."""
    return read_levels((await level_table(job, samples.name, lambda: asyncio.sleep(0, samples))).file)


async def level_table(job: MediaJob, name: str, samples: Callable[[], Awaitable[Path]]) -> LevelTable:
    """Of the cached file of samples with that name, which is asked for only if no host has measured it."""

    async def measure(to: Path) -> None:
        await write_levels(job, await samples(), to)

    return LevelTable(await job.cached("levels/*.f32", name, measure, shared=True))


async def write_levels(job: MediaJob, samples: Path, to: Path) -> None:
    weighted = job.scratch()
    weighting = job.ffmpeg.run([*RAW, "-i", samples, "-af", _K_WEIGHTING, *RAW, "-flush_packets", 0, weighted])
    await both(weighting, asyncio.to_thread(_tabulate, samples, to))
    await asyncio.to_thread(_fill_in_energy, weighted, to)
    weighted.unlink()


def read_levels(file: Path) -> Floats:
    return np.fromfile(file, np.float32).reshape(-1, len(COLUMNS))


def loudness(energy: Floats) -> float | None:
    """Gated, integrated LUFS as BS.1770 defines it. None for silence."""
    return loudness_of([energy])


def loudness_of(stretches: Iterable[Floats], per_second: float = BLOCKS_PER_SECOND) -> float | None:
    """The same, of energies that come a whole number of seconds at a time."""
    means, total, count = [np.zeros(0)], 0.0, 0
    for energy in stretches:
        edges = (np.arange(int(len(energy) * 10 / per_second) + 1) * per_second / 10).astype(np.intp)
        means.append(np.add.reduceat(energy[: edges[-1]], edges[:-1], dtype=np.float64) / np.diff(edges))
        total, count = total + float(energy.sum()), count + len(energy)
    if len(tenths := np.concatenate(means)) >= 4:
        windows = (tenths[:-3] + tenths[1:-2] + tenths[2:-1] + tenths[3:]) / 4
    else:
        windows = np.array([total / max(1, count)])
    audible = windows[windows > energy_of(_ABSOLUTE_GATE)]
    if not len(audible):
        return None
    return _LUFS_OFFSET + 10 * math.log10(audible[audible > audible.mean() / 10].mean())


def energy_of(lufs: float) -> float:
    return float(10 ** ((lufs - _LUFS_OFFSET) / 10))


def gain_of(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def power_of(decibels: float) -> float:
    return float(10 ** (decibels / 10))


def above(energy: Floats, lufs: float) -> NDArray[np.bool_]:
    """Which blocks are louder than that."""
    return smoothed(energy) > energy_of(lufs)


def by_frame(values: Floats) -> Floats:
    """The mean of each frame's blocks."""
    return np.asarray(np.add.reduceat(values, np.arange(0, len(values), BLOCKS_PER_FRAME)) / BLOCKS_PER_FRAME)


def smoothed(energy: Floats) -> Floats:
    """Averaged over 25 ms, so that the troughs of a low note do not count."""
    padded = np.pad(energy, 2)
    total = padded[: len(energy)].copy()
    for shift in range(1, 5):
        total += padded[shift : shift + len(energy)]
    total /= 5
    return total


def _tabulate(samples: Path, to: Path) -> None:
    """All but the energy."""
    # The work is done in place where it can be: fresh arrays of this size cost more than the arithmetic.
    with samples.open("rb") as plain, to.open("wb") as table:
        while content := plain.read(_READ_BYTES):
            wave = _in_blocks(content)
            voice = (measure.repeat(BLOCKS_PER_FRAME)[: len(wave)] for measure in voice_band(wave))
            table.write(np.stack([np.zeros(len(wave)), _peak(wave), *voice], axis=1).astype(np.float32).tobytes())


def _fill_in_energy(weighted: Path, to: Path) -> None:
    with weighted.open("rb") as heard, to.open("r+b") as table:
        while len(energy := _energy(_in_blocks(heard.read(_READ_BYTES)))):
            rows = np.frombuffer(bytearray(table.read(len(energy) * _ROW_BYTES)), np.float32)
            rows[ENERGY :: len(COLUMNS)] = energy
            table.seek(-rows.nbytes, os.SEEK_CUR)
            table.write(rows.data)


def _in_blocks(content: bytes) -> Floats:
    content += bytes(-len(content) % (BLOCK * SAMPLE_BYTES))
    wave = np.frombuffer(content, "<i2").astype(np.float32)
    wave *= 1 / FULL_SCALE
    return wave.reshape(-1, BLOCK * 2)


def _energy(halved: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", halved, halved) * (4 / BLOCK))


def _peak(wave: Floats) -> Floats:
    """It counts the wave between its samples too, where a player's reconstruction can peak higher than any of them."""
    flat, margin = wave.ravel(), 2 * len(_HALFWAY_TAPS)
    padded = np.concatenate([*[flat[:2]] * len(_HALFWAY_TAPS), flat, *[flat[-2:]] * len(_HALFWAY_TAPS)])
    between, term = np.zeros_like(flat), np.empty_like(flat)
    for distance, tap in enumerate(_HALFWAY_TAPS):
        before, after = padded[margin - 2 * distance :], padded[margin + 2 * distance + 2 :]
        np.add(before[: flat.size], after[: flat.size], out=term)
        term *= tap
        between += term
    np.maximum(np.abs(between, out=between), np.abs(flat, out=term), out=between)
    return np.asarray(between.reshape(wave.shape).max(axis=1))
