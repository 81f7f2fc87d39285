"""Font files whose letters are plain bars, so that a picture shows which font drew it, and how heavily."""

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables.TupleVariation import TupleVariation


def bars(path, *, name="Bars", weight=400, thickness=500, line=1200, variable=False):
    """It draws the capitals from A to H, and lists Z without drawing it. If `variable`, bold is twice as thick."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in (0, 700), (thickness, 700), (thickness, 0):
        pen.lineTo(point)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "blank": TTGlyphPen(None).glyph(), "bar": pen.glyph()}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(b"ABCDEFGH", "bar") | dict.fromkeys(b" Z", "blank"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (700, 0)))
    builder.setupHorizontalHeader(ascent=line - 250, descent=-250)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "fullName": f"{name} {weight}"})
    builder.setupOS2(usWinAscent=line - 250, usWinDescent=250, usWeightClass=weight)
    builder.setupPost()
    if variable:
        builder.setupFvar([("wght", 400, 400, 700, "Weight")], [])
        moves = [(0, 0), (0, 0), (thickness, 0), (thickness, 0), *[(0, 0)] * 4]
        builder.setupGvar({"bar": [TupleVariation({"wght": (0, 1, 1)}, moves)]})
    builder.save(path)
    return path


def only_fonts_in(folder, monkeypatch):
    """Gives ffmpeg and fontconfig a system with only the font files in that folder."""
    (settings := folder.with_suffix(".conf")).write_text(
        f"<fontconfig><dir>{folder}</dir><cachedir>{folder.with_suffix('.cache')}</cachedir></fontconfig>"
    )
    monkeypatch.setenv("FONTCONFIG_FILE", str(settings))
