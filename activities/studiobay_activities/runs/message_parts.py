"""Pydantic AI's messages as they are stored, read as plain JSON, so that any release's open without the library."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from studiobay.base.media import pictures_in
from studiobay.base.model import Json
from studiobay.base.redaction import Redactor
from studiobay.messages.conversation import MessagePart, PartKind

_KINDS: dict[str, PartKind] = {
    "system-prompt": "instructions",
    "user-prompt": "prompt",
    "tool-return": "result",
    "retry-prompt": "result",
    "thinking": "thinking",
    "text": "text",
    "tool-call": "call",
}


def parts_of(message: Json, redactor: Redactor, *, with_instructions: bool = False) -> Iterator[MessagePart]:
    if with_instructions and message.get("instructions"):
        yield MessagePart(kind="instructions", text=redactor.text(message["instructions"]))
    was_sent_pictures = not (message.get("metadata") or {}).get("is_blind")
    for part in message["parts"]:
        kind = _KINDS.get(part["part_kind"], "other")
        content = f"({part['part_kind']})" if kind == "other" else part.get("args" if kind == "call" else "content")
        pictures = pictures_in((message if kind == "prompt" else part).get("metadata"))
        if content or kind != "text":
            yield MessagePart(
                kind=kind,
                text=_redacted(content, redactor),
                tool=redactor.text(part.get("tool_name") or ""),
                failed=part.get("outcome", "success") != "success",
                pictures=tuple(pictures) if was_sent_pictures else (),
            )


def _redacted(content: Any, redactor: Redactor) -> str:
    """JSON is redacted as data too, where a field's name can say that it is secret."""
    text = "" if content is None else content if isinstance(content, str) else _compact(content)
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        if (clean := redactor.data(data)) != data:
            text = _compact(clean)
    return redactor.text(text).encode(errors="replace").decode()


def _compact(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
