"""What a role takes from `[model]`, and what `doctor` says of the result."""

import pytest
from pydantic_ai.models import known_model_names

from studiobay.base.problems import Refusal
from studiobay_activities.models.settings import ModelSettings
from studiobay_worker.health_checks import language_model
from studiobay_worker.settings import load_settings
from tests.support.providers import CLAUDE

HERE, THERE = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
SHARED = {
    "name": "local",
    "base_url": HERE,
    "api_key": "k",
    "usd_per_million_tokens": [0, 0],
    "attempts": 9,
    "calls": "json_schema",
}


@pytest.fixture
def load(tmp_path):
    def load(*lines):
        (tmp_path / "studiobay.toml").write_text("\n".join(lines))
        return load_settings(tmp_path)

    return load


@pytest.mark.parametrize(
    ("own", "base_url", "has_key_and_price"),
    [
        ({}, HERE, True),
        ({"name": "qwen3:8b"}, HERE, True),
        ({"name": "mistral:7b"}, HERE, True),
        ({"name": "deepseek-r1:8b"}, HERE, True),
        ({"base_url": f"{HERE}/"}, f"{HERE}/", True),
        ({"base_url": THERE}, THERE, False),
        ({"name": CLAUDE}, None, False),
    ],
)
def test_a_key_and_a_price_stay_with_their_server(own, base_url, has_key_and_price):
    worker = ModelSettings(**SHARED, worker=own).of("worker")
    assert (worker.base_url, worker.attempts) == (base_url, 9)
    assert bool(worker.api_key) == bool(worker.usd_per_million_tokens) == has_key_and_price
    assert worker.calls == ("json_schema" if has_key_and_price else "tool")


def test_no_hosted_model_is_asked_for_at_the_shared_endpoint():
    names = [name for name in known_model_names() if ":" in name]
    assert [name for name in names if ModelSettings(**SHARED, worker={"name": name}).of("worker").base_url] == []


def test_a_gateway_keeps_names_that_have_a_prefix():
    assert ModelSettings(name="openai:gpt-5", base_url=HERE, worker={"name": CLAUDE}).of("worker").base_url == HERE


def test_a_hosted_price_is_for_one_model():
    settings = ModelSettings(name=CLAUDE, usd_per_million_tokens=[1, 2], worker={"name": "anthropic:another"})
    assert [settings.of(role).usd_per_million_tokens for role in ("worker", "reviewer")] == [None, (1, 2)]


def test_instructions_add_up_and_thinking_gets_room():
    settings = ModelSettings(
        instructions="Be brisk.",
        thinking=True,
        worker={"instructions": "Keep the laughs."},
        reviewer={"thinking": False},
        producer={"max_output_tokens": 5000},
    )
    assert settings.of("worker").instructions == "Be brisk.\n\nKeep the laughs."
    assert [settings.of(role).max_output_tokens for role in ("worker", "reviewer", "producer")] == [16_384, 4096, 5000]


def test_variables_reach_a_role_and_its_key_is_redacted(load, monkeypatch):
    for name, value in {"NAME": "big", "THINKING": "HIGH", "USD_PER_MILLION_TOKENS": "[1, 2, 0.1]"}.items():
        monkeypatch.setenv(f"STUDIOBAY_MODEL__WORKER__{name}", value)
    monkeypatch.setenv("STUDIOBAY_MODEL__TRACK_EDITOR__NAME", "small")

    settings = load("[model.worker]", 'api_key = "correct-horse-battery"')

    worker = settings.model.of("worker")
    assert (worker.name, worker.thinking, worker.usd_per_million_tokens) == ("big", "high", (1, 2, 0.1))
    assert settings.model.of("track_editor").name == "small"
    assert "horse" not in settings.redactor().text("It refused correct-horse-battery.")


def test_a_misspelt_role_gets_the_nearest(load):
    with pytest.raises(Refusal) as raised:
        load("[model.reveiwer]", 'name = "m"')
    assert "`reviewer`" in raised.value.problems[0].hint


async def test_doctor_checks_each_model(load, providers):
    worker = ("[model.worker]", f'name = "{CLAUDE}"')
    reviewer = ("[model.reviewer]", 'name = "local"', f'base_url = "{providers.url}/v1"')

    found = await language_model(load(*worker, *reviewer))
    assert f"worker: {CLAUDE}; its key is set" in found
    assert f"reviewer: local at {providers.url}/v1; it has no price" in found
    assert found.endswith("producer, track_editor, system_agent: none")

    with pytest.raises(Refusal) as raised:
        await language_model(load("[model]", 'name = "gpt"', *worker, *reviewer, 'api_key = "wrong"'))
    unnamed, refused = raised.value.problems
    assert ("names no provider" in unnamed.message, refused.hint) == (True, "Check `api_key` under `[model.reviewer]`.")
