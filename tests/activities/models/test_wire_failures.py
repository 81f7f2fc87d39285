"""What each provider's errors mean."""

import socket
import threading

import pytest

from studiobay.base.problems import Refusal
from studiobay_activities.models.provider import Failure
from tests.support.providers import CLAUDE, EVERY_MODEL, GEMINI, GPT, GPT_CHAT, LOCAL, Reply, chat, responses


@pytest.fixture
def failure(providers):
    async def failure(name, *replies, **settings):
        with pytest.raises(Failure) as raised:
            await providers.ask(name, *replies, **settings)
        assert "`[model.worker]`" in raised.value.hint
        return raised.value

    return failure


def error(status, message, /, **fields):
    return Reply(status, {"error": {"message": message, **fields}})


GEMINI_TOO_LONG = "The input token count (134123) exceeds the maximum number of tokens allowed (131072)."
TOO_LONG = {
    "openai": (GPT_CHAT, error(400, "Too much.", code="context_length_exceeded")),
    "openai responses": (GPT, error(400, "Your input exceeds the context window of this model.")),
    "openai above a minute's tokens": (GPT, error(429, "Request too large for gpt-5 on tokens per min (TPM).")),
    "anthropic": (CLAUDE, error(400, "prompt is too long: 200251 tokens > 200000", type="invalid_request_error")),
    "anthropic with the answer": (CLAUDE, error(400, "input length and `max_tokens` exceed context limit: 9 + 4 > 9")),
    "anthropic 413": (CLAUDE, error(413, "Request exceeds the maximum size", type="request_too_large")),
    "gemini": (GEMINI, error(400, GEMINI_TOO_LONG, code=400, status="INVALID_ARGUMENT")),
    "gemini as openai": (LOCAL, Reply(400, [{"error": {"code": 400, "message": GEMINI_TOO_LONG}}])),
    "llama.cpp": (LOCAL, error(400, "request (4476 tokens) exceeds the available context size (4096 tokens)")),
    "llama.cpp 500": (LOCAL, error(500, "Context size has been exceeded.")),
    "vllm": (LOCAL, Reply(400, {"object": "error", "message": "This model's maximum context length is 4096 tokens."})),
    "vllm prompt": (LOCAL, error(400, "The prompt (length 5000) is longer than the maximum model length of 4096.")),
    "ollama": (LOCAL, Reply(500, {"error": "the input length exceeds the context length"})),
    "lm studio": (LOCAL, Reply(400, {"error": "The number of tokens to keep is greater than the context length"})),
    "openrouter": (LOCAL, error(400, "Provider returned error", metadata={"raw": "prompt is too long"})),
    "xai": (LOCAL, Reply(400, {"error": "This model's maximum prompt length is 131072 but the request has more."})),
    "plain": (LOCAL, Reply(400, b"The context is too long")),
    "in a 200": (LOCAL, error(200, "This endpoint's maximum context length is 8192 tokens.", code=400)),
}


@pytest.mark.parametrize("server", TOO_LONG)
async def test_a_context_that_is_too_long_is_known_in_any_words(failure, server):
    found = await failure(*TOO_LONG[server])
    assert (found.too_long, found.passing, found.served) == (True, False, False)


@pytest.mark.parametrize(
    ("reply", "passing", "hint"),
    [
        (error(429, "Too many tokens, please wait before trying again."), True, "later"),
        (error(500, "context deadline exceeded"), True, "later"),
        (error(429, "You exceeded your current quota.", code="insufficient_quota"), False, "credit"),
        (error(400, "max_tokens is too large: 50000. It supports at most 16384."), False, "`max_output_tokens`"),
        (error(400, '"llama3" does not support thinking'), False, "`thinking`"),
        (error(400, "gemma does not support tools"), False, "`calls`"),
        (error(401, "Who?"), False, "`api_key`"),
        (error(404, "No such model"), False, "`name`"),
    ],
)
async def test_another_error_names_what_mends_it(failure, reply, passing, hint):
    found = await failure(LOCAL, reply)
    assert (found.too_long, found.passing, found.served) == (False, passing, False)
    assert hint in found.hint


@pytest.mark.parametrize("name", EVERY_MODEL)
async def test_a_busy_provider_is_asked_once_and_its_wait_is_kept(providers, failure, name):
    found = await failure(name, Reply(503, {"error": {"message": "Not now"}}, {"Retry-After": "7"}))
    assert found.message == f"The model `{name}` answered with HTTP 503: Not now."
    assert (found.passing, found.served, found.retry_after_s, len(providers.bodies)) == (True, False, 7, 1)


@pytest.mark.parametrize("name", EVERY_MODEL)
async def test_an_error_inside_a_success_is_quoted_classed_and_free(failure, name):
    for fields, passing in [({"code": 429}, True), ({"code": "401"}, False), ({"type": "invalid_request"}, False)]:
        found = await failure(name, error(200, "Upstream said no", **fields))
        assert found.message == f"The model `{name}` answered with an error: Upstream said no."
        assert (found.passing, found.served) == (passing, False)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (LOCAL, {"error": "It broke"}),
        (LOCAL, chat() | {"choices": [{"message": {"content": "Ha"}, "error": {"code": 502, "message": "It broke"}}]}),
        (GPT, responses() | {"status": "failed", "error": {"code": "server_error", "message": "It broke"}}),
    ],
)
async def test_such_an_error_is_found_wherever_it_is(failure, name, body):
    found = await failure(name, body)
    assert ("It broke" in found.message, found.passing, found.served) == (True, True, False)


@pytest.mark.parametrize("name", EVERY_MODEL)
async def test_nonsense_raises_nothing_but_a_failure(failure, name):
    misshapen = {"choices": [7], "content": 7, "candidates": 7, "output": 7, "usage": 7}
    for body in (b"<html>", b"\xff\xfe\xfd", b"[" * 100_000, misshapen):
        assert (await failure(name, Reply(200, body))).served
    assert not (await failure(name, Reply(502, b"<html>"))).served


@pytest.mark.parametrize("name", EVERY_MODEL)
async def test_a_hung_provider_may_have_done_the_work(failure, name):
    released = threading.Event()
    found = await failure(name, lambda _: released.wait(), timeout_s=0.3)
    released.set()
    assert ("`timeout_s`" in found.hint, found.passing, found.served) == (True, True, True)


async def test_a_server_that_is_down_costs_nothing(failure):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        found = await failure(LOCAL, base_url=f"http://127.0.0.1:{held.getsockname()[1]}/v1")
    assert ("cannot be reached" in found.message, found.passing, found.served) == (True, True, False)


async def test_a_refused_key_is_not_quoted(failure):
    found = await failure(LOCAL, error(401, "Incorrect key: correct-horse"), api_key="correct-horse")
    assert found.message.endswith("Incorrect key: [redacted].")
    assert (await failure(GPT, error(401, "Incorrect key: key-for-openai"))).message.endswith(": [redacted].")


@pytest.mark.parametrize(
    ("name", "settings", "told"),
    [
        ("gpt", {"base_url": None}, "names no provider"),
        ("antropic:claude", {}, "antropic"),
        ("openai:gpt-5", {}, "OPENAI_API_KEY"),
        ("local", {"base_url": "http://127.0.0.1:port"}, "cannot be used"),
        ("anthropic:claude-haiku-4-5", {"thinking": "low", "max_output_tokens": 1000}, "leaves nothing"),
    ],
)
def test_a_model_that_cannot_be_opened_is_refused(providers, monkeypatch, name, settings, told):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(Refusal, match=told) as raised:
        providers.open(name, **settings)
    assert "`[model.worker]`" in raised.value.problems[0].hint
