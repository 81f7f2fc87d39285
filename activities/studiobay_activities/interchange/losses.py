"""What is not carried from one editor to another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from studiobay.base.spelling import one_line, shortened


class Losses:
    """Each kind in words, with the names of what it befell."""

    def __init__(self) -> None:
        self._names: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, what: str, name: str = "") -> None:
        self._names[what][one_line(shortened(name, 80))] = None

    def add_each(self, what: str, names: Iterable[str]) -> None:
        for name in names:
            self.add(what, name)

    def __iter__(self) -> Iterator[str]:
        for what, names in self._names.items():
            named = shortened(", ".join(filter(None, names)), 200)
            yield f"{what}: {named}" if named else what
