"""The cells of what is seen besides the main track. Their `at` is a time in the episode."""

from fractions import Fraction
from typing import Literal

from studiobay.cell import Cell
from studiobay.media import MediaRef
from studiobay.spelling import shortened
from studiobay.timeline import Fit, Preset
from studiobay.times import clock

TitleStyle = Literal["lower_third", "centre", "top"]
Corner = Literal["full", "top_left", "top_right", "bottom_left", "bottom_right", "centre"]


class Title(Cell):
    """Words over the picture. A title card, which takes time of its own, is a `Clip`."""

    kind = "title"

    text: str
    at: Fraction
    seconds: Fraction
    subtitle: str = ""
    style: TitleStyle = "lower_third"

    def describe(self) -> str:
        return f"“{shortened(self.text, 60)}” {clock(self.at)}–{clock(self.at + self.seconds)}"


class Overlay(Cell):
    """B-roll or a picture in the picture. The main track's sound goes on beneath it."""

    kind = "overlay"

    asset: str
    at: Fraction
    start: Fraction
    end: Fraction
    """Seconds in the source."""
    place: Corner = "full"
    size: float = 0.3
    """Its share of the frame's width and height, unless it fills the frame."""
    fade: Fraction = Fraction(0)
    sound: bool = False
    layer: int = 0
    """A higher one lies on top. Within a layer, so does a small one over a full one, and then a later one."""

    def describe(self) -> str:
        where = self.place.replace("_", " ")
        return f"{self.asset} {clock(self.start)}–{clock(self.end)} at {clock(self.at)}, {where}"


class Backdrop(Cell):
    """The still that is shown while a clip has sound but no picture."""

    kind = "backdrop"

    asset: str

    def describe(self) -> str:
        return self.asset


class Framing(Cell):
    """What a render does where it is not told."""

    kind = "framing"

    preset: Preset | None = None
    fit: Fit = "fit"

    def describe(self) -> str:
        return f"{self.preset or 'sized to the footage'}, {'cropped' if self.fit == 'crop' else 'fitted'}"


class Thumbnail(Cell):
    kind = "thumbnail"

    media: MediaRef
    """A JPEG under 2 MB."""

    def describe(self) -> str:
        return self.media.filename
