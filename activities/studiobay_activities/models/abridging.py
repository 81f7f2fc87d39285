"""Text cut down to a length for a model. JSON stays JSON, and says what it lacks."""

import json
from collections.abc import Iterator
from typing import Any

from studiobay.base.spelling import shortened

_LEFT_OUT = "left out for room: read them a part at a time"


def abridged(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    try:
        data = json.loads(text)
    except ValueError:
        return shortened(text, most)
    kept = max(map(len, _lists(data)), default=0)
    while len(text) > most and kept:
        kept = kept * 3 // 4
        text = json.dumps(_first(data, kept), ensure_ascii=False, separators=(",", ":"))
    return shortened(text, most)


def _lists(data: Any) -> Iterator[list[Any]]:
    if isinstance(data, list):
        yield data
    elif isinstance(data, dict):
        for value in data.values():
            yield from _lists(value)


def _first(data: Any, kept: int) -> Any:
    if isinstance(data, list):
        return [*data[:kept], f"{len(data) - kept} more are {_LEFT_OUT}"] if len(data) > kept else data
    if not isinstance(data, dict):
        return data
    is_cut = any(isinstance(value, list) and len(value) > kept for value in data.values())
    # A page's `next` would lead past what was left out.
    return {key: _first(value, kept) for key, value in data.items() if not (is_cut and key == "next")}
