"""A conversation as Pydantic AI's messages: continued by a question, and stored."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic_ai import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolReturnPart,
    UserPromptPart,
)

from studiobay.messages.agents import Question, ToolReply
from studiobay_activities.models.toolset import FINAL_RESULT, MOST_CALLS

_NOT_RUN = ToolReply(text=f"Not run: one answer may make at most {MOST_CALLS} calls.", failed=True)
_TOO_EARLY = ToolReply(text="Not taken: give your answer alone, once you have read the other results.", failed=True)


def next_request(question: Question, before: Sequence[ModelMessage], prompt_facts: str | None) -> ModelRequest:
    """Providers insist on a reply to every call, so what is wrong with a typed answer goes as the reply to it."""
    calls = before[-1].tool_calls if before and isinstance(before[-1], ModelResponse) else []
    replies = iter(question.replies)
    are_all_tools = len(question.replies) == len(calls)  # A plugin's may have the name of the form.
    parts: list[ModelRequestPart] = []
    for call in calls:
        if call.tool_name == FINAL_RESULT and not are_all_tools:
            reply = ToolReply(text=question.text, failed=True) if question.text else _TOO_EARLY
        else:
            reply = next(replies, _NOT_RUN)
        outcome: Any = "failed" if reply.failed else "success"
        pictures = {"pictures": [ref.model_dump() for ref in reply.pictures]} if reply.pictures else None
        parts.append(ToolReturnPart(call.tool_name, reply.text, call.tool_call_id, metadata=pictures, outcome=outcome))
    if not calls:
        parts.append(UserPromptPart("\n\n".join(filter(None, (question.text, prompt_facts)))))
    image = {"image": question.image.model_dump()} if question.image else None
    return ModelRequest(parts, metadata=image)


def storable(response: ModelResponse) -> ModelResponse:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold."""
    text = json.dumps(ModelMessagesTypeAdapter.dump_python([response]), ensure_ascii=False, default=str)
    (clean,) = ModelMessagesTypeAdapter.validate_json(text.encode(errors="replace"))
    assert isinstance(clean, ModelResponse)
    return clean


def dumped(messages: list[ModelMessage]) -> list[Any]:
    stored: list[Any] = ModelMessagesTypeAdapter.dump_python(messages, mode="json")
    return stored


def loaded(stored: list[Any]) -> list[ModelMessage]:
    return ModelMessagesTypeAdapter.validate_python(stored)
