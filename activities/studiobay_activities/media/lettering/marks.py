"""What lettering is drawn from, placed in pixels. Each is seen for as long as its item is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.line_wrap import Letters


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Line(NamedTuple):
    letters: Letters
    size: int
    """Its height."""
    bold: bool
    colour: str


class Plate(NamedTuple):
    """libass draws it, since only libass knows how wide the words are once they are shaped."""

    across: int
    down: int
    """How far it reaches beyond the words."""
    opacity: float


@dataclass(frozen=True)
class Words:
    item: TextItem
    lines: Sequence[Line]
    x: float
    top: float
    centred: bool = False
    """Otherwise `x` is their left edge."""
    plate: Plate | None = None


@dataclass(frozen=True)
class Panel:
    item: TextItem
    area: Area
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class LogoMark:
    item: TextItem
    area: Area


Mark = Words | Panel | LogoMark
