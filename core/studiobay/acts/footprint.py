"""What an act reads and writes.

A project is a map of keys to cells. A key is `kind/id`, or `kind` alone for a cell that a project has once. A
pattern is a key, `kind/*` or `*`.
"""

from collections.abc import Container, Iterable

from studiobay.base.model import Model

EVERYTHING = "*"


ORDER = "order"
"""Not a cell. Tools that give a cell its place declare it, so that two of them never run side by side."""


class Footprint(Model):
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    """A tool may also read whatever it may write."""
    needs: tuple[str, ...] = ()
    """Keys that it reads and that must exist, which lets policy catch a misspelt name before the run."""
    amends: tuple[str, ...] = ()
    """Keys among its writes that it never makes: it changes them only if they are there."""
    removes: tuple[str, ...] = ()
    """Keys among its writes that are gone afterwards."""
    outside: tuple[str, ...] = ()
    """What it changes outside the project, named as `kind/id`. Acts on one such thing are undone latest first."""

    @property
    def readable(self) -> tuple[str, ...]:
        return (*self.needs, *self.reads, *self.writes)

    @property
    def touched(self) -> tuple[str, ...]:
        """All that it may change, in the project and outside it."""
        return (*self.writes, *self.outside)

    def writes_given(self, there: Container[str]) -> list[str]:
        """What it may write in a project that has those keys."""
        return [key for key in self.writes if key in there or key not in (*self.amends, *self.removes)]


def kind_of(key: str) -> str:
    return key.partition("/")[0]


def id_of(key: str) -> str:
    return key.partition("/")[2]


def patterns_covering(key: str) -> tuple[str, ...]:
    return (key, f"{kind_of(key)}/*", EVERYTHING)


def covers(patterns: Iterable[str], key: str) -> bool:
    """Give a set to ask about many keys: only then is the answer as quick for many patterns as for few."""
    return not set(patterns_covering(key)).isdisjoint(patterns)


def overlap(first: Iterable[str], second: Iterable[str]) -> str | None:
    """The narrower of two patterns that can name the same key, if there is such a pair."""
    first, second = tuple(first), tuple(second)
    pairs = ((first, set(second)), (second, set(first)))
    return next((key for keys, others in pairs for key in keys if covers(others, key)), None)


def in_words(key: str) -> str:
    """`credit/host` is "credit host"."""
    return f"{kind_in_words(key)} {id_of(key)}" if id_of(key) else f"the {kind_in_words(key)}"


def kind_in_words(key: str) -> str:
    return kind_of(key).removeprefix("studiobay_")  # It only keeps our kinds apart from plugins'.
