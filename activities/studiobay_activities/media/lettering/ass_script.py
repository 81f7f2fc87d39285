"""Titles and captions as a script for libass, which shapes any alphabet and fills in letters from other fonts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING

from studiobay.base.problems import Refusal
from studiobay.video.cues import WORD_JOINER
from studiobay_activities.media.lettering.emoji import runs
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.line_wrap import lines_needed, paragraphs
from studiobay_activities.media.presets import Canvas

if TYPE_CHECKING:
    from studiobay_activities.media.lettering.ass_emoji import AssEmoji


@dataclass(frozen=True)
class _Look:
    size: float
    """A share of the frame's shorter side."""
    alignment: int
    """As on a numeric keypad."""
    margin: float
    """From the top or bottom, as a share of the height."""
    room: float
    """The share of the height that it may fill. Longer text is set smaller."""
    bold: bool = True
    boxed: bool = True


_LOOKS = {
    "card": _Look(0.11, 5, 0, 0.8, boxed=False),
    "centre": _Look(0.10, 5, 0, 0.42),
    "top": _Look(0.065, 8, 0.07, 0.2),
    "lower_third": _Look(0.06, 1, 0.2, 0.25),
    "caption": _Look(0.055, 2, 0.06, 0.19, bold=False),
}
_SIDE_MARGIN = 0.06
_SUBTITLE_SIZE = 0.65
_SHRINK = 0.95
_SMALLEST = 0.02
"""Text with so many lines that it would be smaller than this is run together instead."""
MOST_AT_ONCE = 40
"""Of one style. Fewer than that fill the height even of a vertical frame."""
MOST_SHAPES = 100_000
"""Of the emoji shown at once. libass holds them all, and lays them out for every frame."""
_FULLEST_LINE = 0.98
"""A little is kept back, since shaping can make a line wider than its letters."""

_STYLE_FIELDS = (
    "Name,Fontname,Fontsize,PrimaryColour,OutlineColour,BackColour,Bold,BorderStyle,Outline,Shadow,Alignment,"
    "MarginL,MarginR,MarginV,Encoding"
)


def script(lines: Sequence[TextItem], canvas: Canvas) -> str:
    """Frame 0 is shown at time 0."""
    # Older builds of ffmpeg draw with this matrix whatever a script asks for, so the newer ones are told to as well.
    header = [f"PlayResX: {canvas.width}", f"PlayResY: {canvas.height}", "YCbCr Matrix: TV.601"]
    fonts: dict[str, str] = {}
    _refuse_too_many_emoji(shown := _that_fit(lines))
    events = [_event(words, canvas, fonts) for words in shown]
    return "\n".join(
        [
            *("[Script Info]", "ScriptType: v4.00+", "ScaledBorderAndShadow: yes", *header),
            *("[V4+ Styles]", f"Format: {_STYLE_FIELDS}", *(_style(name, canvas) for name in _LOOKS)),
            *("[Events]", "Format: Layer,Start,End,Style,Text", *events),
            *("[Fonts]", *fonts.values()),
            "",
        ]
    )


def _that_fit(lines: Sequence[TextItem]) -> list[TextItem]:
    """libass stacks what is shown at once, and would keep a picture even of each that it pushes out of the frame."""
    kept: set[int] = set()
    ends: dict[str, list[int]] = defaultdict(list)
    for index, words in sorted(enumerate(lines), key=lambda pair: pair[1].start):
        ends[words.style] = shown = [end for end in ends[words.style] if end > words.start]
        if len(shown) < MOST_AT_ONCE:
            shown.append(words.end)
            kept.add(index)
    return [lines[index] for index in sorted(kept)]


def _refuse_too_many_emoji(lines: Sequence[TextItem]) -> None:
    changes: list[tuple[int, int, str]] = []
    for words in lines:
        if count := sum(_drawn(run.emoji).shapes for run in runs(f"{words.text}\n{words.subtitle}") if run.emoji):
            changes += [(words.start, count, words.text), (words.end, -count, words.text)]
    changes.sort()
    for (_, _, text), total in zip(changes, accumulate(count for _, count, _ in changes), strict=True):
        if total > MOST_SHAPES:
            raise Refusal(
                f'The emoji on the screen with "{text[:20]}" have over {MOST_SHAPES:,} shapes.',
                "Show fewer at once: most have about 20, and a flag with a crest up to 1,700.",
            )


def _style(name: str, canvas: Canvas) -> str:
    look = _LOOKS[name]
    size, side = look.size * min(canvas.width, canvas.height), round(canvas.width * _SIDE_MARGIN)
    # Border style 4 is one box behind all the lines. An unseen outline pads it, as libass stacks boxes by their outline
    # and not their shadow. Encoding -1 lets text run right to left.
    border = f"4,{size / 4:.1f},0" if look.boxed else "1,0,0"
    return (
        f"Style: {name},{canvas.look.typeface},{size:.1f},&H00FFFFFF,&HFF000000,&H50000000,{-look.bold},{border},"
        f"{look.alignment},{side},{side},{round(canvas.height * look.margin)},-1"
    )


def _event(words: TextItem, canvas: Canvas, fonts: dict[str, str]) -> str:
    look, width = _LOOKS[words.style], canvas.width * (1 - 2 * _SIDE_MARGIN) * _FULLEST_LINE
    parts = [(words.text, 1.0, look.bold)] + [(words.subtitle, _SUBTITLE_SIZE, False)] * bool(words.subtitle)

    def fitted() -> float:
        size, room = look.size * min(canvas.width, canvas.height), look.room * canvas.height
        while sum(size * by * lines_needed(text, width / (size * by), bold=bold) for text, by, bold in parts) > room:
            size *= _SHRINK
        return size

    if (size := fitted()) < _SMALLEST * min(canvas.width, canvas.height):
        parts = [(" ".join(text.splitlines()), by, bold) for text, by, bold in parts]
        size = fitted()
    text = r"\N".join(_set(text, size * by, width, bold, fonts) for text, by, bold in parts)
    return f"Dialogue: 0,{_time(words.start, canvas)},{_time(words.end, canvas)},{words.style},{text}"


def _set(text: str, size: float, width: float, bold: bool, fonts: dict[str, str]) -> str:
    """It adds to `fonts` the entry of each emoji that it sets."""
    as_text = rf"{{\r\fs{size:.2f}\b{bold:d}}}"
    pieces = [as_text]
    for run in runs("\n".join(paragraphs(text, width / size, bold=bold))):
        if run.emoji:
            drawn, fonts[run.emoji], _ = _drawn(run.emoji)
            pieces += [drawn, as_text]
        else:
            pieces.append(_escaped(run.typed))
    return "".join(pieces)


def _drawn(emoji: str) -> "AssEmoji":
    """Only text with emoji pays for loading NumPy and the font builder."""
    from studiobay_activities.media.lettering.ass_emoji import ass_emoji

    return ass_emoji(emoji)


def _escaped(text: str) -> str:
    """A backslash has no escape, but an invisible character after it keeps it from starting one."""
    return text.replace("\\", "\\" + WORD_JOINER).replace("{", r"\{").replace("}", r"\}").replace("\n", r"\N")


def _time(frame: int, canvas: Canvas) -> str:
    """Half a frame early, so that rounding to hundredths cannot move it to another frame."""
    seconds, hundredths = divmod(max(0, round((frame - Fraction(1, 2)) / canvas.rate * 100)), 100)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{hundredths:02}"
