"""The signs that are a part of what is said, as in "C++", "-5" and "50%". Other marks are only punctuation."""

import re
from collections import Counter

_UNITS = "$€£¥₹%‰°@&/"
"""What one stands beside is still the same word or number."""

SIGN = re.compile(rf"[{_UNITS}+\u2212\u00d7÷±=^#*]|(?<![\w-])-(?=[{_UNITS}.]?\d|[^\W\d]\b(?!['’]))")
"""A hyphen is a minus before a number or a lone letter."""


def signs(text: str) -> list[str]:
    return [sign.replace("\u2212", "-") for sign in SIGN.findall(text)]


def has_signs_of(typed: str, written: str) -> bool:
    """Whether it has all that were typed, and no other that makes it something else. "50" names "$50", not "-50"."""
    wanted = Counter(signs(typed))
    touching = re.sub(r"^\W*\s|\s\W*$", "", written)  # The word "x +" is still "x".
    return wanted <= Counter(signs(written)) and all(sign in _UNITS for sign in Counter(signs(touching)) - wanted)
