"""Choosing a frame that can stand for footage: one that is not black, faded, out of focus or blurred."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from studiobay.base.media import MediaRef
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.shown import layers_in
from studiobay_activities.media.stills import jpeg

_CONSIDERED = 200
_AT_A_TIME, _MOST_DRAWN = 8, 32
_STRIDE = Fraction(377, 987)
"""Steps of the golden section spread evenly, however few are taken."""
_BLACK = 24
_DIM = 48
"""Of 255. Next to nothing in a dim frame is brighter."""
_SHARP = 40
"""Below it, more frames are looked at."""
_NEARLY = 0.75
_PLAIN = 1.0


class _Quality(NamedTuple):
    is_lit: bool
    sharpness: float
    """How abrupt its strongest edges are, which a fade lessens as much as a lack of focus does."""


async def best_frame(
    job: MediaJob, frame: Callable[[int], Chunk], count: int, canvas: Canvas, names: Mapping[MediaRef, str]
) -> int:
    """The one a third of the way through `count` frames, unless another is clearly better."""
    shares = ((Fraction(1, 3) + step * _STRIDE) % 1 for step in range(_CONSIDERED))
    numbers: dict[Chunk, int] = {}
    for number in dict.fromkeys(min(round(share * count), count - 1) for share in shares):
        numbers.setdefault(_bare(frame(number)), number)
    seen: dict[Chunk, _Quality] = {}

    async def look_at(bare: Chunk) -> _Quality:
        return await asyncio.to_thread(_quality, await jpeg(job, bare, canvas, names))

    waiting = sorted(numbers, key=_flaws)
    while waiting and len(seen) < _MOST_DRAWN:
        least = _flaws(waiting[0])
        batch = [bare for bare in waiting[:_AT_A_TIME] if _flaws(bare) == least]
        seen |= zip(batch, await together(*map(look_at, batch)), strict=True)
        waiting, best = waiting[len(batch) :], max(seen.values())
        if best.is_lit and (best.sharpness >= _SHARP or not waiting or _flaws(waiting[0]) != least):
            break
    good = (bare for bare, it in seen.items() if it.is_lit == best.is_lit and it.sharpness >= _NEARLY * best.sharpness)
    return numbers[next(good)]


def is_flawed(frame: Chunk) -> bool:
    """Whether the edit itself blurs or fades it."""
    return any(_flaws(_bare(frame))[:2])


def is_plain(picture: Path) -> bool:
    """Whether words across its middle would cover nothing."""
    grey = _grey(picture)
    middle = grey[len(grey) // 4 : -len(grey) // 4]
    return bool(np.percentile(np.abs(middle[2:, 2:] - middle[:-2, :-2]), 98) <= 2 * _PLAIN)


def _bare(frame: Chunk) -> Chunk:
    """Words and insets are sharp whatever is behind them. An inset stays if it has a blur, for that to be seen."""
    insets = [layer for layer in frame.overlays if layer.box and not any(it.masks for it in (layer, *layer.panes))]
    return replace(frame, words=(), overlays=tuple(layer for layer in frame.overlays if layer not in insets))


def _flaws(frame: Chunk) -> tuple[bool, bool, bool]:
    """From the worst: it has a blur, it is in a fade, it has no footage."""
    layers = layers_in(frame)
    return any(it.masks for it in layers), any(it.fades for it in layers), not any(it.media for it in layers)


def _grey(picture: Path) -> NDArray[np.float64]:
    with Image.open(picture) as image:
        return np.asarray(image.convert("L").reduce(2), np.float64)


def _quality(picture: Path) -> _Quality:
    grey = _grey(picture)
    rows, columns = (np.flatnonzero(grey.max(axis=axis) > _BLACK) for axis in (1, 0))
    # The edge of a black bar is no sign of focus.
    if not rows.size or min((grey := grey[rows[0] + 4 : rows[-1] - 3, columns[0] + 4 : columns[-1] - 3]).shape) < 3:
        return _Quality(False, 0)
    bends = np.abs(4 * grey[1:-1, 1:-1] - grey[:-2, 1:-1] - grey[2:, 1:-1] - grey[1:-1, :-2] - grey[1:-1, 2:])
    return _Quality(bool(np.percentile(grey, 99) > _DIM), max(_PLAIN, float(np.percentile(bends, 99.5))))
