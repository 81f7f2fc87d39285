"""Tells when agents get nowhere. The seam's guard denies a repeated call, but each denial costs another request."""

from collections import Counter
from collections.abc import Collection

_MOST_ALIKE = 5
_MOST_IN_VAIN = 8


class Thrash:
    def __init__(self) -> None:
        self._alike = Counter[str]()
        self._in_vain = 0

    def edited(self) -> None:
        self._in_vain = 0

    def after(self, failures: Collection[str]) -> str | None:
        """Takes what tells apart the calls of one answer that did nothing. Says why to stop, if it is time to."""
        self._alike.update(set(failures))
        self._in_vain += bool(failures)
        if any(self._alike[failure] >= _MOST_ALIKE for failure in failures):
            return f"made the same call in vain {_MOST_ALIKE} times"
        if self._in_vain >= _MOST_IN_VAIN:
            return f"made calls in vain in {_MOST_IN_VAIN} answers, with no edit in between"
        return None
