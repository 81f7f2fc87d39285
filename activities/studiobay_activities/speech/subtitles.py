"""Reads SRT and WebVTT. The two differ so little that one reader takes both, whatever the file is called."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay.base.times import parse_seconds
from studiobay.video.alignment import Stretch
from studiobay.video.cues import WORD_JOINER, Cue

LARGEST_BYTES = 10_000_000
LONGEST_CUE = 5000

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?", re.ASCII)
_MEANT_AS_TIMING = re.compile(r"-?\d+:\d[\d:.,;\s]*[-–—]+\s*[>→]|[\d:.,]+\s*-->\s*(?:\d|$)")
_WORD_TIME = re.compile(rf"<({_TIME})>", re.ASCII)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_MARKUP = re.compile(r"<rt>[^<]*|</?(?:[biusvc]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>", re.IGNORECASE)
_SRT_OVERRIDE = re.compile(r"\{\\[^{}]*\}")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f]")
_ENTITY = re.compile(r"&#?\w{1,10};")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")


def read_subtitles(file: Path, name: str) -> list[Stretch]:
    """In order and never overlapping: a stretch for each cue, or for each word where the file times its words."""
    cues = sorted(_cues(_text(file, name), name), key=lambda cue: cue.start)
    if any(_WORD_TIME.search(cue.text) for cue in cues):
        cues = _without_rolling(cues)
    stretches = [part for number, cue in enumerate(_in_turn(cues)) for part in _stretches(cue, number)]
    if not stretches:
        raise Refusal(f"{name} has no captions in it.", "Give an SRT or WebVTT file.")
    return stretches


def _text(file: Path, name: str) -> str:
    if file.stat().st_size > LARGEST_BYTES:
        raise Refusal(f"{name} is over {LARGEST_BYTES // 10**6} MB, too large for captions.", "Give SRT or WebVTT.")
    content = file.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise Refusal(f"{name} is not UTF-8 text.", "Give an SRT or WebVTT file, saved as UTF-8.") from None


def _cues(text: str, name: str) -> Iterator[Cue]:
    lines = [line.strip().strip("\ufeff") for line in _CONTROL.sub("", text).splitlines()]
    is_vtt = next(filter(None, lines), "").upper().startswith("WEBVTT")
    timings = [index for index, line in enumerate(lines) if _MEANT_AS_TIMING.match(line)]
    for at, following in pairwise([*timings, len(lines)]):
        where = f"{name}, line {at + 1}"
        start, end = _times(lines[at], where)
        body = lines[at + 1 : following]
        if following < len(lines):
            body = _without_label(body, is_vtt)
        paragraphs = "\n".join(body).split("\n\n")
        kept = [
            part for place, part in enumerate(paragraphs) if not (is_vtt and place and _NOT_A_CUE.match(part.lstrip()))
        ]
        words = "\n".join(filter(None, "\n".join(kept).split("\n")))
        if not is_vtt:
            words = _SRT_OVERRIDE.sub("", words).replace("\\N", "\n")
        if len(words) > LONGEST_CUE:
            raise Refusal(f"{where}: the cue has over {LONGEST_CUE:,} characters.", "Break it into shorter cues.")
        if words:
            yield Cue(start, max(end, start + Fraction(1, 100)), words)


def _times(line: str, where: str) -> tuple[Fraction, Fraction]:
    try:
        if (timing := _TIMING.fullmatch(line)) is None:
            raise ValueError
        start, end = map(_seconds, timing.groups())
    except ValueError:
        hint = "Write it like 00:01:02,500 --> 00:01:04,000."
        raise Refusal(f"{where}: `{shortened(line, 60)}` is not a start and an end.", hint) from None
    if end < start:
        raise Refusal(f"{where}: the cue ends before it starts.", "Mend its times.")
    return start, end


def _seconds(stamp: str) -> Fraction:
    return parse_seconds(stamp.replace(",", "."))


def _without_label(body: list[str], is_vtt: bool) -> list[str]:
    """The lines up to a timing, less that cue's number, or its name in WebVTT."""
    filled = [index for index, line in enumerate(body) if line]
    if not filled:
        return body
    last = filled[-1]
    apart, attached = last > 0 and not body[last - 1], last == len(body) - 1
    is_label = (apart and attached) if is_vtt else (body[last].isdigit() and (apart or attached))
    return body[:last] if is_label else body


def _without_rolling(cues: list[Cue]) -> list[Cue]:
    """Automatic captions scroll: a cue opens with the line that the one before it ended on."""
    kept, shown = [], None
    for cue in cues:
        lines = cue.text.split("\n")
        new = lines[1:] if _plain(lines[0]) == shown and not _WORD_TIME.search(lines[0]) else lines
        shown = _plain(_WORD_TIME.sub("", lines[-1]))
        if new:
            kept.append(replace(cue, text="\n".join(new)))
    return kept


def _in_turn(cues: list[Cue]) -> list[Cue]:
    """A cue ends when the next one starts, and those that start together become one."""
    turns: list[Cue] = []
    for cue in cues:
        if turns and turns[-1].start == cue.start and len(turns[-1].text) < LONGEST_CUE:
            turns[-1] = Cue(cue.start, max(cue.end, turns[-1].end), f"{turns[-1].text}\n{cue.text}")
            continue
        if turns:
            turns[-1] = replace(turns[-1], end=min(turns[-1].end, cue.start))
        turns.append(cue)
    return [cue for cue in turns if cue.start < cue.end]


def _stretches(cue: Cue, number: int) -> Iterator[Stretch]:
    parts = _WORD_TIME.split(cue.text)
    try:
        edges = [cue.start, *map(_seconds, parts[1::2]), cue.end]
    except ValueError:
        edges = []
    if not edges or any(start >= end for start, end in pairwise(edges)):
        edges, parts = [cue.start, cue.end], ["".join(parts[::2])]
    gap = " "
    for (start, end), part in zip(pairwise(edges), parts[::2], strict=True):
        text = re.sub(r"\s+", lambda space: "\n" if "\n" in space[0] else " ", gap + _plain(part))
        gap = text[len(text.rstrip()) :]
        if text.strip():
            yield Stretch(start, end, text.rstrip(), number)


def _plain(text: str) -> str:
    bare = _MARKUP.sub("", _LINE_BREAK.sub("\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), bare).replace(WORD_JOINER, "")
