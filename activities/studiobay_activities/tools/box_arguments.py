"""A box, as people type it."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from studiobay.video.clips import Region

_ROUNDING = 0.0011
"""As in 0.667 and 0.334."""
_PERCENT = re.compile(r"\s*\d{1,3}(\.\d{1,9})?\s*%\s*")
SMALLEST_ZOOM = 0.05


def _within_the_frame(box: tuple[float, ...]) -> Region:
    if len(box) != 4:
        raise ValueError("Give four numbers: [x, y, width, height], as shares of the frame from its top left corner")
    left, top, width, height = box
    if max(box) > 2:
        raise ValueError("Give shares of the frame, from 0 to 1: divide pixels by the source's width and height")
    if min(width, height) <= 0:
        raise ValueError("The box is empty: its third and fourth numbers are a width and a height, above 0")
    if min(left, top) < 0 or max(left, top) >= 1 or max(left + width, top + height) > 1 + _ROUNDING:
        raise ValueError("The box reaches outside the frame: x + width and y + height must lie between 0 and 1")
    return left, top, min(width, round(1 - left, 9)), min(height, round(1 - top, 9))


def _from_percent(value: object) -> object:
    return round(float(value.strip()[:-1]) / 100, 9) if isinstance(value, str) and _PERCENT.fullmatch(value) else value


Box = Annotated[tuple[Annotated[float, BeforeValidator(_from_percent)], ...], AfterValidator(_within_the_frame)]


def _large_enough(box: tuple[float, ...]) -> tuple[float, ...]:
    if max(box[2:]) < SMALLEST_ZOOM:
        raise ValueError(f"The box is too small to fill a frame: give a width or a height of {SMALLEST_ZOOM} or more")
    return box


LargeBox = Annotated[Box, AfterValidator(_large_enough)]
