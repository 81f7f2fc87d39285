"""A long result, cut into results of the same shape."""

from collections.abc import Iterator
from typing import Any

from studiobay.base.model import Json, canonical

PAGE_CHARACTERS = 20_000
_MOST_KEPT = 20


class Pages:
    """Keeps the rest of the latest long results."""

    def __init__(self) -> None:
        self._rest: dict[int, list[Json]] = {}
        self._count = 0

    def first(self, result: Json) -> tuple[Json, str | None]:
        """With the name of the next page, if there is one."""
        if _size(result) <= PAGE_CHARACTERS:
            return result, None
        self._count += 1
        pages = list(_split({name: value for name, value in result.items() if name != "next"}, PAGE_CHARACTERS))
        if "next" in result:  # The tool's own next page comes after all of ours.
            pages[-1] = pages[-1] | {"next": result["next"]}
        self._rest[self._count] = pages
        self._rest.pop(self._count - _MOST_KEPT, None)
        return self._page(self._count, 0)

    def find(self, name: str) -> tuple[Json, str | None] | None:
        known = {f"{id}.{at + 1}": (id, at) for id, pages in self._rest.items() for at in range(len(pages))}
        return self._page(*known[name.strip()]) if name.strip() in known else None

    def _page(self, id: int, at: int) -> tuple[Json, str | None]:
        pages = self._rest[id]
        return pages[at], f"{id}.{at + 2}" if pages[at + 1 :] else None


def _split(value: Any, room: int) -> Iterator[Any]:
    """Lists and texts go on in the next part. An object's small fields come first, so they are all in the first."""
    if _size(value) <= room or not isinstance(value, str | list | dict) or room < PAGE_CHARACTERS // 10:
        yield value
    elif isinstance(value, str):
        step = max(1, room * len(value) // _size(value))
        yield from (value[at : at + step] for at in range(0, len(value), step))
    elif isinstance(value, list):
        page, used = list[Any](), 0
        for part in (part for item in value for part in _parts_of_item(item, room)):
            if page and used + _size(part) + 1 > room:
                yield page
                page, used = [], 0
            page.append(part)
            used += _size(part) + 1
        yield page
    else:
        fields, used = dict[str, Any](), 0
        for name in sorted(value, key=lambda name: _size(value[name])):
            if used > room // 2 and used + _size({name: value[name]}) > room:
                yield fields
                fields, used = {}, 0
            *whole, last = _split(value[name], room - used - _size(name))
            for part in whole:
                yield fields | {name: part}
                fields, used = {}, 0
            fields[name] = last
            used += _size({name: last})
        yield fields


def _parts_of_item(item: Any, room: int) -> Iterator[Any]:
    for place, part in enumerate(_split(item, room)):
        yield part | {"continued": True} if place and isinstance(part, dict) else part


def _size(value: Any) -> int:
    return len(canonical(value))
