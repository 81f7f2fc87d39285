"""What a request costs, in millionths of a dollar."""

import pytest
from pydantic_ai import ModelResponse, RequestUsage

from tests.support.providers import CLAUDE, GPT_CHAT, LOCAL, anthropic, chat

CACHED_CLAUDE = anthropic(usage={"cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 2000})
CACHED_CHAT = chat(usage={"prompt_tokens_details": {"cached_tokens": 800}})


@pytest.mark.parametrize(
    ("name", "body", "rates", "cost"),
    [
        (CLAUDE, CACHED_CLAUDE, None, 3000 + 1500 + 3000 + 7500),
        (CLAUDE, anthropic(model="a-new-snapshot"), None, 3000 + 1500),
        (CLAUDE, CACHED_CLAUDE, [2, 10], 2000 + 1000 + 2000 + 5000),
        ("anthropic:claude-unlisted", CACHED_CLAUDE, [2, 10], 2000 + 1000 + 2000 + 5000),
        (CLAUDE, CACHED_CLAUDE, [2, 10, 1, 4], 2000 + 1000 + 10_000 + 8000),
        (GPT_CHAT, CACHED_CHAT, [2, 10], 400 + 1000 + 160),
        ("openai-chat:gpt-4o", CACHED_CHAT, [2, 10], 400 + 1000 + 800),
        ("gpt-5", CACHED_CHAT, [2, 10], 2000 + 1000),
        (LOCAL, CACHED_CHAT, [2, 10, 0.5], 400 + 1000 + 400),
        (LOCAL, chat(usage={"prompt_tokens_details": {"cache_write_tokens": 800}}), [2, 10], 400 + 1000 + 2000),
        (LOCAL, chat(usage={"total_tokens": 4100}), [2, 10], 2000 + 31_000),
        (LOCAL, chat(), [0, 0], 0),
        (LOCAL, chat(), None, None),
        (LOCAL, chat(usage={"prompt_tokens": 10**20}), [2, 10], None),
    ],
)
async def test_the_cost_of_an_answer(providers, name, body, rates, cost):
    response = await providers.ask(name, body)
    assert providers.open(name, usd_per_million_tokens=rates).cost(response) == cost


@pytest.mark.parametrize("rates", [None, [2, 10], [2, 10, 0.2, 4]])
async def test_the_reservation_covers_writing_all_the_input_to_the_cache(providers, rates):
    provider = providers.open(CLAUDE, usd_per_million_tokens=rates, max_output_tokens=100)
    response = await providers.ask(CLAUDE, anthropic(usage={"input_tokens": 0, "cache_creation_input_tokens": 9000}))
    assert provider.reservation(9000) == provider.cost(response)


def test_only_a_hosted_model_has_a_listed_price(providers):
    names = (GPT_CHAT, "gpt-5", "anthropic:claude-unlisted")
    assert [providers.open(name).is_priced for name in names] == [True, False, False]


def test_an_endpoint_at_a_listed_host_has_its_listed_discount(providers):
    def read_from_cache(base_url):
        provider = providers.open("gpt-4o", base_url=base_url, usd_per_million_tokens=[2, 10])
        return provider.cost(ModelResponse([], usage=RequestUsage(input_tokens=1000, cache_read_tokens=1000)))

    assert (read_from_cache("https://api.openai.com/v1"), read_from_cache(providers.url)) == (1000, 2000)
