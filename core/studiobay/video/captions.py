"""The cells that ask for captions, and how words are set into cues."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import Annotated

from pydantic import AfterValidator, Field

from studiobay.acts.cell import Cell
from studiobay.base.media import MediaRef
from studiobay.base.spelling import counted
from studiobay.video.cues import Cue
from studiobay.video.transcript import Said, Word, by_recording, passages

_PAUSE = Fraction(4, 5)
_LONGEST_SECONDS = 7
_SHORTEST_SECONDS = 1
_LINGER = Fraction(3, 10)
_VERTICAL_LINE_LENGTH = 16
_CLAUSE_ENDS = tuple(",;:—\u3001\uff0c")


def _usual_spelling(tag: str) -> str:
    language, *rest = tag.replace("_", "-").split("-")
    return "-".join([language.lower(), *(part.upper() if len(part) == 2 else part.title() for part in rest)])


Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$"), AfterValidator(_usual_spelling)]
"""A language tag, such as `en` or `pt-BR`."""


class CaptionStyle(Cell):
    line_length: int = 42
    lines: int = 2
    keeps_length: bool = False
    """The default `line_length` was asked for, so it holds in a vertical frame too."""

    @property
    def in_vertical_frame(self) -> "CaptionStyle":
        chosen = self.keeps_length or self.line_length != CaptionStyle().line_length
        return self if chosen else self.but(line_length=_VERTICAL_LINE_LENGTH)

    def describe(self) -> str:
        return f"{counted(self.lines, 'line')} of {self.line_length} characters"


class Captions(CaptionStyle):
    """Captions in a file beside the video. No render shows them, so they never put one out of date."""

    kind = "captions"

    language: str | None = None


class BurnedCaptions(CaptionStyle):
    """While a project has this cell, a render shows its transcripts too."""

    kind = "burned_captions"

    transcripts: dict[str, MediaRef] = {}  # noqa: RUF012
    """Only in cells of the first format, whose digests hold it. The words shown are the project's transcripts."""
    highlight: bool = False
    """Each word lights up as it is said."""

    def describe(self) -> str:
        vertical = "" if (style := self.in_vertical_frame) is self else f", or {style.line_length} if vertical"
        return super().describe() + vertical + ", lit word by word" * self.highlight


def set_in_cues(said: Sequence[Said], style: CaptionStyle, until: Fraction) -> list[Cue]:
    """Imported cues keep their times, overlaps and, if they fit, lines. Other words are grouped to be read easily."""
    groups = [group for run in _runs(said) for group in _fitted(run, style)]
    cues = []
    for index, group in enumerate(groups):
        start, end = group[0].start, group[-1].end
        if group[-1].cue is None:
            following = groups[index + 1][0].start if index + 1 < len(groups) else until
            end = min(max(end + _LINGER, start + _SHORTEST_SECONDS), following)
        if start < (end := min(end, until)):
            cues.append(Cue(start, end, "\n".join(_lines(group, style)), tuple(group)))
    return cues


def in_shorter_cues(cue: Cue, style: CaptionStyle) -> list[Cue]:
    """They fill its time between them."""
    if not cue.words:
        return [cue]
    groups = list(_fitted(cue.words, style))
    times = [cue.start, *(min(max(group[0].start, cue.start), cue.end) for group in groups[1:]), cue.end]
    spans = zip(pairwise(times), groups, strict=True)
    return [Cue(*span, "\n".join(_lines(group, style)), tuple(group)) for span, group in spans if span[0] < span[1]]


def _runs(said: Sequence[Said]) -> Iterator[Sequence[Word]]:
    for recording in by_recording(said):
        for cue, together in groupby((one.word for one in recording), key=lambda word: word.cue):
            run = list(together)
            yield from [run] if cue is not None else (run[part] for part in passages(run, _PAUSE))


def _fitted(words: Sequence[Word], style: CaptionStyle) -> Iterator[Sequence[Word]]:
    lines = _lines(words, style)
    seconds = words[-1].end - words[0].start if words[0].cue is None else 0
    parts = max(math.ceil(len(lines) / style.lines), math.ceil(seconds / _LONGEST_SECONDS))
    if parts == 1 or len(words) == 1:
        yield words
    else:
        at = _break_near(words, Fraction(parts // 2, parts))
        yield from _fitted(words[:at], style)
        yield from _fitted(words[at:], style)


def _lines(words: Sequence[Word], style: CaptionStyle) -> list[str]:
    written = "".join(word.text for word in words).strip().split("\n")
    if len(written) <= style.lines and all(columns(line) <= style.line_length for line in written):
        return written
    lines = _wrapped(words, style.line_length)
    # The narrowest measure that needs no more lines gives lines of about one length.
    for measure in range(sum(map(columns, lines)) // len(lines), style.line_length):
        if len(even := _wrapped(words, measure)) == len(lines):
            return even
    return lines


def _wrapped(words: Sequence[Word], measure: int) -> list[str]:
    lines: list[str] = []
    for word in words:
        text = word.text.replace("\n", " ")
        if lines and columns(lines[-1] + text) <= measure:
            lines[-1] += text
        else:
            lines.append(text.strip())
    return lines


def _break_near(words: Sequence[Word], share: Fraction) -> int:
    """Where to part the words: about that share of the way along, or at a comma close by."""
    reached = list(accumulate(columns(word.text) for word in words))

    def awkwardness(at: int) -> Fraction:
        return abs(reached[at - 1] - share * reached[-1]) - 12 * words[at - 1].text.endswith(_CLAUSE_ENDS)

    return min(range(1, len(words)), key=awkwardness)


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in unicodedata.normalize("NFC", text))
