"""The faces that words are set in. The default is FiraGO, under the SIL Open Font License, from `pymupdf-fonts`."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

FAMILY = "FiraGO"
ASCENT = 935 / 1200
"""The share of a line that is above the baseline."""
CAPITALS = 689 / 1200
"""The height of a capital, as a share of a line."""

_FOLDER = "fonts"
_FACES = {False: "figo", True: "figbo"}
"""The package's names for the regular face and the bold one."""


class Face(NamedTuple):
    family: str
    advances: Mapping[str, float]
    """The width of each letter that it has, against the size that libass is given, which is the height of a line."""


OwnFaces = Mapping[bool, Face]
"""A style's, by whether they stand for bold. It is empty for the default typeface."""


def fonts_in(folder: Path) -> str:
    """The `fontsdir` for an ffmpeg that runs in `folder`. libass prefers these to system fonts of one name."""
    if not (fonts := folder / _FOLDER).exists():
        fonts.mkdir()
        for name in _FACES.values():
            (fonts / f"{name}.ttf").write_bytes(bundled(name))
    return _FOLDER


@cache
def advances(*, bold: bool) -> Mapping[str, float]:
    """Of the default typeface."""
    return face_in(bundled(_FACES[bold])).advances


def face_in(content: bytes) -> Face:
    from fontTools.ttLib import TTFont

    font = TTFont(io.BytesIO(content))
    line, metrics = font["OS/2"].usWinAscent + font["OS/2"].usWinDescent, font["hmtx"]
    widths = {chr(code): metrics[glyph][0] / line for code, glyph in font.getBestCmap().items()}
    return Face(font["name"].getBestFamilyName(), widths)


def bundled(name: str) -> bytes:
    from pymupdf_fonts import myfont

    return bytes(myfont(name))
