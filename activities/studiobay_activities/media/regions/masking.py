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


def masked(
    stream: Stream, masks: Sequence[Mask], source: Picture, size: tuple[int, int], rate: Fraction, *, clear: bool
) -> Stream:
    """`stream` is the whole source at that size, with a frame's number as its time. With `clear`, it has alpha."""
    times: dict[Region, list[str]] = defaultdict(list)
    for mask in masks:
        times[mask.box].append(f"between(t,{(mask.start - 0.5) / rate:.6f},{(mask.end - 0.5) / rate:.6f})")
    for box, stretches in times.items():
        left, top, width, height = _in_pixels(box, source, size)
        enable, both = "+".join(stretches), stream.split()
        cells = both[1].filter("crop", width, height, left, top).filter("scale", *_cells(box, source), flags="area")
        patch = cells.filter("format", "yuva444p" if clear else "yuv444p").filter("scale", width, height)
        stream = both[0]
        if clear:  # Or else the original would show through.
            stream = stream.filter("drawbox", left, top, width, height, "black@0", t="fill", replace=1, enable=enable)
        stream = stream.overlay(patch.filter("format", "yuva420p"), x=left, y=top, enable=enable)
    return stream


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
