"""How each provider's answers are read."""

import pytest

from tests.support.providers import (
    CLAUDE,
    EVERY_MODEL,
    GEMINI,
    GPT,
    GPT_CHAT,
    LOCAL,
    anthropic,
    chat,
    google,
    responses,
    said,
)

THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
REASONING = {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "Hm."}]}
HALF_A_CALL = {"id": "c", "type": "function", "function": {"name": "trim", "arguments": '{"cl'}}
BLOCKED = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": google()["usageMetadata"]}


@pytest.mark.parametrize("name", EVERY_MODEL)
async def test_a_plain_answer(providers, name):
    response = await providers.ask(name)
    assert (response.text, response.finish_reason) == ("Done.", "stop")


@pytest.mark.parametrize(
    ("name", "body", "reason", "parts"),
    [
        (GPT_CHAT, chat("length", content=""), "length", []),
        (GPT_CHAT, chat("content_filter"), "content_filter", []),
        (GPT_CHAT, chat(refusal="No."), "content_filter", []),
        (GPT, responses(REASONING, incomplete="max_output_tokens"), "length", ["thinking"]),
        (GPT, responses(incomplete="content_filter"), "content_filter", []),
        (GPT, responses(said(type="refusal", refusal="No.")), "content_filter", []),
        (CLAUDE, anthropic(THOUGHT, stop="max_tokens"), "length", ["thinking"]),
        (CLAUDE, anthropic(stop="model_context_window_exceeded"), "length", []),
        (CLAUDE, anthropic(stop="refusal"), "content_filter", []),
        (CLAUDE, anthropic(), "stop", []),
        (GEMINI, google({"text": "Hm.", "thought": True}, finish="MAX_TOKENS"), "length", ["thinking"]),
        (GEMINI, google(finish="SAFETY"), "content_filter", []),
        (GEMINI, BLOCKED, "content_filter", []),
        (GEMINI, google(finish="MALFORMED_FUNCTION_CALL"), "error", []),
        (LOCAL, chat("length", tool_calls=[HALF_A_CALL]), "length", ["tool-call"]),
        (LOCAL, chat("length", reasoning_content="Hm."), "length", ["thinking"]),
        (LOCAL, chat("MAX_TOKENS", reasoning="Hm."), "length", ["thinking"]),
        (LOCAL, chat("length", content="<think>Hm, and"), "length", ["thinking"]),
        (LOCAL, chat(content="<think>Hm.</think>Done."), "stop", ["thinking", "text"]),
        (LOCAL, chat(content="Hm.\n</think>\nDone."), "stop", ["thinking", "text"]),
        (LOCAL, chat("content_filter: PROHIBITED_CONTENT"), "content_filter", []),
        (LOCAL, chat(refusal="No."), "content_filter", []),
        (LOCAL, chat("function_call_filter: MALFORMED_FUNCTION_CALL"), "error", []),
        (LOCAL, chat("eos", content="Done."), "stop", ["text"]),
        (LOCAL, chat() | {"choices": []}, "error", []),
    ],
)
async def test_an_answer_comes_back_with_its_ending_and_usage(providers, name, body, reason, parts):
    response = await providers.ask(name, body)
    assert (response.finish_reason, [part.part_kind for part in response.parts]) == (reason, parts)
    assert (response.usage.input_tokens, response.usage.output_tokens) == (1000, 100)


async def test_a_server_may_leave_out_nearly_everything(providers):
    calls = [{"function": {"name": "trim", "arguments": {"clip": clip}}} for clip in "ab"]
    response = await providers.ask(LOCAL, {"choices": [{"message": {"tool_calls": calls}}], "usage": {}})

    assert [call.args_as_dict() for call in response.tool_calls] == [{"clip": "a"}, {"clip": "b"}]
    assert len({call.tool_call_id for call in response.tool_calls}) == 2
    assert providers.open(LOCAL, usd_per_million_tokens=[1, 1]).cost(response) is None


@pytest.mark.parametrize(
    ("total", "reasoning", "output"),
    [(4100, None, 3100), (4100, 3000, 3100), (1140, 40, 140), (None, 3000, 3100), (1100, 40, 100), (None, 40, 100)],
)
async def test_reasoning_is_counted_as_output_once(providers, total, reasoning, output):
    usage = {"total_tokens": total, "completion_tokens_details": reasoning and {"reasoning_tokens": reasoning}}
    response = await providers.ask(LOCAL, chat(content="Done.", usage=usage))
    assert (response.usage.output_tokens, response.usage.output_reasoning_tokens) == (output, reasoning or 3000)
