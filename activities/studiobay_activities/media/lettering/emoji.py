"""Finding the emoji in text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from studiobay_activities.media.lettering.emoji_font import AS_TEXT, paints, symbols
from studiobay_activities.media.lettering.typeface import advances

_SELECTORS = (AS_TEXT, "\ufe0f")
_NEAR_EMOJI = re.compile("[\u203c-\u2bff\u3030\u303d\u3297\u3299\ufe0f\U0001f000-\U0001ffff]")
"""Every emoji has one of these. Other text is spared the loading of `regex`, which knows Unicode's properties."""
_PICTOGRAPH = r"[[\p{Emoji}--\p{ASCII}][\p{Extended_Pictographic}&&\p{Unassigned}]]"
"""Unicode has set aside the codes of future emoji."""
_KEYCAP = r"[#*0-9]\ufe0f?\u20e3"
_TEXT_STYLE = r"\P{Emoji_Presentation}|.\ufe0e"
_LONGEST = 12
"""The most characters in a sequence, with some to spare."""


class Run(NamedTuple):
    """One emoji that can be drawn, or the text between two."""

    typed: str
    emoji: str = ""
    """A key of `paints` or of `symbols`."""


def runs(text: str) -> Iterator[Run]:
    start = 0
    for found in _pattern(rf"(?={_PICTOGRAPH}|{_KEYCAP})\X").finditer(text) if _NEAR_EMOJI.search(text) else ():
        if parts := _emoji_in(found[0]):
            if found.start() > start:
                yield Run(text[start : found.start()])
            yield from parts
            start = found.end()
    if start < len(text):
        yield Run(text[start:])


def is_pictograph(character: str) -> bool:
    return bool(_NEAR_EMOJI.match(character) and _pattern(_PICTOGRAPH).match(character))


def _emoji_in(cluster: str) -> list[Run]:
    """Some characters, such as © and ❤, are text unless a variation selector asks for the emoji."""
    if _pattern(_TEXT_STYLE).fullmatch(cluster):
        if cluster[0] in advances(bold=False):
            return []
        if (symbol := cluster[0] + AS_TEXT) in symbols():
            return [Run(cluster, symbol)]
    return list(_sequences(cluster))


def _sequences(cluster: str) -> Iterator[Run]:
    """A sequence that the font lacks is shown as its parts, as Unicode advises."""
    starts = [at for at, character in enumerate(cluster) if character not in _SELECTORS]
    bare, at = "".join(cluster[start] for start in starts), 0
    starts.append(len(cluster))
    while at < len(bare):
        longest_first = (bare[at:end] for end in range(min(at + _LONGEST, len(bare)), at, -1))
        emoji = next((sequence for sequence in longest_first if sequence in paints()), "")
        end = at + (len(emoji) or 1)
        # Joiners, tags and marks that are left over draw nothing.
        while end < len(bare) and not is_pictograph(bare[end]):
            end += 1
        yield Run(cluster[starts[at] : starts[end]], emoji)
        at = end


@cache
def _pattern(source: str) -> Any:
    import regex

    return regex.compile(source, regex.VERSION1)
