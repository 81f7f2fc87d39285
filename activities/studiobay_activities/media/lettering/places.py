"""Where lettering may go in a frame of each shape, and how large it is."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from studiobay_activities.media.lettering.items import ItemStyle
from studiobay_activities.media.presets import Canvas

CAPTION_PADDING = 0.16
"""Above and below a caption, as a share of a line."""


class _Scale(NamedTuple):
    wide: float
    square: float
    tall: float


_SIZES: dict[str, _Scale] = {
    "card": _Scale(0.135, 0.125, 0.14),
    "centre": _Scale(0.1, 0.09, 0.095),
    "top": _Scale(0.066, 0.062, 0.075),
    "lower_third": _Scale(0.068, 0.062, 0.068),
    "caption": _Scale(0.06, 0.072, 0.105),
    "thumbnail": _Scale(0.2, 0.16, 0.17),
    "watermark": _Scale(0.075, 0.07, 0.085),
}
"""The height of a line, as a share of the frame's shorter side."""

_ROOM: dict[str, _Scale] = {
    "card": _Scale(0.58, 0.58, 0.4),
    "centre": _Scale(0.32, 0.32, 0.18),
    "top": _Scale(0.16, 0.16, 0.12),
    "lower_third": _Scale(0.2, 0.2, 0.13),
    "caption": _Scale(0.19, 0.19, 0.13),
    "thumbnail": _Scale(0.34, 0.3, 0.26),
}
"""The share of the frame's height that the lines may fill. Longer text is set smaller."""


@dataclass(frozen=True)
class Places:
    width: int
    height: int

    @classmethod
    def on(cls, canvas: Canvas) -> Self:
        return cls(canvas.width, canvas.height)

    @property
    def is_tall(self) -> bool:
        return self.height > self.width

    @property
    def unit(self) -> int:
        return min(self.width, self.height)

    @property
    def side(self) -> float:
        return 0.055 * self.width

    @property
    def low_side(self) -> float:
        """The margin in the lower half, where a phone has a column of buttons over a vertical video."""
        return 0.13 * self.width if self.is_tall else self.side

    @property
    def top(self) -> float:
        """Below a phone's clock and tabs."""
        return self.height * self._for_shape(_Scale(0.07, 0.055, 0.13))

    @property
    def bottom(self) -> float:
        """Above the name and description that a phone writes over a vertical video.

        There it also leaves room for two lines of captions below a 16:9 picture that is shown whole.
        """
        return self.height * self._for_shape(_Scale(0.935, 0.925, 0.79))

    @property
    def caption_measure(self) -> float:
        return self.width - 2 * self.low_side

    def size(self, style: ItemStyle) -> float:
        return self.unit * self._for_shape(_SIZES[_kind(style)])

    def room(self, style: ItemStyle) -> float:
        return self.height * self._for_shape(_ROOM[_kind(style)])

    def _for_shape(self, scale: _Scale) -> float:
        return scale.tall if self.is_tall else scale.square if self.width == self.height else scale.wide


def _kind(style: ItemStyle) -> str:
    return "thumbnail" if style.startswith("thumbnail") else style
