"""The filters that hide a box.

A Gaussian blur can be partly undone, and so can a fine mosaic. A box is reduced to the averages of a few cells, each
at least a third as high as the box, and is painted anew from those alone.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from studiobay.video.clips import Picture, Region
from studiobay_activities.media.conversion import Stream
from studiobay_activities.media.layers import Box, Mask

_MOST_ROWS = 3
_SMALLEST_CELL = 0.08
"""Of the picture's shorter side: several letters of most text."""
_SHAPE_ROUNDING = 0.005


def masked(
    stream: Stream, masks: Sequence[Mask], source: Picture, size: tuple[int, int], rate: Fraction, *, clear: bool
) -> Stream:
    """`stream` is the whole source at that size, with a frame's number as its time. With `clear`, it has alpha."""
    times: dict[Region, list[str]] = defaultdict(list)
    for mask in dict.fromkeys(masks):
        times[mask.box].append(f"between(t,{(mask.start - 0.5) / rate:.6f},{(mask.end - 0.5) / rate:.6f})")
    if not times:
        return stream
    # One split for all: with one before each box, ffmpeg 9 takes twice as long for every further box.
    copies = stream.split()
    stream = copies[0]
    for index, (box, stretches) in enumerate(times.items(), 1):
        (left, top, width, height), enable = _in_pixels(box, source, size), "+".join(stretches)
        cells = copies[index].filter("crop", width, height, left, top)
        cells = cells.filter("scale", *_cells(box, source), flags="area")
        patch = cells.filter("format", "yuva444p" if clear else "yuv444p").filter("scale", width, height)
        if clear:  # Or else the original would show through.
            stream = stream.filter("drawbox", left, top, width, height, "black@0", t="fill", replace=1, enable=enable)
        stream = stream.overlay(patch.filter("format", "yuva420p"), x=left, y=top, enable=enable)
    return stream


def in_every_shape(box: Region, source: Picture, sizes: Sequence[tuple[int, int]]) -> Region | None:
    """What holds the box in frames of each size, as they are fitted into the source's own. None if the box does."""
    ratios = [1.0, *(round(width / height * source.height / source.width, 2) for width, height in sizes)]

    def extent(start: float, length: float, shares: Sequence[float]) -> tuple[float, float]:
        edges = [0.5 + (edge - 0.5) * share for share in shares for edge in (start, start + length)]
        first, last = max(0, min(edges) - _SHAPE_ROUNDING), min(1, max(edges) + _SHAPE_ROUNDING)
        return round(first, 4), round(last - first, 4)

    if set(ratios) == {1}:
        return None
    left, width = extent(*box[::2], [min(1, ratio) for ratio in ratios])
    top, height = extent(*box[1::2], [1 / max(1, ratio) for ratio in ratios])
    return left, top, width, height


def _in_pixels(box: Region, source: Picture, size: tuple[int, int]) -> Box:
    """Outward to even edges, and by as far again as scaling has spread a pixel of the source."""

    def edges(start: float, length: float, pixels: int, own: int) -> tuple[int, int]:
        spread = 0 if pixels == own else max(1, pixels / own)
        first = max(0, math.floor((start * pixels - spread) / 2 + 1e-6) * 2)
        last = min(pixels, math.ceil(((start + length) * pixels + spread) / 2 - 1e-6) * 2)
        return min(first, pixels - 2), max(2, last - first)

    (left, width), (top, height) = edges(*box[::2], size[0], source.width), edges(*box[1::2], size[1], source.height)
    return left, top, width, height


def _cells(box: Region, source: Picture) -> tuple[int, int]:
    """How many across and down. They are the same at any size, so two renders tell no more than one."""
    width, height = box[2] * source.width, box[3] * source.height
    thinner, smallest = min(width, height), _SMALLEST_CELL * min(source.width, source.height)
    cell = max(thinner / _MOST_ROWS, smallest)
    return max(1, int(width / cell + 1e-6)), max(1, int(height / cell + 1e-6))
