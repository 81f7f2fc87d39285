"""HDR and wide colour brought into BT.709, as a table for `lut3d`.

Builds of ffmpeg differ in which tone mappers they have, and those differ in brightness. A table looks the same on all.
"""

import asyncio
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.probe import Video

Colours = NDArray[np.float64]
"""A row of red, green and blue for each."""

_POINTS = 49
_GAMMA = 2.4
_WHITE_NITS, _PEAK_NITS = 203, 1000
"""ITU-R BT.2408's reference white, and the brightest that is kept apart from pure white."""
_KNEE = 0.5
"""Light up to this share of reference white is left as it is."""

_FROM_P3 = ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0982))
_TO_BT709 = {
    "bt2020": ((1.6605, -0.5876, -0.0729), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1188)),
    "smpte431": _FROM_P3,
    "smpte432": _FROM_P3,
}


def _pq_nits(signal: Colours) -> Colours:
    """SMPTE ST 2084."""
    power = signal ** (32 / 2523)
    return np.asarray(10_000 * (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305))


def _hlg_nits(signal: Colours) -> Colours:
    """ITU-R BT.2100, on a display of 1,000 nits."""
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return np.asarray(_PEAK_NITS * scene * (scene * (0.2627, 0.6780, 0.0593)).sum(axis=1, keepdims=True) ** 0.2)


_HDR = {"smpte2084": _pq_nits, "arib-std-b67": _hlg_nits}


async def colour_table(job: MediaJob, video: Video) -> Path | None:
    """None for footage that needs only its matrix changed."""
    if video.transfer not in _HDR and video.primaries not in _TO_BT709:
        return None
    key = (video.transfer, video.primaries)
    return await job.cached("colour/*.cube", key, lambda to: asyncio.to_thread(_write, *key, to))


def _write(transfer: str, primaries: str, to: Path) -> None:
    signal = np.indices((_POINTS,) * 3).reshape(3, -1).T[:, ::-1] / (_POINTS - 1)
    light = _HDR[transfer](signal) / _WHITE_NITS if transfer in _HDR else signal**_GAMMA
    if primaries != "bt709":
        light = np.maximum((light[:, None] * _TO_BT709.get(primaries, _TO_BT709["bt2020"])).sum(axis=2), 0)
    shown = (_compressed(light) if transfer in _HDR else light).clip(0, 1) ** (1 / _GAMMA)
    np.savetxt(to, shown, "%.4f", header=f"LUT_3D_SIZE {_POINTS}", comments="")


def _compressed(light: Colours) -> Colours:
    """Bends smoothly at the knee and reaches 1 at the peak. All channels are scaled alike, to keep the hue."""
    brightest = np.maximum(light.max(axis=1, keepdims=True), _KNEE)
    bend = 1 / (1 - _KNEE) - 1 / (_PEAK_NITS / _WHITE_NITS - _KNEE)
    bent = _KNEE + (brightest - _KNEE) / (1 + bend * (brightest - _KNEE))
    return np.asarray(light * np.minimum(bent, 1) / brightest)
