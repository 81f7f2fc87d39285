"""How text fills lines. Widths are in multiples of the font's size, which is also the height of a line."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from studiobay_activities.media.lettering.emoji import runs
from studiobay_activities.media.lettering.emoji_font import ADVANCE, LINE
from studiobay_activities.media.lettering.typeface import FAMILY, Face, advances

_OTHER_FONTS_LETTER = 1.0
"""Wider than nearly any letter of the system fonts that fill in for the typeface."""
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_DIRECTION_MARKS = {"L": "\u200e", "R": "\u200f", "AL": "\u200f"}
_UNSPACED = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]")
"""Chinese and Japanese, whose lines may end after any letter."""


class Letter(NamedTuple):
    """With its marks. An emoji is one letter, however many characters it has."""

    typed: str
    at: int
    """Where it starts in the text."""
    width: float
    family: str = FAMILY
    emoji: str = ""


Letters = Sequence[Letter]


def paragraphs(text: str, own: Face | None, *, bold: bool) -> list[Letters]:
    """The text's own lines. What the style's own face lacks is set in the default one."""
    found: list[Letters] = []
    at = 0
    for line, with_end in zip(text.splitlines(), text.splitlines(keepends=True), strict=True):
        found.append(list(_letters(_CONTROLS.sub(" ", line), at, own, bold)))
        at += len(with_end)
    return found


def width_of(letters: Letters) -> float:
    return sum(letter.width for letter in letters)


def widest_word(paragraph: Letters) -> float:
    words = groupby(paragraph, key=lambda letter: letter.typed == " " or bool(_UNSPACED.match(letter.typed)))
    return max((width_of(list(word)) for is_gap, word in words if not is_gap), default=0)


def filled(paragraph: Letters, measure: float) -> list[Letters]:
    """Each line takes all that it can. A word that is too long for any, such as a link, is broken."""
    lines, start, gap, used = [], 0, 0, 0.0
    for index, letter in enumerate(paragraph):
        if index > start and _may_part(paragraph[index - 1].typed, letter.typed):
            gap = index
        while index > start and letter.typed != " " and used + letter.width > measure:
            end = gap if gap > start else index
            lines.append(paragraph[start:end])
            start, used = end, width_of(paragraph[end:index])
        used += letter.width
    return [_without_last_spaces(line) for line in (*lines, paragraph[start:])]


def balanced(paragraph: Letters, measure: float) -> list[Letters]:
    """As few lines, of about one length."""
    lines = filled(paragraph, measure)
    narrow, wide = min(widest_word(paragraph), measure), measure
    while len(lines) > 1 and wide - narrow > 0.1:
        if len(even := filled(paragraph, middle := (narrow + wide) / 2)) == len(lines):
            lines, wide = even, middle
        else:
            narrow = middle
    # libass takes each line's direction from its own first letter, and not from its paragraph's.
    directions = (unicodedata.bidirectional(letter.typed[0]) for letter in paragraph)
    marks = [_DIRECTION_MARKS[one] for one in directions if one in _DIRECTION_MARKS]
    return [[Letter(marks[0], line[0].at, 0), *line] if line and len(set(marks)) > 1 else line for line in lines]


def _letters(line: str, at: int, own: Face | None, bold: bool) -> Iterator[Letter]:
    default = Face(FAMILY, advances(bold=bold))
    for run in runs(line):
        for typed in [run.typed] if run.emoji else _with_marks(run.typed):
            composed = unicodedata.normalize("NFC", typed)  # A font may have `é`, and no accent by itself.
            seen = [one for one in composed if unicodedata.category(one) != "Cf"]
            face = own if own and all(one in own.advances for one in seen) else default
            spacing = (one for one in seen if unicodedata.category(one) not in ("Mn", "Me"))
            width = ADVANCE / LINE if run.emoji else sum(face.advances.get(it, _OTHER_FONTS_LETTER) for it in spacing)
            yield Letter(composed, at, width, face.family, run.emoji)
            at += len(typed)


def _with_marks(text: str) -> list[str]:
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _may_part(before: str, after: str) -> bool:
    if after == " " or before == " ":
        return after != " "
    is_bound = unicodedata.category(before[0]) == "Ps" or unicodedata.category(after[0]) in ("Pe", "Po", "Lm")
    return bool(_UNSPACED.match(before) or _UNSPACED.match(after)) and not is_bound


def _without_last_spaces(line: Letters) -> Letters:
    return line[: max((index + 1 for index, letter in enumerate(line) if letter.typed != " "), default=0)]
