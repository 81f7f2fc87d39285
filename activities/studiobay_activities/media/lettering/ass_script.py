"""Lettering as a script for libass, which shapes any alphabet and fills in letters from other fonts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING

from studiobay.base.problems import Refusal
from studiobay.video.cues import WORD_JOINER
from studiobay_activities.media.lettering.colours import are_alike, for_libass, rgb_of
from studiobay_activities.media.lettering.line_wrap import Letter
from studiobay_activities.media.lettering.look import Look
from studiobay_activities.media.lettering.marks import Line, Mark, Panel, Words
from studiobay_activities.media.lettering.typeface import FAMILY
from studiobay_activities.media.presets import Canvas

if TYPE_CHECKING:
    from studiobay_activities.media.lettering.ass_emoji import AssEmoji

MOST_SHAPES = 100_000
"""Of the emoji shown at once. libass holds them all, and lays them out for every frame."""

# Older builds of ffmpeg draw with this matrix whatever a script asks for, so the newer ones are told to as well.
_SETTINGS = ("ScriptType: v4.00+", "ScaledBorderAndShadow: yes", "YCbCr Matrix: TV.601", "WrapStyle: 2", "Kerning: yes")
# Border style 4 is one box behind all the lines, padded by an outline that is not seen. Encoding -1 lets text run right
# to left.
_STYLES = (
    "Format: Name,Fontname,Fontsize,PrimaryColour,OutlineColour,BorderStyle,Outline,Shadow,Alignment,Encoding",
    f"Style: plain,{FAMILY},20,&H00FFFFFF,&HFF000000,1,0,0,7,-1",
    f"Style: plate,{FAMILY},20,&H00FFFFFF,&HFF000000,4,0,0,7,-1",
)

_SPARE = 0.05
"""Added to a size, since libass rounds a plate's height down."""

Event = tuple[int, int, str, str]
"""Its first frame, the one after its last, its style and its text."""


def script(marks: Sequence[Mark], canvas: Canvas) -> str:
    """Frame 0 is shown at time 0. It draws all but the logo."""
    _refuse_too_many_emoji(texts := [mark for mark in marks if isinstance(mark, Words)])
    events: list[Event] = []
    for mark in marks:
        if isinstance(mark, Words):
            events += _of_words(mark, canvas.look)
        elif isinstance(mark, Panel):
            events.append(_of_panel(mark))
    dialogue = (
        f"Dialogue: {layer},{_time(start, canvas)},{_time(end, canvas)},{style},{text}"
        for layer, (start, end, style, text) in enumerate(events)
    )
    fonts = dict.fromkeys(_drawn(emoji).font for words in texts for emoji in _emoji_in(words))
    return "\n".join(
        [
            *("[Script Info]", *_SETTINGS, f"PlayResX: {canvas.width}", f"PlayResY: {canvas.height}"),
            *("[V4+ Styles]", *_STYLES),
            *("[Events]", "Format: Layer,Start,End,Style,Text", *dialogue),
            *("[Fonts]", *fonts),
            "",
        ]
    )


def _emoji_in(words: Words) -> Iterator[str]:
    return (letter.emoji for line in words.lines for letter in line.letters if letter.emoji)


def _refuse_too_many_emoji(texts: Sequence[Words]) -> None:
    changes: list[tuple[int, int, str]] = []
    for words in texts:
        if count := sum(_drawn(emoji).shapes for emoji in _emoji_in(words)):
            changes += [(words.item.start, count, words.item.text), (words.item.end, -count, words.item.text)]
    changes.sort()
    for (_, _, text), total in zip(changes, accumulate(count for _, count, _ in changes), strict=True):
        if total > MOST_SHAPES:
            raise Refusal(
                f'The emoji on the screen with "{text[:20]}" have over {MOST_SHAPES:,} shapes.',
                "Show fewer at once: most have about 20, and a flag with a crest up to 1,700.",
            )


def _of_panel(panel: Panel) -> Event:
    left, top, width, height = panel.area
    x0, y0, x1, y1 = map(round, (left, top, left + width, top + height))
    tags = rf"\pos({x0},{y0})\c{_colour(panel.colour)}\1a{_alpha(panel.opacity)}\p1"
    width, height = max(1, x1 - x0), max(1, y1 - y0)
    return panel.item.start, panel.item.end, "plain", f"{{{tags}}}m 0 0 l {width} 0 {width} {height} 0 {height}"


def _of_words(words: Words, look: Look) -> Iterator[Event]:
    item, plate = words.item, words.plate
    tags = rf"\an{8 if words.centred else 7}\pos({round(words.x)},{round(words.top)})"
    if plate:
        tags += rf"\xbord{plate.across}\ybord{plate.down}\4c{_colour(look.background)}\4a{_alpha(plate.opacity)}"
    starts = [word.at for word in item.words]
    for lit, (start, end) in enumerate(pairwise([item.start, *(word.start for word in item.words), item.end])):
        if start < end:
            text = r"\N".join(_set(line, starts, lit, look) for line in words.lines)
            yield start, end, "plate" if plate else "plain", f"{{{tags}}}{text}"


def _set(line: Line, starts: Sequence[int], lit: int, look: Look) -> str:
    """Words are counted from 1, by their `starts`."""

    def run_of(letter: Letter) -> tuple[int, str, bool]:
        return bisect_right(starts, letter.at), letter.family, bool(letter.emoji)

    pieces = []
    for (word, family, are_emoji), letters in groupby(line.letters or [Letter("\u00a0", 0, 0)], key=run_of):
        is_lit = bool(word) and word == lit
        tags = rf"\fn{family}\fs{line.size + _SPARE}\b{line.bold and family == FAMILY:d}\1a&H00&"
        tags += rf"\c{_colour(look.accent if is_lit else line.colour)}"
        if starts:
            # A colour that is never seen makes each word a run of its own, lit or not. So none moves when it lights up.
            tags += rf"\2c&H{word:06X}&\u{is_lit and are_alike(look.accent, line.colour):d}"
        if are_emoji:
            pieces += [f"{{{tags}}}{_drawn(letter.emoji).text}" for letter in letters]
        else:
            pieces.append(f"{{{tags}}}{_escaped(''.join(letter.typed for letter in letters))}")
    return "".join(pieces)


def _colour(colour: str) -> str:
    return for_libass(rgb_of(colour))


def _alpha(opacity: float) -> str:
    return f"&H{round(255 * (1 - opacity)):02X}&"


def _drawn(emoji: str) -> "AssEmoji":
    """Only text with emoji pays for loading NumPy and the font builder."""
    from studiobay_activities.media.lettering.ass_emoji import ass_emoji

    return ass_emoji(emoji)


def _escaped(text: str) -> str:
    """A backslash has no escape, but an invisible character after it keeps it from starting one."""
    return text.replace("\\", "\\" + WORD_JOINER).replace("{", r"\{").replace("}", r"\}")


def _time(frame: int, canvas: Canvas) -> str:
    """Half a frame early, so that rounding to hundredths cannot move it to another frame."""
    seconds, hundredths = divmod(max(0, round((frame - Fraction(1, 2)) / canvas.rate * 100)), 100)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{hundredths:02}"
