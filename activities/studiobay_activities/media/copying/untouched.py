"""The stretches of a render that show one recording as it is, with nothing drawn on it or done to it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from studiobay.base.media import MediaRef
from studiobay_activities.media.layers import Chunk

_DRIFT = 0.0005
"""A take's member is played a little faster or slower, to keep up with the others. It slips a frame now and then."""


@dataclass(frozen=True)
class Untouched:
    start: int
    end: int
    """Frames of the render."""
    media: MediaRef
    delay: Fraction
    speed: Fraction
    shift: int
    """Added to a frame of the render, it gives the frame of the asset."""


def untouched(chunks: Iterable[Chunk]) -> list[Untouched]:
    """Each is as long as it can be, so a split at which nothing was removed is no edge."""
    found: list[Untouched] = []
    at = 0
    for chunk in chunks:
        base = chunk.base
        if (
            base.media
            and base.source_frame is not None
            and abs(base.speed - 1) < _DRIFT
            and not (base.held or base.box)
        ):
            for start, end in _gaps(chunk.frames, _touched(chunk)):
                stretch = Untouched(at + start, at + end, base.media, base.delay, base.speed, base.source_frame - at)
                if found and replace(found[-1], start=found[-1].end, end=stretch.end) == stretch:
                    stretch = replace(stretch, start=found.pop().start)
                found.append(stretch)
        at += chunk.frames
    return found


def _touched(chunk: Chunk) -> Iterator[tuple[int, int]]:
    base = chunk.base
    for drawn in (chunk.layers[1:], chunk.words, base.masks):
        yield from ((it.start, it.end) for it in drawn)
    yield from ((0, fade.end) if fade.direction == "in" else (fade.start, chunk.frames) for fade in base.fades)
    if base.path:
        keys = [(-1, base.path[0][1]), *base.path, (chunk.frames, base.path[-1][1])]
        for (start, window), (end, following) in pairwise(keys):
            if window or following:
                yield math.floor(start), math.ceil(end) + 1


def _gaps(frames: int, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    at = 0
    for start, end in sorted((*spans, (frames, frames))):
        if at < min(start, frames):
            yield at, min(start, frames)
        at = max(at, end)
