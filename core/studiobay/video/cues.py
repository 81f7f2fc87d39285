"""Timed lines of text, and the two files that players read them from."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from studiobay.video.transcript import Word

WORD_JOINER = "\u2060"

# An invisible character in whatever a reader would take for markup leaves it as text. SRT has no escapes, and WebVTT
# has none for the tags of ASS, or for two times on a line, which some take for the start of a cue.
_MARKUP = re.compile(r"\{(?=\\|\w:)|\\(?=[Nnh{}])|\d:(?=\d\d?[.,]\d.*\d:\d\d?[.,]\d)")
_SRT_MARKUP = re.compile(rf"{_MARKUP.pattern}|<(?=[^<>]*>)|--(?=>)|&(?=#?\w+;)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class Cue:
    start: Fraction
    end: Fraction
    text: str
    """Plain text, with a line feed between lines."""
    words: tuple[Word, ...] = field(default=(), compare=False, repr=False)
    """Those of the text, each with its own time, where they are known."""


def to_srt(cues: Iterable[Cue]) -> str:
    return "".join(
        f"{number}\n{span}\n{_as_text(_SRT_MARKUP, text)}\n\n"
        for number, (span, text) in enumerate(_blocks(cues, decimal_mark=","), 1)
    )


def to_vtt(cues: Iterable[Cue]) -> str:
    blocks = (
        f"{span}\n{html.escape(_as_text(_MARKUP, text), quote=False)}\n\n"
        for span, text in _blocks(cues, decimal_mark=".")
    )
    return "WEBVTT\n\n" + "".join(blocks)


def _as_text(markup: re.Pattern[str], text: str) -> str:
    return markup.sub(lambda found: found[0] + WORD_JOINER, text)


def _blocks(cues: Iterable[Cue], decimal_mark: str) -> Iterator[tuple[str, str]]:
    for cue in cues:
        # An empty line would end the cue, in either format.
        lines = (_CONTROL.sub(" ", line).strip() for line in cue.text.splitlines())
        if text := "\n".join(filter(None, lines)):
            yield f"{_stamp(cue.start, decimal_mark)} --> {_stamp(cue.end, decimal_mark)}", text


def _stamp(time: Fraction, decimal_mark: str) -> str:
    seconds, thousandths = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{thousandths:03}"
