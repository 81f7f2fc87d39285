"""The typeface of all text: FiraGO, under the SIL Open Font License, from the `pymupdf-fonts` package."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path

FAMILY = "FiraGO"
ASCENT = 935 / 1200
"""The share of a line that is above the baseline."""

_FOLDER = "fonts"
_FACES = {False: "figo", True: "figbo"}
"""The package's names for the regular face and the bold one."""


def fonts_in(folder: Path) -> str:
    """The `fontsdir` for an ffmpeg that runs in `folder`. libass prefers these to system fonts of one name."""
    if not (fonts := folder / _FOLDER).exists():
        fonts.mkdir()
        for bold, name in _FACES.items():
            (fonts / f"{name}.ttf").write_bytes(_file(bold))
    return _FOLDER


@cache
def advances(*, bold: bool) -> Mapping[str, float]:
    """The width of each letter that it has, against the size that libass is given, which is the height of a line."""
    from fontTools.ttLib import TTFont

    font = TTFont(io.BytesIO(_file(bold)))
    line, metrics = font["OS/2"].usWinAscent + font["OS/2"].usWinDescent, font["hmtx"]
    return {chr(code): metrics[glyph][0] / line for code, glyph in font.getBestCmap().items()}


def _file(bold: bool) -> bytes:
    from pymupdf_fonts import myfont

    return bytes(myfont(_FACES[bold]))
