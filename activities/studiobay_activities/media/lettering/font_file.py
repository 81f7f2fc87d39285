"""A user's font, made into one that libass sets as it does the default.

libass finds a font by its names and weight, sizes it by its line height, and knows no variable fonts. So the copy that
it is given has a name of its own, one weight, and a line that stands to its capitals as the default typeface's does.
"""

import asyncio
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from studiobay.base.media import BadMedia
from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay.video.style import FontFace, Typeface
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.lettering.typeface import ASCENT, CAPITALS, Face, OwnFaces, face_in, fonts_in

LARGEST_BYTES = 64 * 2**20

_SIGNATURES = (b"\0\1\0\0", b"true", b"OTTO", b"ttcf")
_WEB_SIGNATURES = (b"wOFF", b"wOF2")
_WEIGHTS = {False: 400, True: 700}
_MOST_IN_A_FILE = 256
_GIVE_A_FONT = "Give a TrueType or OpenType file: .ttf, .otf or .ttc."


async def own_faces(job: MediaJob, typeface: Typeface | None) -> OwnFaces:
    """It also puts them where `fonts_in` says."""
    if typeface is None:
        return {}
    faces = {False: typeface.regular, True: typeface.bold}
    return {bold: await _installed(job, face, bold, typeface.name) for bold, face in faces.items()}


def refuse_unless_font(file: Path, name: str) -> None:
    """By its size and its first bytes."""
    with file.open("rb") as content:
        signature = content.read(4)
    if signature in _WEB_SIGNATURES:
        raise Refusal(f"{name} is a web font.", _GIVE_A_FONT)
    if signature not in _SIGNATURES:
        raise Refusal(f"{name} is not a font.", _GIVE_A_FONT)
    if file.stat().st_size > LARGEST_BYTES:
        raise Refusal(f"{name} is larger than {LARGEST_BYTES // 2**20} MB.", "Give a file with one font in it.")


def contents_of(file: Path, name: str) -> tuple[str, int, int]:
    """The name of the family in a font file, and which of its fonts are the regular and the bold."""
    from fontTools.ttLib import TTFont
    from fontTools.ttLib.sfnt import readTTCHeader

    refuse_unless_font(file, name)
    with _reading(name), file.open("rb") as content:
        count = min(readTTCHeader(content).numFonts, _MOST_IN_A_FILE) if content.read(4) == b"ttcf" else 1
        fonts = [TTFont(content, fontNumber=index, lazy=True) for index in range(count)]
        families = [font["name"].getBestFamilyName() or name for font in fonts]

        def nearest(weight: int) -> int:
            def unlikeness(index: int) -> tuple[bool, bool, int]:
                traits = fonts[index]["OS/2"]
                return families[index] != families[0], bool(traits.fsSelection & 1), abs(traits.usWeightClass - weight)

            return min(range(count), key=unlikeness)

        return shortened(" ".join(families[0].split()), 60), nearest(_WEIGHTS[False]), nearest(_WEIGHTS[True])


async def _installed(job: MediaJob, face: FontFace, bold: bool, name: str) -> Face:
    family = f"own-{face.media.sha256[:16]}-{face.index}-{bold:d}"

    async def make(to: Path) -> None:
        try:
            original = await job.media.path(face.media)
        except BadMedia as bad:
            raise bad.called(f"the font {name}", "Restore it from a backup, or run `set_style` with it.") from None
        to.write_bytes(await asyncio.to_thread(_remade, original, face.index, _WEIGHTS[bold], family, name))

    async def install() -> Face:
        file = await job.cached("fonts/*.ttf", family, make)
        (job.folder / fonts_in(job.folder) / file.name).symlink_to(file.absolute())
        return await asyncio.to_thread(face_in, file.read_bytes())

    return await job.once(family, install)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception:  # fontTools raises whatever a damaged table leads to.
        raise Refusal(f"The font {name} is damaged or cut off.", "Download or copy it again.") from None


def _remade(file: Path, index: int, weight: int, family: str, name: str) -> bytes:
    from fontTools.ttLib import TTFont
    from PIL import ImageFont

    original = io.BytesIO(file.read_bytes())
    with _reading(name):
        font = TTFont(original, fontNumber=index, recalcBBoxes=False, recalcTimestamp=False)
        if {"glyf", "CFF ", "CFF2"}.isdisjoint(font.keys()):
            raise Refusal(f"The font {name} has only pictures, and no outlines.", "Give a font for text.")
        if "fvar" in font:
            font = _at_weight(font, weight)
        _forget_blank_letters(font)
        if not (letters := [chr(code) for code in font.getBestCmap() or () if chr(code).isalnum()]):
            raise Refusal(f"The font {name} has no letters.", "Give a font for text.")
        _set_line(font)
        _rename(font, family)
        font.save(remade := io.BytesIO())
        # FreeType, which libass draws with, has the last word.
        drawn = ImageFont.truetype(io.BytesIO(remade.getvalue()), 32, layout_engine=ImageFont.Layout.BASIC)
        if not drawn.getmask("".join(letters[:100])).getbbox():
            raise Refusal(f"The letters of the font {name} have no outlines.", "Give a font for text.")
    return remade.getvalue()


def _at_weight(font: Any, weight: int) -> Any:
    from fontTools.varLib.instancer import instantiateVariableFont

    axes = font["fvar"].axes
    place = {it.axisTag: min(max(weight, it.minValue), it.maxValue) if it.axisTag == "wght" else None for it in axes}
    font.recalcBBoxes = True
    return instantiateVariableFont(font, place, inplace=True, optimize=False)


def _forget_blank_letters(font: Any) -> None:
    """Trial and cut-down fonts list letters that they do not draw."""
    glyphs = font["glyf"].glyphs if "glyf" in font else {}
    blank = {name for name, glyph in glyphs.items() if not hasattr(glyph, "data") and not glyph.numberOfContours}
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap = {code: name for code, name in table.cmap.items() if name not in blank or chr(code).isspace()}


def _set_line(font: Any) -> None:
    from fontTools.pens.boundsPen import BoundsPen

    glyphs, names, em = font.getGlyphSet(), font.getBestCmap(), font["head"].unitsPerEm

    def extent(letters: str) -> tuple[float, float]:
        pen = BoundsPen(glyphs)
        for code in names.keys() & set(map(ord, letters)):
            glyphs[names[code]].draw(pen)
        return (pen.bounds[1], pen.bounds[3]) if pen.bounds else (0, 0)

    # A script's tall loops and long tails must stay on the plate.
    lowest, highest = extent("bdfhklgjpqy")
    line = max(extent("H")[1] / CAPITALS or 1.2 * em, highest / ASCENT, -lowest / 0.3)
    ascent, descent = (round(min(max(line, 0.7 * em), 2 * em) * share) for share in (ASCENT, 1 - ASCENT))
    traits, header = font["OS/2"], font["hhea"]
    traits.usWinAscent = traits.sTypoAscender = header.ascent = ascent
    traits.usWinDescent, traits.sTypoDescender, header.descent = descent, -descent, -descent


def _rename(font: Any, family: str) -> None:
    font["name"].names = []
    for number, text in (1, family), (2, "Regular"), (4, family), (6, family):
        font["name"].setName(text, number, 3, 1, 0x409)
    font["OS/2"].usWeightClass, font["OS/2"].fsSelection, font["head"].macStyle = _WEIGHTS[False], 0x40, 0
