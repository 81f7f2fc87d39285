"""What is seen when: the timeline's picture, cut into chunks that can be encoded and cached one by one.

A chunk says everything about its own frames and nothing about where it falls in the episode. Its edges lie on a grid
that is anchored in the source, so after a trim only the chunk at the new edge is one that has not been seen before.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from studiobay.cues import Cue
from studiobay.layout import Placed
from studiobay.media import MediaRef
from studiobay.project import Project
from studiobay.timeline import Asset
from studiobay.times import nearest_frame
from studiobay.visuals import Backdrop, Overlay, Title, TitleStyle
from studiobay_activities.media.presets import Canvas, scaled_size

GRID = 250
"""x264's own distance between keyframes, so chunks cost little more than one long encoding."""

_SLIVER = 20
"""A grid line this near a clip's end is skipped, since a keyframe for so few frames is a waste."""

_OVERLAY_MARGIN = 0.04


@dataclass(frozen=True)
class Words:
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
    words: tuple[Words, ...] = ()
    """Those of a title card, which are drawn once and fade with the layer."""

    def during(self, start: int, end: int) -> "Layer":
        first, last = max(self.start, start), min(self.end, end)
        fades = (fade for fade in self.fades if fade.start < last and first <= fade.end)
        return replace(
            self,
            start=first - start,
            end=last - start,
            source_frame=None if self.source_frame is None else self.source_frame + first - self.start,
            fades=tuple(Fade(fade.direction, fade.start - start, fade.end - start) for fade in fades),
        )


@dataclass(frozen=True)
class Chunk:
    frames: int
    base: Layer
    outgoing: Layer | None
    """The end of the clip before, which fades away over this one's start in a crossfade."""
    overlays: tuple[Layer, ...]
    words: tuple[Words, ...]


@dataclass(frozen=True)
class Storyboard:
    clips: Sequence[tuple[Placed, Layer]]
    overlays: Sequence[Layer]
    words: Sequence[Words]

    @classmethod
    def of(cls, project: Project, layout: Sequence[Placed], canvas: Canvas, cues: Sequence[Cue]) -> "Storyboard":
        assets = project.all(Asset)
        backdrop = assets[cell.asset] if (cell := project.find(Backdrop)) else None

        def frames(start: Fraction, end: Fraction) -> tuple[int, int]:
            return nearest_frame(start, canvas.rate), nearest_frame(end, canvas.rate)

        titles = project.all(Title).values()
        words = [Words(one.text, one.subtitle, one.style, *frames(one.at, one.at + one.seconds)) for one in titles]
        words += [Words(cue.text, "", "caption", *frames(cue.start, cue.end)) for cue in cues]
        overlays = sorted(project.all(Overlay).values(), key=lambda one: (one.layer, one.place != "full", one.at))
        return cls(
            [(placed, _clip_layer(placed, assets, backdrop)) for placed in layout],
            [_overlay_layer(overlay, assets[overlay.asset], canvas) for overlay in overlays],
            [one for one in words if one.start < one.end],
        )

    def chunks(self) -> Iterator[Chunk]:
        for index, (placed, _) in enumerate(self.clips):
            owned = placed.frames - placed.overlapped
            lines = range(_SLIVER + -(placed.source_frame + _SLIVER) % GRID, owned - _SLIVER, GRID)
            for start, end in pairwise([0, *lines, owned]):
                yield self._chunk(index, placed.first_frame + start, placed.first_frame + end)

    def frame(self, number: int) -> Chunk:
        index = max(index for index, (placed, _) in enumerate(self.clips) if placed.first_frame <= number)
        return self._chunk(index, number, number + 1)

    def _chunk(self, index: int, start: int, end: int) -> Chunk:
        placed, base = self.clips[index]
        outgoing = None
        if start < placed.first_frame + placed.overlap:
            before = self.clips[index - 1][1]
            outgoing = replace(before, fades=(Fade("out", placed.first_frame, before.end),)).during(start, end)
        return Chunk(
            end - start,
            base.during(start, end),
            outgoing,
            tuple(layer.during(start, end) for layer in self.overlays if layer.start < end and start < layer.end),
            tuple(
                replace(words, start=max(words.start, start) - start, end=min(words.end, end) - start)
                for words in self.words
                if words.start < end and start < words.end
            ),
        )


def _clip_layer(placed: Placed, assets: Mapping[str, Asset], backdrop: Asset | None) -> Layer:
    clip, start, end = placed.clip, placed.first_frame, placed.first_frame + placed.frames
    # A crossfade takes the place of a fade at the same edge.
    fade_in = 0 if placed.overlap else nearest_frame(clip.fade_in, placed.rate)
    fade_out = 0 if placed.overlapped else nearest_frame(clip.fade_out, placed.rate)
    layer = Layer(None, start, end, None, fades=_fades(start, end, fade_in, fade_out))
    if not clip.asset:
        return replace(layer, words=(Words(clip.text, clip.subtitle, "card", 0, 1),))
    asset = assets[clip.asset]
    if asset.is_video:
        return replace(layer, media=asset.media, source_frame=placed.source_frame, speed=clip.speed)
    shown = backdrop if backdrop and asset.sound_tracks else asset
    return replace(layer, media=shown.media if shown.picture else None)


def _overlay_layer(overlay: Overlay, asset: Asset, canvas: Canvas) -> Layer:
    start, first, last, fade = (
        nearest_frame(time, canvas.rate) for time in (overlay.at, overlay.start, overlay.end, overlay.fade)
    )
    end = start + max(1, last - first)
    layer = Layer(asset.media, start, end, first if asset.is_video else None, fades=_fades(start, end, fade, fade))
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
