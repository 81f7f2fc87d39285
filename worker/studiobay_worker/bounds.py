"""Limits on the shape of what people write: plans, templates, settings and arguments."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from studiobay.base.problems import Refusal

DEEPEST_DATA = 60
MOST_DIGITS = 100


class TooDeep(Refusal):
    def __init__(self, what: object) -> None:
        super().__init__(f"{what} nests too deep: more than {DEEPEST_DATA} levels.", "Flatten it.")


class TooManyDigits(Refusal):
    def __init__(self, what: object) -> None:
        super().__init__(f"{what} has a number of more than {MOST_DIGITS} digits.", "If it is text, put it in quotes.")


def first_bytes(file: Path, most: int) -> bytes:
    try:
        with file.open("rb") as content:
            return content.read(most)
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}.", "Check its name.") from None


@contextmanager
def parsing(what: object) -> Iterator[None]:
    """Far past these limits, a parser meets Python's own before `check_bounds` can look."""
    try:
        yield
    except RecursionError:
        raise TooDeep(what) from None
    except ValueError as error:
        if "integer string conversion" in f"{error} {error.__cause__}":
            raise TooManyDigits(what) from None
        raise


def from_json(what: object, text: str | bytes) -> Any:
    """Raises ValueError if it is not JSON."""
    with parsing(what):
        data = json.loads(text, object_pairs_hook=distinct_fields)
    check_bounds(what, data)
    json_size(data)  # Python's parser lets NaN and halves of characters through.
    return data


def json_size(data: Any) -> int:
    """In bytes. Raises ValueError or TypeError for what JSON cannot hold."""
    return len(json.dumps(data, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode())


def distinct_fields(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers would silently keep the last of two equal keys."""
    fields = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"`{name}` is given twice in one place")
        fields[name] = value
    return fields


def check_bounds(what: object, data: Any) -> None:
    level, too_large = [data], 10**MOST_DIGITS
    for _ in range(DEEPEST_DATA + 1):
        if any(isinstance(value, int) and abs(value) >= too_large for value in level):
            raise TooManyDigits(what)
        level = [item for value in level if isinstance(value, dict | list) for item in _items(value)]
    if level:
        raise TooDeep(what)


def _items(value: dict[Any, Any] | list[Any]) -> Any:
    return value.values() if isinstance(value, dict) else value
