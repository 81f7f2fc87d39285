"""The fonts of emoji, all under the SIL Open Font License.

Noto Color Emoji is from the `dynamic-font` package. Noto's symbols, for the text style, are from `pymupdf-fonts`.
"""

import io
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

UNITS_PER_EM = 1024
LINE = 1380
"""The height of a line of text, in the font's units. An emoji is 1200 high, which leaves a gap between lines."""
ADVANCE = 1275
"""Of every emoji, in the font's units."""
AS_TEXT = "\ufe0e"
"""The variation selector that asks for the text style."""
READING = threading.Lock()
"""Held to read a font: fontTools unpacks each part when it is first used, and tools run on threads of their own."""

_FILE = "dynamic_font/assets/fonts/NotoColorEmoji-Regular.ttf"
_SYMBOL_FONTS = ("math", "symbol1", "symbol2")
"""The last that has a character draws it."""
_LIGATURE_LOOKUP = 4


@cache
def font() -> Any:
    """The package is not imported, since its code is for pygame."""
    from importlib.metadata import distribution

    from fontTools.ttLib import TTFont

    return TTFont(io.BytesIO(Path(str(distribution("dynamic-font").locate_file(_FILE))).read_bytes()), lazy=True)


@cache
def paints() -> Mapping[str, Any]:
    """The COLR table's picture of each emoji that it has, by its characters without variation selectors."""
    with READING:
        pictures = {one.BaseGlyph: one.Paint for one in font()["COLR"].table.BaseGlyphList.BaseGlyphPaintRecord}
        return {sequence: pictures[glyph] for sequence, glyph in _glyphs().items() if glyph in pictures}


def _glyphs() -> dict[str, str]:
    """The name of the glyph for each character, and for each sequence that has one."""
    glyphs = {chr(code): glyph for code, glyph in font().getBestCmap().items()}
    characters = {glyph: character for character, glyph in glyphs.items()}
    lookups = (lookup for lookup in font()["GSUB"].table.LookupList.Lookup if lookup.LookupType == _LIGATURE_LOOKUP)
    for table in (table for lookup in lookups for table in lookup.SubTable):
        for first, ligatures in table.ligatures.items():
            for ligature in ligatures:
                if all(part in characters for part in (first, *ligature.Component)):
                    glyphs["".join(characters[part] for part in (first, *ligature.Component))] = ligature.LigGlyph
    return glyphs


@cache
def symbols() -> Mapping[str, Any]:
    """Glyphs of one colour, by their character and `AS_TEXT`."""
    from fontTools.ttLib import TTFont
    from pymupdf_fonts import myfont

    found: dict[str, Any] = {}
    for name in _SYMBOL_FONTS:
        face = TTFont(io.BytesIO(myfont(name)))
        glyphs = face.getGlyphSet()
        found |= {chr(code) + AS_TEXT: glyphs[glyph] for code, glyph in face.getBestCmap().items()}
    return found
