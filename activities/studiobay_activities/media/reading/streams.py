"""What is known of a file's picture and of each of its sound tracks. Times are the file's own."""

from fractions import Fraction

from studiobay.base.model import Copyable, Model
from studiobay.video.clips import Picture
from studiobay_activities.media.reading.edit_lists import Part


class Video(Copyable):
    """A picture stream: moving, still or cover art."""

    stream: int = 0
    shown: Picture
    """Where the size changes, the largest of the most common shape."""
    stored: tuple[int, int]
    """The same in its own pixels, which may not be square."""
    codec: str = ""
    pixels: str = ""
    is_transformed: bool = False
    """Its container says to turn, mirror or crop its frames."""
    decoder: str | None = None
    """Where ffmpeg's own choice would lose the transparency."""
    transparent: bool = False
    matrix: str | None = None
    """As `scale` names it. None for a picture that is not YUV."""
    range: str = "auto"
    transfer: str = "unknown"
    primaries: str = "unknown"
    interlaced: bool = False
    start: float = 0
    end: float = 0
    keyframes: tuple[float, ...] = ()
    parts: tuple[Part, ...] = ()
    """Its edit list, unless ffmpeg follows that."""

    @property
    def even_size(self) -> tuple[int, int]:
        return self.stored[0] + self.stored[0] % 2, self.stored[1] + self.stored[1] % 2

    @property
    def pixel_shape(self) -> Fraction:
        return Fraction(self.shown.width, self.stored[0])

    @property
    def colours(self) -> dict[str, str]:
        """What `scale` must be told of them."""
        return {"in_color_matrix": self.matrix, "in_range": self.range} if self.matrix else {}

    @property
    def options(self) -> dict[str, str]:
        """For the input."""
        return {f"c:{self.stream}": self.decoder} if self.decoder else {}


class Sound(Model):
    stream: int
    channels: int
    layout: str
    """Empty if the file does not say which loudspeaker each channel is for."""
    decodable: bool
    start: float
    end: float
    parts: tuple[Part, ...] = ()
