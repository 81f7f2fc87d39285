"""The cells of what is seen besides the main track."""

from fractions import Fraction
from typing import Literal

from studiobay.acts.cell import Cell
from studiobay.base.media import MediaRef
from studiobay.base.spelling import shortened
from studiobay.base.times import clock, on_frame
from studiobay.video.clips import Fit, Preset
from studiobay.video.fastening import Anchor, Fastened

TitleStyle = Literal["lower_third", "centre", "top"]
TextPlace = Literal["top", "centre", "bottom"]
Corner = Literal["full", "top_left", "top_right", "bottom_left", "bottom_right", "centre"]


class Title(Fastened):
    """Words over the picture. A title card, which takes time of its own, is a `Clip`."""

    kind = "title"

    text: str
    seconds: Fraction
    subtitle: str = ""
    style: TitleStyle = "lower_third"

    @property
    def label(self) -> str:
        return f"“{shortened(self.text, 60)}”"

    def describe(self) -> str:
        return f"{super().describe()}, for {clock(self.seconds)}"


class Overlay(Fastened):
    """B-roll or a picture in the picture. The main track's sound goes on beneath it."""

    kind = "overlay"
    uses = "asset"

    asset: str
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

    @property
    def label(self) -> str:
        return f"{self.asset} {clock(self.start)}–{clock(self.end)} ({self.place.replace('_', ' ')})"

    @property
    def depth(self) -> tuple[int, bool, Fraction]:
        """The greater lies on top. No cut changes it."""
        return self.layer, self.place != "full", self.at

    def seconds_at(self, rate: Fraction) -> Fraction:
        """Its length in whole frames."""
        return max(1 / rate, on_frame(self.end, rate) - on_frame(self.start, rate))


class Backdrop(Cell):
    """The still that is shown while a clip has sound but no picture."""

    kind = "backdrop"
    uses = "asset"

    asset: str

    def describe(self) -> str:
        return self.asset


class Framing(Cell):
    """What a render does where it is not told."""

    kind = "framing"

    preset: Preset | None = None
    fit: Fit = "fit"
    of_a_short: bool = False
    """It came with `assemble`'s style, and goes when another style is asked for."""

    def describe(self) -> str:
        how = {"fit": "fitted", "crop": "cropped", "blur": "fitted over a blurred copy"}[self.fit]
        return f"{self.preset or 'sized to the footage'}, {how}"


class Thumbnail(Cell):
    """What was asked for, from which the picture is made again when it is published."""

    kind = "thumbnail"

    media: MediaRef
    """The JPEG as it was first made."""
    at: Fraction | None = None
    """Seconds in `asset`, or else in the episode as it was then. None where only the JPEG was kept."""
    asset: str | None = None
    text: str = ""
    anchor: Anchor | None = None
    """The moment. There is none for a still, or for footage of `asset` that was chosen though it was already cut."""
    without: tuple[str, ...] = ()
    """The overlays that lay over that moment already, and that taking it from `asset` was meant to leave out."""
    place: TextPlace = "centre"
    is_automatic: bool = False
    """No moment was asked for, so another is taken if this one comes to be blurred or faded."""

    def describe(self) -> str:
        if self.at is None:
            return self.media.filename
        source = self.asset or (self.anchor and (self.anchor.asset or self.anchor.clip))
        at = self.anchor.at if self.anchor else self.at
        return f"{source} at {clock(at)}" + (f", “{shortened(self.text, 60)}”" if self.text else "")
