"""Refuses a cue that has no time. pysubs2 would skip it, or join it to the cue before, and counts no lines."""

import re

from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay_activities.speech.subtitles.markup import LIKE_TIMING, TIME, without_labels

_TIMING = rf"{TIME}[^\S\n]*-->[^\S\n]*{TIME}(?!\S)"
_TIMED = rf"^(?={LIKE_TIMING})(?P<times>{_TIMING})?"
_ASS = (r"^Dialogue:(?P<times>[^,\n]*(?:, *-?\d\d?:\d\d?:\d\d?[.,]?\d* *){2},)?", "0:01:02.50,0:01:04.00")
_CUES = {
    "srt": (rf"{_TIMED}|(?<!.\n)^\d+$", "00:01:02,500 --> 00:01:04,000"),
    "vtt": (rf"{_TIMED}|(?<=\n\n).", "00:01:02.500 --> 00:01:04.000"),
    "ass": _ASS,
    "ssa": _ASS,
    "ttml": (r"<(?:\w+:)?p\b(?P<times>(?=[^<>]*\sbegin\s*=)(?=[^<>]*\s(?:end|dur)\s*=))?", 'begin="62.5s" end="64s"'),
    "sami": (r"(?i:<sync\b(?P<times>[^<>]*\sstart\s*=\s*[\"']?\d)?)", "<SYNC Start=62500>"),
    "microdvd": (r"^(?! $|\{1\}\{1\}[\d.]+$|\{\d+\}\{\d+\}$)(?P<times>\{ *\d+ *\} *\{ *\d+ *\})?.", "{1562}{1600}"),
    "mpl2": (r"^(?! $)(?P<times>\[\d+\]\[\d+\])?.", "[625][640]"),
}
"""By pysubs2's name for a format: what starts a cue, with a group that matches if it has its times; and an example."""

FORMATS = _CUES.keys()


def cue_lines(text: str, name: str, kind: str) -> list[int]:
    """The line on which each cue starts."""
    pattern, example = _CUES[kind]
    # An empty line ends no cue if one follows every line, or if it lies between times and text. A space marks that.
    within = rf"^{_TIMING}.*(?=\n\n(?!\d+\n.))" if re.search(r".\n.", text) else "."
    text = re.sub(rf"({within})\n\n(?=.)", "\\1\n \n", without_labels(text, kind), flags=re.MULTILINE)
    lines, line, counted_to = [], 1, 0
    for cue in re.finditer(pattern, text, re.MULTILINE):
        line, counted_to = line + text.count("\n", counted_to, cue.start()), cue.start()
        if cue["times"] is None:
            found = shortened(text[cue.start() : cue.start() + 100].partition("\n")[0], 60)
            cause = "is not a start and an end" if re.match(LIKE_TIMING, found) else "starts a cue that has no time"
            raise Refusal(f"{name}, line {line}: `{found}` {cause}.", f"Write its time like `{example}`.")
        lines.append(line)
    return lines
