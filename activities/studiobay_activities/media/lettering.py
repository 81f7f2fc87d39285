"""Titles and captions as a script for libass, which shapes any alphabet and finds a font for each letter."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from studiobay.cues import WORD_JOINER
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.storyboard import Words


@dataclass(frozen=True)
class _Look:
    size: float
    """A share of the frame's shorter side."""
    alignment: int
    """As on a numeric keypad."""
    margin: float
    """From the top or bottom, as a share of the height."""
    bold: bool = True
    boxed: bool = True


_LOOKS = {
    "card": _Look(0.11, 5, 0, boxed=False),
    "centre": _Look(0.10, 5, 0),
    "top": _Look(0.065, 8, 0.07),
    "lower_third": _Look(0.06, 1, 0.2),
    "caption": _Look(0.055, 2, 0.06, bold=False),
}
_SIDE_MARGIN = 0.06
_SUBTITLE_SIZE = 0.65
_FULL_SIZE_LETTERS = 70
_LETTER_WIDTH = 0.62
"""Of a broad Latin letter, against the font's size."""

_STYLE_FIELDS = (
    "Name,Fontname,Fontsize,PrimaryColour,OutlineColour,BackColour,Bold,BorderStyle,Outline,Shadow,Alignment,"
    "MarginL,MarginR,MarginV,Encoding"
)


def script(lines: Iterable[Words], canvas: Canvas) -> str:
    """Frame 0 is shown at time 0."""
    header = [f"PlayResX: {canvas.width}", f"PlayResY: {canvas.height}", "YCbCr Matrix: None"]
    return "\n".join(
        [
            *("[Script Info]", "ScriptType: v4.00+", "ScaledBorderAndShadow: yes", *header),
            *("[V4+ Styles]", f"Format: {_STYLE_FIELDS}", *(_style(name, canvas) for name in _LOOKS)),
            *("[Events]", "Format: Layer,Start,End,Style,Text", *(_event(words, canvas) for words in lines)),
            "",
        ]
    )


def _style(name: str, canvas: Canvas) -> str:
    look = _LOOKS[name]
    size, side = look.size * min(canvas.width, canvas.height), round(canvas.width * _SIDE_MARGIN)
    # Border style 4 is one box behind all the lines, padded by the shadow. Encoding -1 lets text run right to left.
    border = f"4,0,{size / 4:.1f}" if look.boxed else "1,0,0"
    return (
        f"Style: {name},sans-serif,{size:.1f},&H00FFFFFF,&HFF000000,&H50000000,{-look.bold},{border},"
        f"{look.alignment},{side},{side},{round(canvas.height * look.margin)},-1"
    )


def _event(words: Words, canvas: Canvas) -> str:
    size = _LOOKS[words.style].size * min(canvas.width, canvas.height)
    if words.style != "caption":
        size *= min(1, _FULL_SIZE_LETTERS / max(1, len(words.text) + len(words.subtitle) // 2)) ** 0.5
    text = _set(words.text, size, canvas)
    if words.subtitle:
        text += r"\N{\b0}" + _set(words.subtitle, size * _SUBTITLE_SIZE, canvas)
    return f"Dialogue: 0,{_time(words.start, canvas)},{_time(words.end, canvas)},{words.style},{text}"


def _set(text: str, size: float, canvas: Canvas) -> str:
    columns = int(canvas.width * (1 - 2 * _SIDE_MARGIN) / (size * _LETTER_WIDTH))
    lines = re.sub(r"\S+", lambda word: _broken(word[0], columns), text).splitlines()
    return rf"{{\fs{size:.1f}}}" + r"\N".join(map(_escaped, lines))


def _broken(word: str, columns: int) -> str:
    """libass wraps only at spaces, which a link or a Chinese sentence does not have."""
    letters, used = [], 0
    for letter in word:
        is_mark = unicodedata.category(letter).startswith("M")
        width = 0 if is_mark else 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        if used + width > columns:
            letters.append("\n")
            used = 0
        letters.append(letter)
        used += width
    return "".join(letters)


def _escaped(line: str) -> str:
    """A backslash has no escape, but an invisible character after it keeps it from starting one."""
    plain = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", line)
    return plain.replace("\\", "\\" + WORD_JOINER).replace("{", r"\{").replace("}", r"\}")


def _time(frame: int, canvas: Canvas) -> str:
    """Half a frame early, so that rounding to hundredths cannot move it to another frame."""
    seconds, hundredths = divmod(max(0, round((frame - Fraction(1, 2)) / canvas.rate * 100)), 100)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{hundredths:02}"
