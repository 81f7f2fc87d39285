"""The cells of the main track: the recordings, the clips cut from them, and the render that shows them."""

from fractions import Fraction

from studiobay.cell import Cell
from studiobay.media import MediaRef
from studiobay.model import Model
from studiobay.ordering import Position
from studiobay.times import clock


class Picture(Model):
    width: int
    height: int
    """As shown: upright, with square pixels."""
    rate: Fraction | None = None
    """None for a still."""


class Asset(Cell):
    kind = "asset"

    media: MediaRef
    seconds: Fraction
    picture: Picture | None = None
    sound_tracks: int = 0
    position: Position = ()
    """Plan order, whichever ingest finished first."""

    @property
    def is_video(self) -> bool:
        return self.picture is not None and self.picture.rate is not None

    def describe(self) -> str:
        size = f"{self.picture.width}×{self.picture.height}" if self.picture else "sound only"
        return f"{clock(self.seconds)}, {size}"


class Clip(Cell):
    kind = "clip"

    asset: str
    start: Fraction
    end: Fraction
    """Seconds in the source, on the frame grid. `end` is exclusive."""
    rate: Fraction
    """The project's frame rate when the clip was placed. Kept here so that no clip depends on the first one."""
    position: Position

    def describe(self) -> str:
        return f"{self.asset} {clock(self.start)}–{clock(self.end)}"


class Format(Cell):
    kind = "format"

    rate: Fraction


class Render(Cell):
    kind = "render"

    media: MediaRef
    timeline: str
    """The `timeline_digest` of what it shows."""
    seconds: Fraction
    preset: str
    width: int
    height: int

    def describe(self) -> str:
        return f"{self.preset}, {clock(self.seconds)}"
