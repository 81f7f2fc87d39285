"""Filters over a sliding window, along the first axis. Each looks as far ahead as back, so none delays anything."""

import numpy as np
from numpy.typing import NDArray

from studiobay_activities.media.levels import Floats


def highest(values: Floats, reach: int) -> Floats:
    """The most within `reach` on either side. Each pass doubles the stretch that is covered."""
    values, covered = _padded(values, reach), 1
    while step := min(covered, 2 * reach + 1 - covered):
        values, covered = np.maximum(values[:-step], values[step:]), covered + step
    return values


def lowest(values: Floats, reach: int) -> Floats:
    return -highest(-values, reach)


def floor(values: Floats, reach: int) -> Floats:
    """A morphological opening: it takes off every shorter rise, and follows a step or a drift with no delay."""
    return highest(lowest(values, reach), reach)


def averaged(values: Floats, reach: int) -> Floats:
    """By adding, since the differences of a running sum would lose a faint value that follows a loud one."""
    sums, width = _padded(values, reach), 2 * reach + 1
    total, covered = sums[: len(values)].copy(), 1
    for size in (1 << bit for bit in range(1, width.bit_length())):
        sums = sums[: -size // 2] + sums[size // 2 :]
        if width & size:
            total += sums[covered : covered + len(values)]
            covered += size
    total /= width
    return total


def ease(limit: Floats, fall: float, rise: float) -> Floats:
    """Lower `limit`, in place, to the highest curve that takes `fall` values to fall by 1 and `rise` to rise by 1.

    Each pass doubles the stretch that is covered. Unlike a running sum, that rounds alike wherever the values lie.
    """
    spread = float(limit.max()) - float(limit.min())
    for values, earlier in ((rise, True), (fall, False)):
        step = 1
        while step < len(limit) and float(slope := np.float32(step / values)) < spread:
            near, far = (limit[step:], limit[:-step]) if earlier else (limit[:-step], limit[step:])
            np.minimum(near, far + slope, out=near)
            step *= 2
    return limit


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and end of each."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _padded(values: Floats, reach: int) -> Floats:
    return np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
