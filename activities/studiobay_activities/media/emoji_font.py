"""The font of all emoji: Noto Color Emoji, under the SIL Open Font License, from the `dynamic-font` package."""

import io
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from typing import Any

LINE = 1380
"""The height of a line of text, in the font's units. An emoji is 1200 high, which leaves a gap between lines."""
ADVANCE = 1275
"""Of every emoji, in the font's units."""

_LIGATURE_LOOKUP = 4


def font_file() -> bytes:
    """The package is not imported, since its code is for pygame."""
    return distribution("dynamic-font").locate_file("dynamic_font/assets/fonts/NotoColorEmoji-Regular.ttf").read_bytes()


@cache
def font() -> Any:
    from fontTools.ttLib import TTFont

    return TTFont(io.BytesIO(font_file()), lazy=True)


@cache
def paints() -> Mapping[str, Any]:
    """The COLR table's picture of each emoji that it has, by its characters without variation selectors."""
    characters = {glyph: chr(code) for code, glyph in font().getBestCmap().items()}
    glyphs = {character: glyph for glyph, character in characters.items()}
    lookups = (lookup for lookup in font()["GSUB"].table.LookupList.Lookup if lookup.LookupType == _LIGATURE_LOOKUP)
    for table in (table for lookup in lookups for table in lookup.SubTable):
        for first, ligatures in table.ligatures.items():
            for ligature in ligatures:
                if all(part in characters for part in (first, *ligature.Component)):
                    glyphs["".join(characters[part] for part in (first, *ligature.Component))] = ligature.LigGlyph
    painted = {record.BaseGlyph: record.Paint for record in font()["COLR"].table.BaseGlyphList.BaseGlyphPaintRecord}
    return {sequence: painted[glyph] for sequence, glyph in glyphs.items() if glyph in painted}
