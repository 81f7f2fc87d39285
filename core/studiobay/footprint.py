"""What an act reads and writes.

A project is a map of keys to cells. A key is `kind/id`, or `kind` alone for a cell that a project has once. A
pattern is a key, `kind/*` or `*`.
"""

from collections.abc import Iterable

from studiobay.model import Model

EVERYTHING = "*"

RENDER = "render"
"""The one key that is cache: it goes out of date, and never stands in the way of an undo."""

ORDER = "order"
"""Not a cell. Tools that give a clip its place declare it, so that two of them never run side by side."""

SHOWN_KINDS = frozenset(
    {"clip", "format", "framing", "backdrop", "overlay", "title", "music", "mix", "narration", "burned_captions"}
)
"""The kinds of cell that a render shows or plays."""


class Footprint(Model):
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    """A tool may also read whatever it may write."""
    needs: tuple[str, ...] = ()
    """Keys that it reads and that must exist, which lets policy catch a misspelt name before the run."""

    @property
    def readable(self) -> tuple[str, ...]:
        return (*self.needs, *self.reads, *self.writes)

    @property
    def changes_what_is_shown(self) -> bool:
        return any(pattern == EVERYTHING or kind_of(pattern) in SHOWN_KINDS for pattern in self.writes)


def kind_of(key: str) -> str:
    return key.partition("/")[0]


def id_of(key: str) -> str:
    return key.partition("/")[2]


def patterns_covering(key: str) -> tuple[str, ...]:
    return (key, f"{kind_of(key)}/*", EVERYTHING)


def covers(patterns: Iterable[str], key: str) -> bool:
    covering = patterns_covering(key)
    return any(pattern in covering for pattern in patterns)


def overlap(first: Iterable[str], second: Iterable[str]) -> str | None:
    """The narrower of two patterns that can name the same key, if there is such a pair."""
    first, second = tuple(first), tuple(second)
    narrower = (key for keys, others in ((first, second), (second, first)) for key in keys if covers(others, key))
    return next(narrower, None)


def in_words(key: str) -> str:
    """`clip/intro` is "clip intro"."""
    return key.replace("/", " ", 1) if id_of(key) else f"the {key}"
