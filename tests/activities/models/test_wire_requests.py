"""What each provider is sent."""

import json
from dataclasses import replace

import pytest
from pydantic_ai import ToolDefinition
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from tests.support.providers import (
    CLAUDE,
    EVERY_MODEL,
    GEMINI,
    GPT,
    GPT_CHAT,
    LOCAL,
    QUESTION,
    SCHEMA,
    TOOLS,
    Reply,
    anthropic,
    chat,
    continued,
    google,
    responses,
)

HAIKU = "anthropic:claude-haiku-4-5"
FORCED = ModelRequestParameters(
    output_mode="tool",
    output_tools=[ToolDefinition(name="final_result", parameters_json_schema=SCHEMA, kind="output", strict=False)],
    allow_text_output=False,
)
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"}
USE = {"type": "tool_use", "id": "t", "name": "trim", "input": {"clip": "a"}}
CALL = {"name": "trim", "arguments": '{"clip": "a"}'}


def at(body, path):
    for name in path.split("."):
        body = body.get(name) if body else None
    return body


@pytest.mark.parametrize(
    ("name", "thinking", "path", "sent"),
    [
        (CLAUDE, "high", "output_config.effort", "high"),
        (CLAUDE, "on", "thinking.type", "adaptive"),
        (CLAUDE, "off", "tool_choice.type", "any"),
        (HAIKU, "low", "thinking.budget_tokens", 2048),
        (HAIKU, "max", "thinking.budget_tokens", 12_288),
        (GPT, "low", "reasoning.effort", "low"),
        (GPT, "off", "reasoning.effort", "minimal"),
        ("openai:gpt-4o", "low", "reasoning", None),
        (GPT_CHAT, "high", "reasoning_effort", "high"),
        (GEMINI, "low", "generationConfig.thinkingConfig.thinking_level", "LOW"),
        (LOCAL, "medium", "reasoning_effort", "medium"),
        (LOCAL, "off", "reasoning_effort", "none"),
        (LOCAL, None, "reasoning_effort", None),
    ],
)
async def test_thinking_is_set_even_where_the_answer_is_a_tool(providers, name, thinking, path, sent):
    await providers.ask(name, parameters=FORCED, thinking=thinking)
    assert at(providers.bodies[0], path) == sent, providers.bodies


@pytest.mark.parametrize(
    ("name", "path"),
    [
        (HAIKU, "max_tokens"),
        (GPT, "max_output_tokens"),
        (GPT_CHAT, "max_completion_tokens"),
        (GEMINI, "generationConfig.maxOutputTokens"),
        (LOCAL, "max_tokens"),
        ("gpt-oss-20b", "max_tokens"),
        ("gpt-5", "max_completion_tokens"),
    ],
)
async def test_thinking_never_lifts_the_limit_that_was_reserved_for(providers, name, path):
    await providers.ask(name, thinking="high", max_output_tokens=3000)
    assert [at(body, path) for body in providers.bodies] == [3000]


async def test_an_endpoint_that_refuses_max_tokens_is_not_sent_it_again(providers):
    provider = providers.open("my-deployment")
    for _ in range(2):
        await provider.request([QUESTION], TOOLS)
    assert [body.get("max_completion_tokens") for body in providers.bodies] == [None, 4096, 4096]


SIGNED_CALLS = {
    CLAUDE: anthropic(THOUGHT, USE, stop="tool_use"),
    GPT: responses(
        {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "c2lnbmVk"},
        {"type": "function_call", "id": "fc", "call_id": "c", **CALL},
    ),
    GEMINI: google({"functionCall": {"name": "trim", "args": {"clip": "a"}}, "thoughtSignature": "c2lnbmVk"}),
    "gemini-3.8-flash": chat(
        tool_calls=[{"id": "c", "function": CALL, "extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}]
    ),
}


@pytest.mark.parametrize("name", SIGNED_CALLS)
async def test_a_signature_goes_back_after_the_store(providers, name):
    conversation = continued(await providers.ask(name, SIGNED_CALLS[name]))
    await providers.open(name).request(conversation, TOOLS)
    assert '"c2lnbmVk"' in json.dumps(providers.bodies[1])


async def test_thinking_that_shortening_has_voided_is_dropped(providers, recwarn):
    def bound(body):
        if at(body, "thinking.block_binding.prefix_mismatch_behavior") == "drop_block":
            dropped = {"type": "thinking_dropped", "reason": "prefix_binding_mismatch", "path": "messages.1.content.0"}
            return anthropic(USE, stop="tool_use", input_transformations=[dropped])
        message = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
        return Reply(400, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})

    provider = providers.open("anthropic:claude-fable-5-2")
    providers.replies = [SIGNED_CALLS[CLAUDE], bound, bound, bound]
    conversation = continued(await provider.request([QUESTION], TOOLS), "(dropped)")

    conversation += continued(await provider.request(conversation, TOOLS))[1:]
    await provider.request(conversation, TOOLS)

    assert ["block_binding" in json.dumps(body) for body in providers.bodies] == [False, False, True, True]
    assert not [warning for warning in recwarn if "thinking block" in str(warning.message)]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        (CLAUDE, "output_config.format.schema"),
        (GPT, "text.format.schema"),
        (GPT_CHAT, "response_format.json_schema.schema"),
        (GEMINI, "generationConfig.responseJsonSchema"),
        (LOCAL, "response_format.json_schema.schema"),
    ],
)
async def test_an_answer_can_be_held_to_a_schema(providers, name, path):
    provider = providers.open(name, thinking="low")
    schema = {"type": "object", "properties": {"steps": {"type": "array", "items": SCHEMA, "maxItems": 9}}}
    output = OutputObjectDefinition(schema, "final_result", strict=provider.needs_strict_schemas)

    await provider.request([QUESTION], ModelRequestParameters(output_mode="native", output_object=output))

    assert at(providers.bodies[0], f"{path}.properties.steps.items.required") == ["clip"]
    assert provider.needs_strict_schemas == (name == CLAUDE)


async def test_anthropic_is_asked_to_cache_the_tools_the_instructions_and_the_conversation(providers):
    await providers.ask(CLAUDE)
    (body,) = providers.bodies
    assert [at(part, "cache_control.ttl") for part in (body["tools"][-1], body["system"][-1], body)] == ["5m"] * 3


@pytest.mark.parametrize("name", [GPT, GPT_CHAT])
async def test_openai_gets_one_cache_key_for_each_role(providers, name):
    provider = providers.open(name)
    first = await provider.request([QUESTION], TOOLS)
    await provider.request([QUESTION, first, QUESTION], TOOLS)
    await provider.request([replace(QUESTION, instructions="You review.")], TOOLS)

    one, same, other = (body["prompt_cache_key"] for body in providers.bodies)
    assert one == same != other


async def test_an_endpoint_gets_its_own_key_and_never_the_one_for_openai(providers):
    await providers.ask(LOCAL)
    await providers.ask(LOCAL, api_key="its-own")
    assert [headers["Authorization"] for headers in providers.headers] == ["Bearer none", "Bearer its-own"]


def test_only_a_hosted_model_has_a_listed_context_and_sight(providers):
    for name in EVERY_MODEL[:-1]:
        assert (providers.open(name).context_tokens >= 200_000, providers.open(name).takes_images) == (True, True)
    assert (providers.open("gpt-5").context_tokens, providers.open("gpt-5").takes_images) == (None, False)
    assert providers.open(CLAUDE, context_tokens=9000).context_tokens == 9000
