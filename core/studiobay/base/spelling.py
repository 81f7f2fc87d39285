"""Small helpers for the words of messages."""

import re
from collections.abc import Container, Iterable, Sequence
from difflib import get_close_matches
from itertools import count

LONGEST_STEM = 190  # Leaves room in a name for the number that makes it unique.

_MOST_LISTED = 12
_JOINERS = "\u200c\u200d"  # Invisible, but Persian, Indic scripts and emoji are spelt with them.


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """A hint for a name that is not known: the nearest one, or else some of those that are."""
    names = {name.lower(): name for name in sorted(known)}
    if close := get_close_matches(given.lower()[:200], names, n=1):
        return f"Did you mean `{names[close[0]]}`?"
    if not names:
        return "There are none."
    some = ", ".join(list(names.values())[:_MOST_LISTED])
    return f"Choose from: {some}{', …' if len(names) > _MOST_LISTED else '.'}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], joining: str = "and") -> str:
    return f" {joining} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def one_line(text: str) -> str:
    """Safe to store and to print: no control character, and nothing that UTF-8 cannot hold."""
    kept = (char if char.isprintable() or char in _JOINERS else " " for char in shortened(text, 1000))
    return " ".join("".join(kept).split())


def plain_in_markdown(text: str) -> str:
    """Temporal's web UI shows some text as Markdown and some as it is, so no more is escaped than must be."""
    return re.sub(r"[\\`*\[\]<>~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def nameable(text: str) -> str:
    """With `_` for each character that no name may hold."""
    return re.sub(r"[*\x00-\x1f\x7f\ud800-\udfff]", "_", text)


def unused_name(stem: str, taken: Container[str]) -> str:
    """`stem`, or the first of `stem-2`, `stem-3`… that is free."""
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in candidates if name not in taken)
