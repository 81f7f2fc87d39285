"""Cuts by the episode's time, across clips. Exactly the frames in a range go, whatever the clips' speeds."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame, on_frame
from studiobay.video import edits
from studiobay.video.intervals import Interval, IntervalIndex, joined
from studiobay.video.layout import Placed

_Pieces = list[list[int]]
"""What is left of a clip: each piece's first frame in the episode, and the one after its last."""


def cut_ranges(project: Project, ranges: Iterable[Interval]) -> None:
    """They may overlap, be out of order or reach past the footage."""
    layout = edits.filled_layout(project)
    rate = layout[0].rate
    on_frames = joined((on_frame(start, rate), on_frame(end, rate)) for start, end in ranges)
    frames = [(int(start * rate), int(end * rate)) for start, end in on_frames if start < end]
    cuts = IntervalIndex((start, end, (start, end)) for start, end in frames)
    shown = [[placed.first_frame, placed.first_frame + placed.frames] for placed in layout]
    overlaps = [placed.overlap for placed in layout]
    for at, placed in enumerate(layout):
        if placed.overlap and (inside := cuts.overlapping(placed.first_frame, placed.first_frame + placed.overlap)):
            # A crossfade cannot lose a part of itself, so the two clips meet at the cut instead.
            shown[at - 1][1] = shown[at][0] = max(inside[0][0], placed.first_frame)
            overlaps[at] = 0
    pieces = [_without(start, end, cuts.overlapping(start, end)) for start, end in shown]
    for at, (before, after) in enumerate(pairwise(pieces), 1):
        if overlaps[at]:
            overlaps[at] = _fit_crossfade(before[-1], after[0], overlaps[at])
    for placed, left, overlap in zip(layout, pieces, overlaps, strict=True):
        clip = placed.clip if overlap == placed.overlap else placed.clip.but(crossfade=overlap / rate)
        spans = [(_source_time(placed, start), _source_time(placed, end)) for start, end in left if start < end]
        if clip != placed.clip or spans != [(clip.start, clip.end)]:
            edits.replace_with_pieces(project, placed.id, clip, spans)


def _without(start: int, end: int, cuts: Sequence[tuple[int, int]]) -> _Pieces:
    edges = [start, *(edge for cut in cuts for edge in cut), end]
    return [[low, high] for low, high in zip(edges[::2], edges[1::2], strict=True) if low < high]


def _fit_crossfade(before: list[int], after: list[int], overlap: int) -> int:
    """It may take half of either piece. A piece gives up the frames by which it shrinks, so that nothing moves."""
    fitting = min(overlap, before[1] - before[0] - overlap, after[1] - after[0] - overlap)
    if before[1] - before[0] < 2 * overlap:
        before[1] -= overlap - fitting
    else:
        after[0] += overlap - fitting
    return fitting


def _source_time(placed: Placed, frame: int) -> Fraction:
    """On the source's frame grid, unless the clip is slowed and the frame falls between two of those."""
    clip = placed.clip
    if frame in (placed.first_frame, placed.first_frame + placed.frames):
        return clip.start if frame == placed.first_frame else clip.end
    played = placed.source_frame + frame - placed.first_frame
    exact = played * clip.speed / placed.rate
    rounded = on_frame(exact, placed.rate)
    return rounded if nearest_frame(rounded / clip.speed, placed.rate) == played else exact
