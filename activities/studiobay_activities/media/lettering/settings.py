"""The `[style]` table of the settings. `set_style` takes the same fields."""

import re
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from studiobay.base.model import Input

DEFAULT = "default"
"""As any value, it goes back to StudioBay's own."""


def is_default(value: str) -> bool:
    return value.lower() in (DEFAULT, "none")


def _as_hex(colour: str) -> str:
    from PIL import ImageColor

    if is_default(colour):
        return DEFAULT
    with suppress(ValueError):
        parts = ImageColor.getrgb("#" + bare[1] if (bare := _BARE.fullmatch(colour)) else colour.replace(" ", ""))
        if parts[3:] in ((), (255,)):
            return "#" + bytes(parts[:3]).hex()
    raise ValueError(f'`{colour}` is not a solid colour. Write it as "#1d4ed8", in quotes, or by a name such as `navy`')


_BARE = re.compile(r"(?:0x)?([0-9a-f]{6})", re.IGNORECASE)
_Text = Annotated[str, StringConstraints(strip_whitespace=True), Field(min_length=1, max_length=4096)]
Colour = Annotated[str, StringConstraints(strip_whitespace=True, max_length=50), AfterValidator(_as_hex)]


class StyleSettings(Input):
    font: _Text | None = None
    """A typeface's name, such as `Ubuntu`, or a .ttf, .otf or .ttc file."""
    bold_font: _Text | None = None
    """The face for titles, where `font` is a file with one weight."""
    colour: Colour | None = None
    """Of the words: `#rrggbb`, or a name from CSS. It is made lighter or darker if it could not be read."""
    background: Colour | None = None
    """Of title cards, and of the plates behind words."""
    accent: Colour | None = None
    """Of rules, and of the word that is lit in captions."""
    logo: _Text | None = None
    """A picture file, for cards, lower thirds and thumbnails."""
    watermark: bool | None = None
    """True also keeps the logo at the top right of all footage."""
