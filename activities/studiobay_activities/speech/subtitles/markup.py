"""Tells a cue's text from its markup. pysubs2 gives both as ASS, with no escape for text that looks like a tag."""

import html
import re
import unicodedata
from fractions import Fraction

from studiobay.base.times import parse_seconds
from studiobay.video.cues import WORD_JOINER

TIME = r"(?:0?[0-9]{1,2}:[0-5]?[0-9]|[0-9]{1,2}):[0-5]?[0-9](?:[.,][0-9]{1,9})?"
LIKE_TIMING = r"(?:-?\d+:\d[\d:.,; \t]*[-–—]+ *[>→]|[\d:.,]+ *--> *(?:\d|$)|--> *\d+:)"
"""How a line of SRT or WebVTT starts if it is meant as a cue's times, even if they are mistyped."""
WORD_TIME = "\x01"
"""Stands on each side of the time of a word. No file's own text can hold it."""

_ASS = ("ass", "ssa")
_WITH_TAGS = ("srt", "vtt", "microdvd", "mpl2")

_TAG = re.compile(
    r"<(?:rt|rp)>[^<]*|<(?:v|lang)[.\s][^<>]*>"
    # A lesson on HTML names these, so a bare one that is never closed is text.
    r"|(?!<(p|div|span)>(?!.*</\1>))"
    r"</?(?:[biusvcp]|em|strong|font|span|div|lang|ruby|rt|rp)(?:\.[^<>]*|\s+[\w:-]+\s*=[^<>]*|\s*)>",
    re.IGNORECASE | re.DOTALL,
)
_LINE_BREAK = re.compile(r"</?br\s*/?>", re.IGNORECASE)
_TIME_TAG = re.compile(rf"<({TIME})>")
_ENTITY = re.compile(r"&#?\w{1,10};")
_OVERRIDE = re.compile(rf"\{{(?:\\(?!{WORD_JOINER})[^{{}}]*|(?i:y:[ibus,]+|c:\$[0-9a-f]+))\}}")
"""What converters leave of the codes of ASS and MicroDVD."""
_MICRODVD_CODE = re.compile(r"\{[CcFfHhPSsYy]:(?! )[^{}]*\}")
_HARD_SPACE = re.compile(r"(?:\\h){2,}|\\h(?![a-z])")
_ASS_OVERRIDE = re.compile(r"(?<!\\)\{(?:(?=[^{}]*\\p[1-9])(?:.*?\\p0[^{}]*\}?|.*)|[^{}]*\})")
"""Any braces, and the drawing that they may start."""
_ASS_ESCAPES = {"N": "\n", "n": "\n", "h": " ", "{": "{", "}": "}"}
_WINDOWS_PATH = re.compile(r"\b[A-Z]:(?:\\(?!N)\w+)+")

_NUMBER = rf"^\d+(?=\n{LIKE_TIMING})|(?<!.\n)^\d+(?=\n+{LIKE_TIMING})"
_NAME = rf"(?!{LIKE_TIMING}).+(?=\n{LIKE_TIMING})"
_NOTE = rf"(?=NOTE\b|STYLE$|REGION$|WEBVTT|X-TIMESTAMP-MAP=|Kind:|Language:)(?:(?!{LIKE_TIMING}).+\n?)+"
_COMMENT = r"(?s:<!--.*?(?:-->|\Z))"
_LABELS = {
    "srt": _NUMBER,
    "vtt": rf"\A(?s:.*?)^(?i:WEBVTT).*(?:\n(?!{LIKE_TIMING}).+)*|{_NUMBER}|(?<=\n\n)(?:{_NOTE}|{_NAME})",
    "ttml": rf"{_COMMENT}|<\?xml[^<>]*>",
    "sami": _COMMENT,
}


def seconds_of(time: str) -> Fraction:
    return parse_seconds(time.replace(",", "."))


def without_labels(text: str, kind: str) -> str:
    """Less headers, comments and the names of cues, which pysubs2 leaves in the cue before. Lines keep their place."""
    if kind not in _LABELS:
        return text
    return re.sub(_LABELS[kind], lambda label: "\n" * label[0].count("\n"), text, flags=re.MULTILINE)


def protected(text: str, kind: str) -> str:
    """With an invisible character in whatever is text in this format, but markup to pysubs2."""
    if kind in ("srt", "vtt"):  # A last line of digits would be taken for the number of the next cue.
        text = re.sub(r"(?m)^\d+$", rf"\g<0>{WORD_JOINER}", text)
    if kind == "srt":
        return _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", f"\\{WORD_JOINER}"), text)
    # Converters leave `{\an8}` in files of any format.
    return text if kind in _ASS else re.sub(r"\{\\[^{}\n]{0,500}\}|(\\)", _joined, text)


def without_markup(text: str, kind: str) -> str:
    """Plain, composed text, but for the times of words."""
    if kind in _ASS:
        text = re.sub(r"\\([Nnh{}])", lambda escape: _ASS_ESCAPES[escape[1]], _ASS_OVERRIDE.sub("", text))
    else:
        text = _MICRODVD_CODE.sub("", text) if kind == "microdvd" else text
        text = _HARD_SPACE.sub(" ", _OVERRIDE.sub("", text)).replace("\\N", "\n")
    if kind in _WITH_TAGS:
        text = _TIME_TAG.sub(rf"{WORD_TIME}\1{WORD_TIME}", _TAG.sub("", _LINE_BREAK.sub("\n", text)))
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return unicodedata.normalize("NFC", text.replace(WORD_JOINER, ""))


def _joined(found: re.Match[str]) -> str:
    return found[0] + WORD_JOINER * bool(found[1])
