"""Answers that cannot be used because of how they ended. No call in one is carried out, however whole it looks."""

from dataclasses import replace

from pydantic_ai import ModelResponse, TextPart, ThinkingPart

from studiobay.base.problems import Problem
from studiobay.base.spelling import shortened
from studiobay.messages.agents import Answer
from studiobay_activities.models.provider import Provider

_UNUSABLE = "unusable"


def unusable(response: ModelResponse, provider: Provider) -> Answer | None:
    model, table = f"The model `{provider.name}`", provider.table
    limit = f"`max_output_tokens` ({provider.settings.max_output_tokens:,})"
    is_empty = not response.tool_calls and not (response.text or "").strip()
    has_thought = response.usage.output_reasoning_tokens or any(isinstance(it, ThinkingPart) for it in response.parts)

    def answer(message: str, hint: str, told: str = "") -> Answer:
        return Answer(unusable=Problem(message=message, hint=hint), ask_again=told)

    if response.finish_reason == "content_filter":
        message = f"{model} refused to answer, or its provider's content filter stopped it."
        return answer(message, f"Reword the request, or give another `name` under {table}.")
    if response.finish_reason == "length" and is_empty:
        return answer(
            f"{model} spent all of {limit} on thinking, and gave no answer.",
            f"Raise `max_output_tokens`, or lower `thinking`, under {table}.",
            "You were cut off at the output limit while still thinking. Think less, and take the next step.",
        )
    if response.finish_reason == "length":
        return answer(
            f"{model} was cut off at {limit}.",
            f"Raise `max_output_tokens` under {table}; any `thinking` counts against it.",
            "That answer was cut off at the output limit, so none of its calls was carried out. Send a shorter one.",
        )
    if response.finish_reason == "error":
        return answer(
            f"{model} wrote an answer that could not be read.",
            f"Give another `name` under {table}.",
            "That answer was malformed, so none of its calls was carried out. Send it again, with valid arguments.",
        )
    if is_empty and has_thought:
        return answer(
            f"{model} only thought, and gave no answer.",
            f"Lower `thinking`, or give another `name`, under {table}.",
            "That answer held only thinking. Make a call, or reply in words.",
        )
    return None


def marked(response: ModelResponse) -> ModelResponse:
    return replace(response, metadata=(response.metadata or {}) | {_UNUSABLE: True})


def sendable(response: ModelResponse) -> ModelResponse:
    """Providers refuse a turn that is empty, holds only thinking, or has a call that gets no reply."""
    text = (response.text or "").strip()
    if (text or response.tool_calls) and not (response.metadata or {}).get(_UNUSABLE):
        return response
    return ModelResponse([TextPart(shortened(text, 300) or "(no answer)")], usage=response.usage)
