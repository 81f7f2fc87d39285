"""An emoji in colour for libass: a font whose letters are its shapes, and text that sets them on one another.

So libass lays it out with the words around it, in either direction, and draws the box behind them all.
"""

import base64
import io
import string
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib.tables._g_l_y_f import Glyph

from studiobay_activities.media.lettering.colours import for_libass
from studiobay_activities.media.lettering.emoji_font import ADVANCE, LINE, UNITS_PER_EM
from studiobay_activities.media.lettering.emoji_shapes import Shape, shapes
from studiobay_activities.media.lettering.typeface import ASCENT

_FIRST_SHAPE = 0xE000
_OPEN, _CLOSE = "\u2066", "\u2069"
"""A left-to-right isolate: the shapes keep their order, and the whole has no direction of its own."""

_BASE64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_ASS_DIGITS = str.maketrans(_BASE64, "".join(map(chr, range(33, 97))), "=")


class AssEmoji(NamedTuple):
    text: str
    """It leaves the font, the weight and the colour changed."""
    font: str
    """An entry for the script's `[Fonts]`."""
    shapes: int


@cache
def ass_emoji(emoji: str) -> AssEmoji:
    family, layers = "emoji" + "".join(f"-{ord(character):x}" for character in emoji), shapes(emoji)
    # Only the last letter has a width, and it is empty.
    letters = "".join(f"{{{_colour_tags(shape)}}}{chr(_FIRST_SHAPE + at)}" for at, shape in enumerate(layers))
    encoded = base64.b64encode(_font_file(family, layers)).decode().translate(_ASS_DIGITS)
    return AssEmoji(
        rf"{{\fn{family}\b0}}{_OPEN}{letters}{chr(_FIRST_SHAPE + len(layers))}{_CLOSE}",
        f"fontname: {family}.ttf\n{encoded}",
        len(layers),
    )


def _font_file(family: str, layers: Sequence[Shape]) -> bytes:
    glyphs = {".notdef": Glyph(), "nothing": Glyph(), **{f"s{at}": one.outline for at, one in enumerate(layers)}}
    glyphs["advance"] = Glyph()
    codes = dict(enumerate(list(glyphs)[2:], _FIRST_SHAPE)) | dict.fromkeys(map(ord, _OPEN + _CLOSE), "nothing")
    ascent = round(LINE * ASCENT)
    builder = FontBuilder(UNITS_PER_EM)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(codes)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (ADVANCE * (name == "advance"), one.xMin) for name, one in glyphs.items()})
    builder.setupHorizontalHeader(ascent=ascent, descent=ascent - LINE)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family}, mac=False)
    builder.setupOS2(usWinAscent=ascent, usWinDescent=LINE - ascent)
    builder.save(file := io.BytesIO())
    return file.getvalue()


def _colour_tags(shape: Shape) -> str:
    if shape.colour is None:
        return ""
    return rf"\c{for_libass(tuple(shape.colour))}\1a&H{round(255 * min(max(1 - shape.opacity, 0), 1)):02X}&"
