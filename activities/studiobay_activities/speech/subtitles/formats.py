"""The cues of a subtitle file, as pysubs2 reads them."""

import io
import re
from fractions import Fraction
from typing import Any

import pysubs2
from pysubs2.formats import autodetect_format
from pysubs2.formats.subrip import SubripFormat

from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay.video.cues import Cue
from studiobay_activities.speech.subtitles.markup import (
    LIKE_TIMING,
    TIME,
    protected,
    seconds_of,
    without_labels,
    without_markup,
)
from studiobay_activities.speech.subtitles.untimed import FORMATS, cue_lines

LONGEST_CUE = 5000

_HEAD = 10_000


class _Arrows(SubripFormat):
    """SRT and WebVTT. pysubs2's own patterns miss Teams' `0:0:1.5`, and start a cue at two word times on a line."""

    TIMESTAMP = re.compile(rf"^{TIME}(?=\s*-->)|(?<=-->)\s*{TIME}")

    @staticmethod
    def timestamp_to_ms(groups: Any) -> int:
        return round(seconds_of(groups) * 1000)


def read_cues(text: str, name: str, rate: Fraction | None) -> tuple[list[Cue], list[str]]:
    """In the file's order, and notes of what was assumed. `without_markup` says what is left in their text."""
    kind = _format_of(text, name)
    lines = cue_lines(text, name, kind)
    try:
        subs, notes = _parsed(protected(without_labels(text, kind), kind), kind, rate)
        events = [event for event in subs if not event.is_comment]
        if len(events) != len(lines):
            raise ValueError(f"of its {len(lines):,} cues, {len(events):,} are laid out in a way that is known")
    except (ValueError, KeyError, SyntaxError, NotImplementedError, RecursionError) as error:
        cause = f"{name} cannot be read as {kind.upper()}: {shortened(str(error), 200)}."
        raise Refusal(cause, "Mend it, or convert it to SRT.") from None
    cues = []
    for line, event in zip(lines, events, strict=True):
        cue = Cue(Fraction(event.start, 1000), Fraction(event.end, 1000), without_markup(event.text, kind))
        if cue.end < cue.start:
            raise Refusal(f"{name}, line {line}: the cue ends before it starts.", "Mend its times.")
        if len(cue.text) > LONGEST_CUE:
            cause = f"{name}, line {line}: the cue has over {LONGEST_CUE:,} characters."
            raise Refusal(cause, "Break it into shorter cues.")
        cues.append(cue)
    return cues, notes


def _format_of(text: str, name: str) -> str:
    head = text.lstrip()[:_HEAD]
    # pysubs2 would not know a file by times that are short or mistyped.
    if first := re.search(rf"^(?P<header>(?i:WEBVTT))|^{LIKE_TIMING}", head, re.MULTILINE):
        return "vtt" if first["header"] else "srt"
    try:
        found = [autodetect_format(head)]
    except pysubs2.FormatAutodetectionError as error:
        found = ["ass"] if re.search("^Dialogue:", head, re.MULTILINE) else error.formats  # It has no styles.
    if kind := next((kind for kind in reversed(FORMATS) if kind in found), None):
        return kind
    hint = "Give SRT, WebVTT, ASS, SSA, TTML, SAMI, MicroDVD or MPL2."
    raise Refusal(f"{name} has no captions in a format that can be read.", hint)


def _parsed(text: str, kind: str, rate: Fraction | None) -> tuple[pysubs2.SSAFile, list[str]]:
    subs = pysubs2.SSAFile()
    if kind in ("srt", "vtt"):
        # pysubs2's time grows as the square of a run of empty lines.
        _Arrows.from_file(subs, io.StringIO(re.sub(r"\n\s+\n", "\n\n", text)), kind, keep_html_tags=True)
        return subs, []
    if kind in ("ass", "ssa") and re.search(r"^Format:(?!(?:[^,\n]*,){9} *Text$).*Text$", text, re.MULTILINE):
        raise ValueError("its cues do not have the ten usual fields")  # pysubs2 does not read that line.
    if kind == "ttml":  # pysubs2 knows `dur` only by another name.
        text = re.sub(r"\sdur(?=\s*=\s*[\"'])", " duration", text)
    try:
        return subs.from_string(text, kind), ["estimated when its cues end"] if kind == "sami" else []
    except pysubs2.UnknownFPSError:
        if rate is None:
            raise ValueError("it counts frames, but has no first line like {1}{1}25 to give their rate") from None
        note = f"counted its frames at the recording's {float(rate):.5g} a second"
        return subs.from_string(text, kind, fps=float(rate)), [note]
