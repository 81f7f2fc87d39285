"""Any OpenAI-compatible chat endpoint. Small servers leave out much that OpenAI sends, and none of it matters."""

import json
from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from studiobay.base.model import Json
from studiobay_activities.transfer.http import openai_client


class EndpointModel(OpenAIChatModel):
    def __init__(self, name: str, base_url: str, api_key: str | None, timeout_s: float) -> None:
        profile = OpenAIModelProfile(
            supports_json_schema_output=True,
            openai_supports_strict_tool_definition=False,
            openai_chat_supports_max_completion_tokens=False,
        )
        client = openai_client(base_url, api_key, timeout_s=timeout_s)
        super().__init__(name, provider=OpenAIProvider(openai_client=client), profile=profile)

    def validate_completion(self, response: ChatCompletion) -> Any:
        sent = response.model_dump(warnings=False, exclude_none=True)
        filled = {"id": "", "model": self.model_name, **sent, "object": "chat.completion"}
        filled["choices"] = [_choice(choice) for choice in sent.get("choices", ())]
        if "usage" in sent:
            counted = {"prompt_tokens", "completion_tokens"} <= sent["usage"].keys()
            filled["usage"] = {"total_tokens": 0, **sent["usage"]} if counted else None
        return super().validate_completion(ChatCompletion.model_construct(**filled))


def _choice(choice: Json) -> Json:
    message = choice.get("message", {})
    calls = [_call(call) for call in message.get("tool_calls", ())]
    return {
        "index": 0,
        "finish_reason": "length" if choice.get("finish_reason") == "length" else "stop",
        "message": message | {"role": "assistant", "tool_calls": calls or None},
    }


def _call(call: Json) -> Json:
    function = call.get("function", {})
    arguments = function.get("arguments", "")
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {
        "id": call.get("id", ""),
        "type": "function",
        "function": {"name": function.get("name", ""), "arguments": text},
    }
