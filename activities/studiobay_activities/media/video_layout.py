"""What is seen when: the timeline's picture, cut into chunks that can be encoded and cached one by one.

A chunk says everything about its own frames and nothing about where it falls in the episode. Its edges lie on a grid
that is anchored in the source, so after a trim only the chunk at the new edge is one that has not been seen before.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import groupby, pairwise, takewhile
from operator import attrgetter

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame, on_frame
from studiobay.video.anchors import Placement
from studiobay.video.clips import Asset
from studiobay.video.cues import Cue
from studiobay.video.intervals import IntervalIndex
from studiobay.video.layout import Placed
from studiobay.video.resolver import Span
from studiobay.video.visuals import Backdrop, Overlay
from studiobay_activities.media.boxes import inset
from studiobay_activities.media.layers import Chunk, Fade, Layer
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.timing import card_items, text_items
from studiobay_activities.media.panes import Panes
from studiobay_activities.media.presets import Canvas

GRID = 250
"""x264's own distance between keyframes, so chunks cost little more than one long encoding."""

_SLIVER = 20
"""A grid line this near a shot's end is skipped, since a keyframe for so few frames is a waste."""

_MOST_MASK_EDGES = 16
_MOST_WINDOW_SIZES = 3
"""In a layer of one chunk. ffmpeg holds frames for each stretch of a zoom, and limits the depth of an expression."""


@dataclass(frozen=True)
class VideoLayout:
    layout: Sequence[Placed]
    layer_of: Callable[[int], Layer]
    """A clip's, by its index. Each is made when it is first asked for, since a preview needs only a few."""
    overlays: IntervalIndex[Layer]
    words: IntervalIndex[TextItem]

    @classmethod
    def of(cls, project: Project, layout: Sequence[Placed], canvas: Canvas, cues: Sequence[Cue]) -> "VideoLayout":
        panes = Panes(project, canvas, cell.asset if (cell := project.find(Backdrop)) else None)

        placement = Placement(project)
        words = text_items(project, placement, canvas, cues)
        overlays = sorted(placement.overlays.values(), key=lambda pair: pair[0].depth)
        layers = (
            _overlay_layer(one, span, panes, leaves=bool(spans[-1].speed)) for one, spans in overlays for span in spans
        )
        return cls(
            layout,
            cache(lambda index: _clip_layer(layout[index], panes)),
            IntervalIndex((layer.start, layer.end, layer) for layer in layers),
            IntervalIndex((one.start, one.end, one) for one in words if one.start < one.end),
        )

    @property
    def frames(self) -> int:
        return self.layer_of(len(self.layout) - 1).end

    def chunks(self, frames: range | None = None) -> Iterator[Chunk]:
        """Of the episode, or of those frames of it. A part has the episode's chunks, but for those at its ends."""
        frames = range(self.frames) if frames is None else frames
        for start, chunk in takewhile(lambda it: it[0] < frames.stop, self.chunks_from(frames.start, GRID)):
            first, last = max(start, frames.start), min(start + chunk.frames, frames.stop)
            yield chunk if last - first == chunk.frames else self._chunk(self._index_at(first), first, last)

    def chunks_from(self, number: int, grid: int) -> Iterator[tuple[int, Chunk]]:
        """The chunk that holds that frame and all later ones, each with its first frame in the episode."""
        for index in range(self._index_at(number), len(self.layout)):
            placed, layer = self.layout[index], self.layer_of(index)
            owned, shift = layer.end - placed.overlapped, placed.source_frame - placed.first_frame
            shots = {layer.start, layer.end - placed.held, owned, *(pane.start for pane in layer.panes)}
            for first, last in pairwise(sorted(edge for edge in shots if edge <= owned)):
                lines = range(first + _SLIVER + -(first + shift + _SLIVER) % grid, last - _SLIVER, grid)
                for start, end in pairwise([first, *lines, last]):
                    yield from self._halved(index, start, end, number)

    def frame(self, number: int) -> Chunk:
        return self._chunk(self._index_at(number), number, number + 1)

    def _index_at(self, number: int) -> int:
        return bisect_right(self.layout, number, key=attrgetter("first_frame")) - 1

    def _halved(self, index: int, start: int, end: int, earliest: int) -> Iterator[tuple[int, Chunk]]:
        """As often as it takes for each graph to be small."""
        if end <= earliest:
            return
        chunk, middle = self._chunk(index, start, end), (start + end) // 2
        if start < middle and any(map(_is_crowded, chunk.layers)):
            yield from self._halved(index, start, middle, earliest)
            yield from self._halved(index, middle, end, earliest)
        else:
            yield start, chunk

    def _chunk(self, index: int, start: int, end: int) -> Chunk:
        placed, base = self.layout[index], self.layer_of(index)
        outgoing = None
        if start < placed.first_frame + placed.overlap:
            before = self.layer_of(index - 1)
            outgoing = replace(before, fades=(Fade("out", placed.first_frame, before.end),)).during(start, end)
        return Chunk(
            end - start,
            base.during(start, end),
            outgoing,
            tuple(layer.during(start, end) for layer in self.overlays.overlapping(start, end)),
            tuple(words.during(start, end) for words in self.words.overlapping(start, end)),
        )


def _is_crowded(layer: Layer) -> bool:
    edges = sum((layer.start < mask.start) + (mask.end < layer.end) for mask in layer.masks)
    sizes = len(list(groupby(window and window[2] for _, window in layer.path)))
    return edges > _MOST_MASK_EDGES or sizes > _MOST_WINDOW_SIZES or any(map(_is_crowded, layer.panes))


def _clip_layer(placed: Placed, panes: Panes) -> Layer:
    clip, start, end = placed.clip, placed.first_frame, placed.first_frame + placed.frames + placed.held
    # A crossfade takes the place of a fade at the same edge.
    fade_in = 0 if placed.overlap else nearest_frame(clip.fade_in, placed.rate)
    fade_out = 0 if placed.overlapped else nearest_frame(clip.fade_out, placed.rate)
    layer = Layer(None, start, end, None, fades=_fades(start, end, fade_in, fade_out))
    if not clip.asset:
        return replace(layer, words=card_items(clip))
    played = Layer(None, start, end - placed.held, placed.source_frame, clip.speed)
    last = Layer(None, played.end, end, placed.source_frame + placed.frames - 1, clip.speed, held=True)
    parts = (played, last) if placed.held else (played,)
    return replace(
        layer, panes=tuple(pane for part in parts for pane in panes.of(clip.asset, part, clip.view, clip.reframe))
    )


def _overlay_layer(overlay: Overlay, span: Span, panes: Panes, *, leaves: bool) -> Layer:
    canvas, picture = panes.canvas, panes.project.get(Asset, overlay.asset).picture
    rate, speed, box = canvas.rate, span.speed or Fraction(1), None
    if picture and overlay.place != "full":
        box = inset(picture, (canvas.width, canvas.height), overlay.size, overlay.place)
    start, end = nearest_frame(span.start, rate), nearest_frame(span.end, rate)
    first = max(0, nearest_frame((on_frame(overlay.start, rate) + span.into) / speed, rate))
    played = Layer(None, start, end, first, speed, box=box, held=not span.speed)
    layer = Layer(None, start, end, None, box=box, panes=tuple(panes.of(overlay.asset, played)))
    if not span.speed:
        return layer
    # The fades stay where they were on the footage. One at a new edge would let show what was hidden.
    opens, closes = (start + nearest_frame((at - span.into) / speed, rate) for at in (0, overlay.seconds_at(rate)))
    fade = nearest_frame(overlay.fade / speed, rate)
    return replace(layer, fades=_fades(opens, closes, fade, fade if leaves else 0))


def _fades(start: int, end: int, fade_in: int, fade_out: int) -> tuple[Fade, ...]:
    # A fade out reaches nothing on the last frame, as a fade in starts from nothing on the first.
    fades = (Fade("in", start, start + fade_in), Fade("out", end - 1 - fade_out, end - 1))
    return tuple(fade for fade in fades if fade.start < fade.end)
