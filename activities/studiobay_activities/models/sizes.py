"""How large a request is before it is sent: in bytes, since no tokenizer is at hand for most models."""

import json
from collections.abc import Sequence

from pydantic_ai import ModelMessage, ToolCallPart
from pydantic_ai.models import ModelRequestParameters

from studiobay_activities.models.pictures import MOST_SENT, count_in

LEAST_BYTES_A_TOKEN = 2
"""Prose has about four, and dense JSON nearly three, so a reservation errs high."""
USUAL_BYTES_A_TOKEN = 3

_BYTES_AN_IMAGE = 3000 * LEAST_BYTES_A_TOKEN
_BYTES_AROUND_A_PART = 50


def size_of(messages: Sequence[ModelMessage], *, with_pictures: bool) -> int:
    texts = [
        part.tool_name + str(part.args) if isinstance(part, ToolCallPart) else str(getattr(part, "content", ""))
        for message in messages
        for part in message.parts
    ]
    pictures = min(sum(map(count_in, messages)), MOST_SENT + 1) if with_pictures else 0
    return len("".join(texts).encode()) + len(texts) * _BYTES_AROUND_A_PART + pictures * _BYTES_AN_IMAGE


def size_of_prefix(instructions: str, parameters: ModelRequestParameters) -> int:
    tools = (*parameters.function_tools, *parameters.output_tools)
    texts = [json.dumps([tool.name, tool.description, tool.parameters_json_schema]) for tool in tools]
    form = json.dumps(parameters.output_object.json_schema) if parameters.output_object else ""
    return len("".join([instructions, form, *texts]).encode()) + len(texts) * _BYTES_AROUND_A_PART
