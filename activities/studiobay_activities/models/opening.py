"""From a role's settings to a Pydantic AI model. Each provider's library loads only if it is used."""

import warnings
from typing import Any

from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from studiobay.base.problems import Refusal
from studiobay.base.spelling import one_line
from studiobay_activities.models.completions import completed
from studiobay_activities.models.settings import RoleSettings
from studiobay_activities.transfer.http import openai_client
from studiobay_activities.transfer.model_client import ModelClient

_TAKE_OUR_CLIENT = ("anthropic", "google", "openai", "openai-chat", "openai-responses")
_LEAST_THINKING_BUDGET = 1024


def open_model(name: str, settings: RoleSettings, table: str) -> Model:
    if not settings.base_url and ":" not in name:
        hint = f"Under {table}, write it as `PROVIDER:{name}`, or give the `base_url` of its server."
        raise Refusal(f"The model `{name}` names no provider.", hint)
    try:
        model = open_endpoint(name, settings) if settings.base_url else infer_model(name, _provider)
    except Exception as error:  # Each library has its own errors for a missing key, a missing extra and a bad URL.
        hint = f"Check `name` and `base_url` under {table}, and that the worker has the provider's key."
        raise Refusal(f"The model `{name}` cannot be used: {one_line(str(error))}", hint) from None
    if model.system == "anthropic":
        _prepare_thinking(model, settings, table)
    return model


def open_endpoint(name: str, settings: RoleSettings, *, max_completion_tokens: bool = False) -> Model:
    """The limit goes as `max_tokens` but to OpenAI's reasoning models, which refuse that.

    Ollama ignores `max_completion_tokens`, which would leave an answer unbounded, and Gemini refuses both at once.
    """
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    reasons = openai_model_profile(name).get("openai_supports_reasoning") and not name.startswith("gpt-oss")
    profile = OpenAIModelProfile(
        supports_json_schema_output=True,
        supports_thinking=True,
        thinking_tags=("<think>", "</think>"),
        openai_supports_strict_tool_definition=False,
        openai_chat_supports_max_completion_tokens=max_completion_tokens or bool(reasons),
    )
    key = settings.api_key.get_secret_value() if settings.api_key else None
    client = openai_client(settings.base_url, key, timeout_s=settings.timeout_s, http_client=ModelClient(completed))
    return OpenAIChatModel(name, provider=OpenAICompatibleProvider("endpoint", openai_client=client), profile=profile)


def _provider(prefix: str) -> Provider[Any]:
    if prefix not in _TAKE_OUR_CLIENT:
        return infer_provider(prefix)
    provider_class: Any = infer_provider_class(prefix)
    provider: Provider[Any] = provider_class(http_client=ModelClient())
    return provider


def _prepare_thinking(model: Model, settings: RoleSettings, table: str) -> None:
    from pydantic_ai.models.anthropic import AnthropicStaleThinkingBlockWarning

    # Shortening a conversation voids the signatures of its thinking. Pydantic AI then has Anthropic drop those blocks.
    warnings.simplefilter("ignore", AnthropicStaleThinkingBlockWarning)
    has_budget = settings.thinks and not model.profile.get("anthropic_supports_adaptive_thinking")
    if has_budget and settings.max_output_tokens <= _LEAST_THINKING_BUDGET:
        raise Refusal(
            f"The model `{settings.name}` thinks for at least {_LEAST_THINKING_BUDGET:,} tokens, "
            f"which leaves nothing of {settings.max_output_tokens:,} for its answer.",
            f'Under {table}, raise `max_output_tokens`, or set `thinking = "off"`.',
        )
