"""A chat completion as OpenAI would have written it, from a server that leaves out fields or counts in its own way."""

import json
import re

from studiobay.base.model import Json

_FINISH_REASONS = {
    "length": r"length|max_.*tokens",
    "error": r"error|malformed|abort",
    "content_filter": r"filter|safety|refusal|prohibited|recitation|blocklist|sensitive",
}


def completed(sent: Json) -> Json:
    choice = (sent["choices"] or [{"finish_reason": "error"}])[0]
    message = choice.get("message") or {}
    message |= {
        "role": "assistant",
        "content": _with_whole_tags(message.get("content")),
        "tool_calls": [_call(call) for call in message.get("tool_calls") or ()] or None,
    }
    return {
        "id": str(sent.get("id") or ""),
        "object": "chat.completion",
        "model": str(sent.get("model") or ""),
        "choices": [{"index": 0, "finish_reason": _finish_reason(choice), "message": message}],
        "usage": _usage(sent.get("usage") or {}),
    }


def _finish_reason(choice: Json) -> str:
    given = str(choice.get("finish_reason")).lower()
    usual = "tool_calls" if given == "tool_calls" else "stop"
    return next((reason for reason, words in _FINISH_REASONS.items() if re.search(words, given)), usual)


def _with_whole_tags(content: object) -> object:
    """Thinking that is cut off has no end tag, and a chat template may have written the start tag into the prompt."""
    if not isinstance(content, str):
        return content
    if content.lstrip().startswith("<think>") and "</think>" not in content:
        return content + "</think>"
    if "<think>" not in content and re.search(r"(?m)^</think>", content):
        return "<think>" + content
    return content


def _call(call: Json) -> Json:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": function.get("name") or "", "arguments": text}
    return call | {"id": str(call.get("id") or ""), "type": "function", "function": function}


def _usage(sent: Json) -> Json | None:
    """Gemini and xAI count reasoning apart from `completion_tokens`, where OpenAI counts it in."""
    read, written = sent.get("prompt_tokens"), sent.get("completion_tokens")
    total = sent.get("total_tokens") or 0
    if not isinstance(read, int) or not (isinstance(written, int) or total):
        return None
    written = written or 0
    reasoning = (sent.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    apart = max(total - read - written, reasoning if reasoning > written else 0)
    return {
        "prompt_tokens": read,
        "prompt_tokens_details": sent.get("prompt_tokens_details"),
        "completion_tokens": written + apart,
        # Not under `completion_tokens_details`, from which Pydantic AI would add it again for some hosts.
        "reasoning_tokens": reasoning or apart,
        "total_tokens": read + written + apart,
    }
