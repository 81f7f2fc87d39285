"""How large a timeline may be, and how its numbers are read."""

import re
from fractions import Fraction

from studiobay.base.spelling import one_line, shortened

LARGEST_BYTES = 50_000_000
MOST_EXPANDED_BYTES = 4 * LARGEST_BYTES
"""With what a clip refers to written out wherever it is used."""
MOST_ELEMENTS = 1_000_000
DEEPEST = 100
MOST_ITEMS = 100_000
"""Clips, gaps and transitions, with those of a nested timeline counted wherever it is used."""
MOST_AT_ONCE = 100

_NUMBER = re.compile(r"[-+]?(\d{1,20}/0*[1-9]\d{0,19}|(\d{1,20}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d\d?)?)", re.ASCII)


class Unreadable(Exception):
    """Its first argument goes on from the file's name, and its second says what to do."""

    def __init__(self, clause: str, hint: str = "Export it from the editor again.") -> None:
        super().__init__(clause, hint)


def not_a_timeline() -> Unreadable:
    hint = "Give what the editor exports, and not its project file: .fcpxml, Premiere's .xml, .edl or .otio."
    return Unreadable("is not a timeline", f"{hint} A recording goes to `ingest`.")


def too_large(clause: str) -> Unreadable:
    return Unreadable(clause, "Export only the one timeline, or split it.")


def number(text: object, what: str, unit: str = "") -> Fraction:
    if not _NUMBER.fullmatch(digits := str(text).strip().removesuffix(unit)):
        raise Unreadable(f"has no {what}" if text is None else f"has `{shortened(one_line(str(text)), 40)}` for {what}")
    return Fraction(digits)
