"""Finding the emoji in text."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from studiobay_activities.media.emoji_font import paints
from studiobay_activities.media.typeface import advances

_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
_PICTOGRAPH = r"[[\p{Emoji}--\p{ASCII}][\p{Extended_Pictographic}&&\p{Unassigned}]]"
"""Unicode has set aside the codes of future emoji."""
_KEYCAP = r"[#*0-9]\ufe0f?\u20e3"
_LONGEST = 10
"""The most characters in a sequence, with some to spare."""


class Run(NamedTuple):
    """One emoji, or the text between two."""

    typed: str
    emoji: str = ""
    """Its characters as the emoji font lists them, or would if it were new enough."""


def runs(text: str) -> Iterator[Run]:
    start = 0
    for found in () if text.isascii() else _pattern(rf"(?={_PICTOGRAPH}|{_KEYCAP})\X").finditer(text):
        # What the typeface has, such as © or an arrow, is text unless it asks to be an emoji.
        if (cluster := found[0]).rstrip(_AS_TEXT) not in advances(bold=False):
            if found.start() > start:
                yield Run(text[start : found.start()])
            yield from _sequences(cluster)
            start = found.end()
    if start < len(text):
        yield Run(text[start:])


def _sequences(cluster: str) -> Iterator[Run]:
    """A sequence that the font lacks is shown as its parts, as Unicode advises."""
    starts = [at for at, character in enumerate(cluster) if character not in (_AS_TEXT, _AS_EMOJI)]
    bare, at = "".join(cluster[start] for start in starts), 0
    starts.append(len(cluster))
    while at < len(bare):
        ends = range(min(at + _LONGEST, len(bare)), at, -1)
        end = next((end for end in ends if bare[at:end] in paints()), at + 1)
        emoji = bare[at:end]
        # Joiners, tags and marks that are left over draw nothing.
        while end < len(bare) and not _pattern(_PICTOGRAPH).match(bare[end]):
            end += 1
        yield Run(cluster[starts[at] : starts[end]], emoji)
        at = end


@cache
def _pattern(source: str) -> Any:
    import regex

    return regex.compile(source, regex.VERSION1)
