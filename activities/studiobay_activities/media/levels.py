"""How loud sound is, five milliseconds at a time.

A recording is measured once. The loudness of any edit of it, its silences, and the gain and limiting that it needs
all follow from these few numbers, with no further pass over the samples.
"""

import asyncio
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.job import MediaJob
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
    "aformat=dblp,volume=0.5:precision=double,adenorm=level=-200:type=ac,"
    "biquad=b0=1.53512485958697:b1=-2.69169618940638:b2=1.19839281085285:a0=1:a1=-1.69065929318241:a2=0.73248077421585,"
    "biquad=b0=1:b1=-2:b2=1:a0=1:a1=-1.99004745483398:a2=0.99007225036621"
)
_HALFWAY_TAPS = (0.6204, -0.1675, 0.0638, -0.0167)
"""One side of a windowed sinc that gives the wave's value midway between two samples."""

_LUFS_OFFSET = -0.691
_ABSOLUTE_GATE = -70
_READ_BYTES = 200 * BLOCK * SAMPLE_BYTES


async def levels(job: MediaJob, samples: Path) -> Floats:
    """A row for each block of a cached file of samples."""
    return read_levels(await job.cached("levels/*.f32", samples.name, lambda to: write_levels(job, samples, to)))


async def write_levels(job: MediaJob, samples: Path, to: Path) -> None:
    await job.ffmpeg.run([*RAW, "-i", samples, "-af", _K_WEIGHTING, *RAW, weighted := job.scratch()])
    await asyncio.to_thread(_tabulate, samples, weighted, to)
    weighted.unlink()


def read_levels(file: Path) -> Floats:
    return np.fromfile(file, np.float32).reshape(-1, len(COLUMNS))


def loudness(energy: Floats) -> float | None:
    """Gated, integrated LUFS as BS.1770 defines it. None for silence."""
    tenth = BLOCKS_PER_SECOND // 10
    tenths = energy[: len(energy) // tenth * tenth].reshape(-1, tenth).mean(axis=1, dtype=np.float64)
    if len(tenths) >= 4:
        windows = (tenths[:-3] + tenths[1:-2] + tenths[2:-1] + tenths[3:]) / 4
    else:
        windows = np.array([energy.sum(dtype=np.float64) / max(1, len(energy))])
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


def _tabulate(samples: Path, weighted: Path, to: Path) -> None:
    # The work is done in place where it can be: fresh arrays of this size cost more than the arithmetic.
    with samples.open("rb") as plain, weighted.open("rb") as heard, to.open("wb") as table:
        while content := plain.read(_READ_BYTES):
            energy = _energy(_in_blocks(heard.read(len(content))))
            wave = _in_blocks(content)
            voice = (measure.repeat(BLOCKS_PER_FRAME)[: len(wave)] for measure in voice_band(wave))
            table.write(np.stack([energy, _peak(wave), *voice], axis=1).astype(np.float32).tobytes())


def _in_blocks(content: bytes) -> Floats:
    content += bytes(-len(content) % (BLOCK * SAMPLE_BYTES))
    wave = np.frombuffer(content, "<i2").astype(np.float32)
    wave *= 1 / FULL_SCALE
    return wave.reshape(-1, BLOCK * 2)


def _energy(halved: Floats) -> Floats:
    return np.asarray(np.square(halved, out=halved).sum(axis=1) * (4 / BLOCK))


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
