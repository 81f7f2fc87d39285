"""The pictures in a conversation. Each is a reference everywhere but on the wire."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import BinaryImage, ModelMessage, ModelRequest, ModelRequestPart, ToolReturnPart, UserPromptPart

from studiobay.base.media import PICTURE_TYPES, BadMedia, MediaRef, MediaStore, pictures_in

MOST_SENT = 12
"""Of those in tools' replies, the latest. Every request sends and pays for them again."""

_LARGEST_BYTES = 2_000_000
"""So that all of them together stay within what providers take in one request."""


async def with_pictures(messages: Sequence[ModelMessage], media: MediaStore, *, can_see: bool) -> list[ModelMessage]:
    """A reply whose pictures cannot all be shown says so, and the conversation goes on."""
    room = MOST_SENT

    async def of_reply(text: str, refs: Sequence[MediaRef]) -> Any:
        nonlocal room
        if not can_see:
            return f"{text}\nYou are shown no pictures: go by the numbers and words."
        images = [image for ref in refs[:room] if (image := await _loaded(ref, media))]
        room -= len(images)
        if lacking := len(refs) - len(images):
            text += f"\nPictures left out here: {lacking} of {len(refs)}. Call again for any that you still need."
        return [text, *images] if images else text

    async def shown(part: ModelRequestPart, of_prompt: object) -> ModelRequestPart:
        if isinstance(part, UserPromptPart) and of_prompt and can_see:
            image = await _loaded(MediaRef.model_validate(of_prompt), media)
            return replace(part, content=[str(part.content), image]) if image else part
        if isinstance(part, ToolReturnPart) and part.metadata:
            return replace(part, content=await of_reply(str(part.content), pictures_in(part.metadata)))
        return part

    latest_first: list[ModelMessage] = []
    for message in reversed(messages):
        if isinstance(message, ModelRequest):
            parts = [await shown(part, (message.metadata or {}).get("image")) for part in reversed(message.parts)]
            message = replace(message, parts=parts[::-1])
        latest_first.append(message)
    return latest_first[::-1]


def count_in(message: ModelMessage) -> int:
    holders = [message.metadata, *(part.metadata for part in message.parts if isinstance(part, ToolReturnPart))]
    return sum(len(list(pictures_in(holder))) for holder in holders if holder)


async def _loaded(ref: MediaRef, media: MediaStore) -> BinaryImage | None:
    """It is named by the start of its hash, by which a model finds it in the result."""
    try:
        file = await media.path(ref)
    except BadMedia:
        return None
    if file.stat().st_size > _LARGEST_BYTES:
        return None
    return BinaryImage(file.read_bytes(), media_type=PICTURE_TYPES[ref.suffix], identifier=ref.sha256[:8])
