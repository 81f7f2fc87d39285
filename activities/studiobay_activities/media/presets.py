"""The sizes and encoder settings of renders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, get_args

from studiobay.base.spelling import counted
from studiobay.video.clips import Asset, Fit, Preset
from studiobay_activities.media.lettering.look import Look

Speed = Literal["ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow"]

SIZES: dict[Preset, tuple[int, int]] = {
    "draft": (640, 360),
    "720p": (1280, 720),
    "1080p": (1920, 1080),
    "2160p": (3840, 2160),
    "vertical": (1080, 1920),
    "square": (1080, 1080),
}

_PIXELS_PER_CORE_SECOND = 70e6
"""At `veryfast`. Each step toward `veryslow` is taken to cost half as much again."""


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    rate: Fraction
    fit: Fit
    look: Look = field(default_factory=Look)

    @property
    def is_upright(self) -> bool:
        """A square counts."""
        return self.width <= self.height


@dataclass(frozen=True)
class Buffering:
    """The frames that a decoder must keep. OpenH264 loses some where that changes, so in one file it never does."""

    references: int
    reorders: bool

    def __str__(self) -> str:
        return f"{counted(self.references, 'reference frame')} and {'' if self.reorders else 'no '}B-frames"


@dataclass(frozen=True)
class Encoding:
    crf: float
    speed: Speed
    buffering: Buffering | None = None
    """That of the copied frames around it, if there are any."""


def default_encoding(preset: Preset | None) -> Encoding:
    return Encoding(28.0, "ultrafast") if preset == "draft" else Encoding(20.0, "veryfast")


def encoding_seconds(pixels: float, speed: Speed) -> float:
    """Roughly, on one core."""
    speeds = get_args(Speed)
    return float(pixels * 1.5 ** (speeds.index(speed) - speeds.index("veryfast")) / _PIXELS_PER_CORE_SECOND)


def preset_for(assets: Sequence[Asset]) -> Preset:
    """The smallest that holds the footage. A still never asks for more than 1080p."""
    videos = [it.picture for asset in assets if asset.is_video for it in asset.members or (asset,) if it.picture]
    if not videos:
        return "1080p"
    if all(video.height > video.width for video in videos):
        return "vertical"
    long, short = (max(side(video.width, video.height) for video in videos) for side in (max, min))
    holding: tuple[Preset, ...] = ("720p", "1080p")
    return next((preset for preset in holding if long <= SIZES[preset][0] and short <= SIZES[preset][1]), "2160p")


def scaled_size(width: int, height: int, box: tuple[float, float], fit: Fit) -> tuple[int, int]:
    """In proportion and in even numbers: the largest size inside the box, or the smallest that covers it."""
    scale = (max if fit == "crop" else min)(box[0] / width, box[1] / height)
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)
