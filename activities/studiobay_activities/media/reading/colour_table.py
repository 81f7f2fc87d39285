"""The colours of one space in another, as a 3D table. HDR is tone-mapped on the way.

Builds of ffmpeg differ in which tone mappers they have, and those differ in brightness. A table looks the same on all.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.reading.colour_spaces import ColourSpace, Primaries, Transfer

Colours = NDArray[np.float64]
"""A row of red, green and blue for each."""

POINTS = 49

_WHITE_NITS, _PEAK_NITS = 203, 1000
"""ITU-R BT.2408's reference white, and the brightest that is kept apart from pure white."""
_KNEE = 0.5
"""Light up to this share of reference white is left as it is."""
_BRADFORD = np.array(((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)))


def table(source: ColourSpace, target: ColourSpace) -> Colours:
    """`POINTS` to a side, with red changing fastest."""
    signal = np.indices((POINTS,) * 3).reshape(3, -1).T[:, ::-1] / (POINTS - 1)
    # Rounded, since the last bits of a matrix's inverse differ between machines.
    matrix = (np.linalg.pinv(_to_cones(target.primaries)) @ _to_cones(source.primaries)).round(4)
    light = np.maximum((_light(signal, source.transfer)[:, None] * matrix).sum(axis=2), 0)
    light = (_compressed(light) if source.is_hdr else light).clip(0, 1)
    if isinstance(target.transfer, float):
        return np.asarray(light ** (1 / target.transfer))
    return np.asarray(np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055))


def write_cube(source: ColourSpace, target: ColourSpace, to: Path) -> None:
    """For ffmpeg's `lut3d`."""
    np.savetxt(to, table(source, target), "%.4f", header=f"LUT_3D_SIZE {POINTS}", comments="")


def _to_cones(primaries: Primaries) -> Colours:
    """From linear RGB to the eye's responses, as shares of those to the space's own white."""
    x, y = np.reshape(primaries, (4, 2)).T
    cones = _BRADFORD @ (np.array((x, y, 1 - x - y)) / y)
    colours, white = cones[:, :3], cones[:, 3]
    return np.asarray(colours * (np.linalg.pinv(colours) @ white) / white[:, None])


def _light(signal: Colours, transfer: Transfer) -> Colours:
    """As a share of white."""
    if transfer == "pq":  # SMPTE ST 2084.
        power = signal ** (32 / 2523)
        nits = 10_000 * (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)
        return np.asarray(nits / _WHITE_NITS)
    if transfer == "hlg":  # ITU-R BT.2100, on a display of 1,000 nits.
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = _PEAK_NITS * scene * (scene * (0.2627, 0.6780, 0.0593)).sum(axis=1, keepdims=True) ** 0.2
        return np.asarray(nits / _WHITE_NITS)
    if isinstance(transfer, float):
        return signal**transfer
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _compressed(light: Colours) -> Colours:
    """Bends smoothly at the knee and reaches 1 at the peak. All channels are scaled alike, to keep the hue."""
    brightest = np.maximum(light.max(axis=1, keepdims=True), _KNEE)
    bend = 1 / (1 - _KNEE) - 1 / (_PEAK_NITS / _WHITE_NITS - _KNEE)
    bent = _KNEE + (brightest - _KNEE) / (1 + bend * (brightest - _KNEE))
    return np.asarray(light * np.minimum(bent, 1) / brightest)
