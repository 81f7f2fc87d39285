"""The parts that a chunk of picture is described with."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import attrgetter
from typing import Literal

from studiobay.base.media import MediaRef
from studiobay.video.clips import Fit, Region
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.regions.windows import Path, part_of, shifted

Box = tuple[int, int, int, int]
"""Left, top, width and height."""


@dataclass(frozen=True)
class Fade:
    direction: Literal["in", "out"]
    start: int
    end: int


@dataclass(frozen=True)
class Mask:
    """A blur, on those frames."""

    box: Region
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
    delay: Fraction = Fraction(0)
    """Seconds of the source by which it starts after frame 0, as a member does after its take."""
    box: Box | None = None
    """Unless it fills the frame."""
    fit: Fit | None = None
    """By default the canvas's, or `fit` in a box."""
    fades: tuple[Fade, ...] = ()
    words: tuple[TextItem, ...] = ()
    """Those of a title card, which are drawn once and fade with the layer."""
    held: bool = False
    """It shows `source_frame` throughout."""
    panes: tuple["Layer", ...] = ()
    """What it is made of, in place of `media`: shot after shot, and within a shot the lowest first."""
    masks: tuple[Mask, ...] = ()
    path: Path = ()
    """Which part of `media` it shows, unless that is always what `fit` gives."""

    @property
    def sources(self) -> list[MediaRef]:
        return [layer.media for layer in self.panes or (self,) if layer.media]

    @property
    def is_one_frame(self) -> bool:
        return self.source_frame is None or self.held

    def during(self, start: int, end: int) -> "Layer":
        first, last = max(self.start, start), min(self.end, end)
        fades = (fade for fade in self.fades if fade.start < last and first <= fade.end)
        masks = (mask for mask in self.masks if mask.start < last and first < mask.end)
        played = 0 if self.held else first - self.start
        earlier = bisect_right(self.panes, first, key=attrgetter("end"))
        panes = self.panes[earlier : bisect_left(self.panes, last, key=attrgetter("start"))]
        part = replace(
            self,
            start=first - start,
            end=last - start,
            source_frame=None if self.source_frame is None else self.source_frame + played,
            fades=tuple(Fade(fade.direction, fade.start - start, fade.end - start) for fade in fades),
            panes=tuple(pane.during(start, end) for pane in panes),
            masks=tuple(Mask(mask.box, max(mask.start, first) - start, min(mask.end, last) - start) for mask in masks),
            path=self.path and shifted(part_of(self.path, first, last - 1), -start),
        )
        if len(part.panes) == 1 and not part.panes[0].box:
            return replace(part.panes[0], box=part.box, fades=part.fades)
        return part


@dataclass(frozen=True)
class Chunk:
    frames: int
    base: Layer
    outgoing: Layer | None
    """The end of the clip before, which fades away over this one's start in a crossfade."""
    overlays: tuple[Layer, ...]
    words: tuple[TextItem, ...]

    @property
    def layers(self) -> list[Layer]:
        """The lowest first."""
        return [layer for layer in (self.base, self.outgoing, *self.overlays) if layer]

    def during(self, start: int, end: int) -> "Chunk":
        return Chunk(
            end - start,
            self.base.during(start, end),
            self.outgoing.during(start, end) if self.outgoing and start < self.outgoing.end else None,
            tuple(layer.during(start, end) for layer in self.overlays if layer.start < end and start < layer.end),
            tuple(words.during(start, end) for words in self.words if words.start < end and start < words.end),
        )
