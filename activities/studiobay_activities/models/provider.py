"""One request to a role's model, through Pydantic AI."""

from collections.abc import Sequence
from typing import cast

from opentelemetry import trace
from pydantic_ai import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings as RequestSettings

from studiobay.base.model import Json, digest
from studiobay.base.money import Micros
from studiobay_activities.models.failures import Failure, failure_of, wants_max_completion_tokens
from studiobay_activities.models.opening import open_endpoint, open_model
from studiobay_activities.models.prices import Prices
from studiobay_activities.models.settings import RoleSettings

__all__ = ["Failure", "Provider"]


class Provider:
    def __init__(self, name: str, settings: RoleSettings, table: str) -> None:
        self.name = name
        self.settings = settings
        self.table = table
        """Where a hint tells the user to change a setting."""
        self._model = model = open_model(name, settings, table)
        self._prices = Prices(model, settings)
        is_hosted = settings.base_url is None  # A name at someone's own endpoint says nothing of what is behind it.
        sees = is_hosted and model.profile.get("supports_image_input", True)
        self.takes_images = sees if settings.images is None else settings.images
        self.is_priced = self._prices.at_most(1) is not None
        self.context_tokens = settings.context_tokens or (model.context_window if is_hosted else None)
        self.needs_strict_schemas = model.system == "anthropic"

    def reservation(self, input_tokens: int) -> Micros:
        return self._prices.at_most(input_tokens) or 0

    def cost(self, response: ModelResponse) -> Micros | None:
        """None if the provider did not say what it used."""
        return self._prices.of(response)

    async def request(self, messages: Sequence[ModelMessage], parameters: ModelRequestParameters) -> ModelResponse:
        """One charged attempt, since each must be reserved for. Temporal makes the next. Raises only `Failure`."""
        try:
            response = await self._send(messages, parameters)
        except Exception as error:  # The providers' libraries raise anything at all on an answer of the wrong shape.
            raise failure_of(error, self.name, self.settings, self.table) from error
        if (response.provider_details or {}).get("finish_reason") == "error":  # OpenAI's protocol has no such ending.
            response.finish_reason = "error"
        usage = response.usage
        usage.output_reasoning_tokens = usage.output_reasoning_tokens or usage.details.get("reasoning_tokens", 0)
        # On the activity's own span, if traces are on. What was said stays out of it.
        trace.get_current_span().set_attributes({"gen_ai.request.model": self.name, **usage.opentelemetry_attributes()})
        return response

    async def _send(self, messages: Sequence[ModelMessage], parameters: ModelRequestParameters) -> ModelResponse:
        options = self._options(messages)
        try:
            return await model_request(
                self._model, messages, model_settings=options, model_request_parameters=parameters
            )
        except ModelHTTPError as error:
            if not (self.settings.base_url and wants_max_completion_tokens(error)):
                raise
        self._model = open_endpoint(self.name, self.settings, max_completion_tokens=True)
        return await model_request(self._model, messages, model_settings=options, model_request_parameters=parameters)

    def _options(self, messages: Sequence[ModelMessage]) -> RequestSettings:
        settings = self.settings
        options: Json = {
            "max_tokens": settings.max_output_tokens,
            "timeout": settings.timeout_s,
            "request_timeout": settings.timeout_s,
            "max_retries": 0,
            # Endpoints get no cache marks: some refuse a field that they do not know, and most cache unasked.
            "cache": not settings.base_url and self._model.profile.get("supports_cache", False),
        }
        if settings.thinking:
            options["thinking"] = {"off": False, "on": True}.get(settings.thinking, settings.thinking)
        if self._model.system == "openai":
            # Requests with one key go to one cache, and all of a role's requests start alike.
            instructions = next((it.instructions for it in messages if isinstance(it, ModelRequest)), None)
            options["openai_prompt_cache_key"] = f"studiobay-{digest(instructions)[:16]}"
        return cast(RequestSettings, options)
