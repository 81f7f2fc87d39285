"""How text fills lines. Widths are in multiples of the font's size, which is also the height of a line."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from studiobay_activities.media.lettering.emoji import runs
from studiobay_activities.media.lettering.emoji_font import ADVANCE, LINE
from studiobay_activities.media.lettering.typeface import advances

_OTHER_FONTS_LETTER = 1.0
"""Wider than nearly any letter of the system fonts that fill in for the typeface."""


def paragraphs(text: str, measure: float, *, bold: bool) -> list[str]:
    """The text's own lines, and a new one wherever a word is too long for the measure.

    libass wraps only at plain spaces, which a link or a Chinese sentence does not have.
    """
    plain = (re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", line) for line in text.splitlines())
    broken = (" ".join("\n".join(_pieces(word, measure, bold)) for word in line.split(" ")) for line in plain)
    return "\n".join(broken).split("\n")


def lines_needed(text: str, measure: float, *, bold: bool) -> int:
    """libass makes as many lines as filling each in turn would, and then evens them out."""
    count, space = 0, _width(" ", bold)
    for paragraph in paragraphs(text, measure, bold=bold):
        count, used = count + 1, -space
        for word in paragraph.split(" "):
            width = sum(width for _, width in _letters(word, bold))
            count, used = (count + 1, width) if used + space + width > measure else (count, used + space + width)
    return count


def _pieces(word: str, measure: float, bold: bool) -> Iterator[str]:
    start, at, used = 0, 0, 0.0
    for letter, width in _letters(word, bold):
        used += width
        if used > measure and at > start and not unicodedata.category(letter[0]).startswith("M"):
            yield word[start:at]
            start, used = at, width
        at += len(letter)
    yield word[start:]


@lru_cache(maxsize=256)
def _letters(word: str, bold: bool) -> Sequence[tuple[str, float]]:
    """Each with its width. An emoji is one letter, however many characters it has."""
    letters: list[tuple[str, float]] = []
    for run in runs(word):
        letters += [(run.typed, ADVANCE / LINE)] if run.emoji else [(one, _width(one, bold)) for one in run.typed]
    return letters


def _width(letter: str, bold: bool) -> float:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    return advances(bold=bold).get(letter, _OTHER_FONTS_LETTER)
