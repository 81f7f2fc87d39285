"""What is seen when: the timeline's picture, cut into chunks that can be encoded and cached one by one.

A chunk says everything about its own frames and nothing about where it falls in the episode. Its edges lie on a grid
that is anchored in the source, so after a trim only the chunk at the new edge is one that has not been seen before.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from studiobay.acts.project import Project
from studiobay.base.media import MediaRef
from studiobay.base.times import nearest_frame, on_frame
from studiobay.video.anchors import Placement
from studiobay.video.clips import Asset
from studiobay.video.cues import Cue
from studiobay.video.intervals import IntervalIndex
from studiobay.video.layout import Placed
from studiobay.video.resolver import Span
from studiobay.video.visuals import Backdrop, Overlay, TitleStyle
from studiobay_activities.media.presets import Canvas, scaled_size

GRID = 250
"""x264's own distance between keyframes, so chunks cost little more than one long encoding."""

_SLIVER = 20
"""A grid line this near a clip's end is skipped, since a keyframe for so few frames is a waste."""

_OVERLAY_MARGIN = 0.04


@dataclass(frozen=True)
class TextItem:
    text: str
    subtitle: str
    style: TitleStyle | Literal["card", "caption"]
    start: int
    end: int


@dataclass(frozen=True)
class Fade:
    direction: Literal["in", "out"]
    start: int
    end: int


@dataclass(frozen=True)
class Layer:
    """All frames are counted from the start of whatever holds the layer: the episode, or a chunk."""

    media: MediaRef | None
    """None is a plain background."""
    start: int
    end: int
    source_frame: int | None
    """The frame of the source, as played, that is shown at `start`. None for a still."""
    speed: Fraction = Fraction(1)
    box: tuple[int, int, int, int] | None = None
    """Left, top, width and height, unless it fills the frame."""
    fades: tuple[Fade, ...] = ()
    words: tuple[TextItem, ...] = ()
    """Those of a title card, which are drawn once and fade with the layer."""
    held: bool = False
    """It shows `source_frame` throughout."""

    def during(self, start: int, end: int) -> "Layer":
        first, last = max(self.start, start), min(self.end, end)
        fades = (fade for fade in self.fades if fade.start < last and first <= fade.end)
        played = 0 if self.held else first - self.start
        return replace(
            self,
            start=first - start,
            end=last - start,
            source_frame=None if self.source_frame is None else self.source_frame + played,
            fades=tuple(Fade(fade.direction, fade.start - start, fade.end - start) for fade in fades),
        )


@dataclass(frozen=True)
class Chunk:
    frames: int
    base: Layer
    outgoing: Layer | None
    """The end of the clip before, which fades away over this one's start in a crossfade."""
    overlays: tuple[Layer, ...]
    words: tuple[TextItem, ...]


@dataclass(frozen=True)
class VideoLayout:
    clips: Sequence[tuple[Placed, Layer]]
    overlays: IntervalIndex[Layer]
    words: IntervalIndex[TextItem]

    @classmethod
    def of(cls, project: Project, layout: Sequence[Placed], canvas: Canvas, cues: Sequence[Cue]) -> "VideoLayout":
        assets = project.all(Asset)
        backdrop = assets[cell.asset] if (cell := project.find(Backdrop)) else None

        def frames(start: Fraction, end: Fraction) -> tuple[int, int]:
            return nearest_frame(start, canvas.rate), nearest_frame(end, canvas.rate)

        placement = Placement(project)
        titles = ((title, time) for title, times in placement.titles.values() for time in times)
        words = [TextItem(title.text, title.subtitle, title.style, *frames(*time)) for title, time in titles]
        words += [TextItem(cue.text, "", "caption", *frames(cue.start, cue.end)) for cue in cues]
        overlays = sorted(placement.overlays.values(), key=lambda pair: pair[0].depth)
        layers = (
            _overlay_layer(one, span, assets[one.asset], canvas, leaves=bool(spans[-1].speed))
            for one, spans in overlays
            for span in spans
        )
        return cls(
            [(placed, _clip_layer(placed, assets, backdrop)) for placed in layout],
            IntervalIndex((layer.start, layer.end, layer) for layer in layers),
            IntervalIndex((one.start, one.end, one) for one in words if one.start < one.end),
        )

    def chunks(self) -> Iterator[Chunk]:
        for index, (placed, _) in enumerate(self.clips):
            owned = placed.frames - placed.overlapped
            lines = range(_SLIVER + -(placed.source_frame + _SLIVER) % GRID, owned - _SLIVER, GRID)
            for start, end in pairwise([0, *lines, owned]):
                yield self._chunk(index, placed.first_frame + start, placed.first_frame + end)
            for start in range(owned, owned + placed.held, GRID):
                end = min(start + GRID, owned + placed.held)
                yield self._chunk(index, placed.first_frame + start, placed.first_frame + end)

    def frame(self, number: int) -> Chunk:
        index = max(index for index, (placed, _) in enumerate(self.clips) if placed.first_frame <= number)
        return self._chunk(index, number, number + 1)

    def _chunk(self, index: int, start: int, end: int) -> Chunk:
        placed, base = self.clips[index]
        outgoing = None
        if start >= placed.first_frame + placed.frames and base.source_frame is not None:
            base = replace(base, source_frame=base.source_frame + placed.frames - 1, held=True)
        if start < placed.first_frame + placed.overlap:
            before = self.clips[index - 1][1]
            outgoing = replace(before, fades=(Fade("out", placed.first_frame, before.end),)).during(start, end)
        return Chunk(
            end - start,
            base.during(start, end),
            outgoing,
            tuple(layer.during(start, end) for layer in self.overlays.overlapping(start, end)),
            tuple(
                replace(words, start=max(words.start, start) - start, end=min(words.end, end) - start)
                for words in self.words.overlapping(start, end)
            ),
        )


def _clip_layer(placed: Placed, assets: Mapping[str, Asset], backdrop: Asset | None) -> Layer:
    clip, start, end = placed.clip, placed.first_frame, placed.first_frame + placed.frames + placed.held
    # A crossfade takes the place of a fade at the same edge.
    fade_in = 0 if placed.overlap else nearest_frame(clip.fade_in, placed.rate)
    fade_out = 0 if placed.overlapped else nearest_frame(clip.fade_out, placed.rate)
    layer = Layer(None, start, end, None, fades=_fades(start, end, fade_in, fade_out))
    if not clip.asset:
        return replace(layer, words=(TextItem(clip.text, clip.subtitle, "card", 0, 1),))
    asset = assets[clip.asset]
    if asset.is_video:
        return replace(layer, media=asset.media, source_frame=placed.source_frame, speed=clip.speed)
    shown = backdrop if backdrop and asset.sound_tracks else asset
    return replace(layer, media=shown.media if shown.picture else None)


def _overlay_layer(overlay: Overlay, span: Span, asset: Asset, canvas: Canvas, *, leaves: bool) -> Layer:
    rate, speed = canvas.rate, span.speed or Fraction(1)
    start, end = nearest_frame(span.start, rate), nearest_frame(span.end, rate)
    layer = Layer(asset.media, start, end, None)
    if asset.is_video:
        first = max(0, nearest_frame((on_frame(overlay.start, rate) + span.into) / speed, rate))
        layer = replace(layer, source_frame=first, speed=speed, held=not span.speed)
    if span.speed:
        # The fades stay where they were on the footage. One at a new edge would let show what was hidden.
        opens, closes = (start + nearest_frame((at - span.into) / speed, rate) for at in (0, overlay.seconds_at(rate)))
        fade = nearest_frame(overlay.fade / speed, rate)
        layer = replace(layer, fades=_fades(opens, closes, fade, fade if leaves else 0))
    if overlay.place == "full" or not asset.picture:
        return layer
    room = (canvas.width * overlay.size, canvas.height * overlay.size)
    width, height = scaled_size(asset.picture.width, asset.picture.height, room, "fit")
    margin = round(min(canvas.width, canvas.height) * _OVERLAY_MARGIN)

    def offset(spare: int, near: str, far: str) -> int:
        inset = min(margin, spare // 2)
        return (inset if near in overlay.place else spare - inset if far in overlay.place else spare // 2) // 2 * 2

    left, top = offset(canvas.width - width, "left", "right"), offset(canvas.height - height, "top", "bottom")
    return replace(layer, box=(left, top, width, height))


def _fades(start: int, end: int, fade_in: int, fade_out: int) -> tuple[Fade, ...]:
    # A fade out reaches nothing on the last frame, as a fade in starts from nothing on the first.
    fades = (Fade("in", start, start + fade_in), Fade("out", end - 1 - fade_out, end - 1))
    return tuple(fade for fade in fades if fade.start < fade.end)
