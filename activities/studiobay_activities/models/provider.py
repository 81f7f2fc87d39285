"""One request to a Pydantic AI model: what it may cost, what it did cost, and what its failure means."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from opentelemetry import trace
from pydantic_ai import ModelMessage, ModelResponse, RequestUsage
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelConnectionError,
    ModelHTTPError,
    ModelQuotaExceededError,
    ModelRequestRejectedError,
    ModelRequestTimeout,
    UnexpectedModelBehavior,
    UserError,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings as RequestSettings

from studiobay.base.money import Micros, to_micros
from studiobay.base.problems import Refusal
from studiobay.base.spelling import one_line, shortened
from studiobay_activities.models.settings import RoleSettings

_PASSING_STATUSES = (408, 409, 429)
_HINTS = {
    401: "Check the key: the provider's own variable, or `api_key` under `[model]`.",
    403: "Check that the key may use this model.",
    404: "Check `name` and `base_url` under `[model]`.",
}


@dataclass
class Failure(Exception):
    message: str
    hint: str = ""
    passing: bool = True
    served: bool = False
    """Whether the provider may have done the work, and so may charge for it."""
    retry_after_s: float | None = None
    too_long: bool = False
    """The conversation is more than the model can hold."""


class Provider:
    def __init__(self, name: str, settings: RoleSettings, table: str) -> None:
        self.name = name
        self.table = table
        """Of the settings, for hints."""
        self.context_tokens = settings.context_tokens
        self.needs_strict_schemas = False
        self.settings = settings
        self._model = _open(name, settings)
        self.takes_images = (
            not settings.base_url and self._model.profile.get("supports_image_input", True)
            if settings.images is None
            else settings.images
        )
        self.is_priced = self._price(self._worst(1)) is not None

    def reservation(self, input_tokens: int) -> Micros:
        return self._price(self._worst(input_tokens)) or 0

    def cost(self, response: ModelResponse) -> Micros | None:
        """None if the provider did not say what it used."""
        if response.usage.unmeasured_requests or not response.usage.total_tokens:
            return None
        return self._price(response)

    async def request(self, messages: Sequence[ModelMessage], parameters: ModelRequestParameters) -> ModelResponse:
        """One attempt, since each must be reserved for. Temporal makes the next."""
        limits = RequestSettings(
            max_tokens=self.settings.max_output_tokens,
            timeout=self.settings.timeout_s,
            request_timeout=self.settings.timeout_s,
            max_retries=0,
            cache=not self.settings.base_url and self._model.profile.get("supports_cache", False),
        )
        try:
            response = await model_request(
                self._model, messages, model_settings=limits, model_request_parameters=parameters
            )
        except (ModelAPIError, UnexpectedModelBehavior, UserError) as error:
            raise self._failure(error) from error
        # On the activity's own span, if traces are on. What was said stays out of it.
        trace.get_current_span().set_attributes(
            {"gen_ai.request.model": self.name, **response.usage.opentelemetry_attributes()}
        )
        return response

    def _worst(self, input_tokens: int) -> ModelResponse:
        usage = RequestUsage(input_tokens=input_tokens, output_tokens=self.settings.max_output_tokens)
        model = self._model
        return ModelResponse(
            [], usage=usage, model_name=model.model_name, provider_name=model.system, provider_url=model.base_url
        )

    def _price(self, response: ModelResponse) -> Micros | None:
        usage = response.usage
        if rates := self.settings.usd_per_million_tokens:
            reading, writing = (Decimal(str(rate)) for rate in rates)
            return math.ceil(usage.input_tokens * reading + usage.output_tokens * writing)
        if self.settings.base_url:
            return None  # A name at someone's own endpoint says nothing of its price.
        try:
            return to_micros(response.cost().total_price if usage.cost is None else usage.cost)
        except (LookupError, ValueError):
            return None

    def _failure(self, error: Exception) -> Failure:
        model = f"The model `{self.name}`"
        if isinstance(error, ModelHTTPError):
            status = error.status_code
            passing = status >= 500 or (status in _PASSING_STATUSES and not isinstance(error, ModelQuotaExceededError))
            hint = _HINTS.get(status, "Try again later." if passing else "")
            told = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            message = f"{model} answered with HTTP {status}: {self._quoted(told or 'no reason given')}."
            return Failure(message, hint, passing, retry_after_s=error.retry_after)
        if isinstance(error, ModelConnectionError) and error.phase in ("pool", "connect"):
            where = f" at {self.settings.base_url}" if self.settings.base_url else ""
            return Failure(f"{model} cannot be reached{where}.", "Check that its server is up.")
        if isinstance(error, ModelRequestTimeout) or "timed out" in str(error):
            message = f"{model} gave no answer in {self.settings.timeout_s:g} s."
            return Failure(message, "If it is only slow, raise `timeout_s` under `[model]`.", served=True)
        if isinstance(error, UserError | ModelRequestRejectedError):
            return Failure(f"{model} cannot take the request: {self._quoted(error)}.", passing=False)
        return Failure(f"{model} gave no answer that could be read: {self._quoted(error)}.", served=True)

    def _quoted(self, told: object) -> str:
        """Providers like to quote the key that they refuse."""
        key = self.settings.api_key and self.settings.api_key.get_secret_value()
        return shortened(one_line(str(told).replace(key, "[redacted]") if key else str(told)), 400).rstrip(".")


def _open(name: str, settings: RoleSettings) -> Model:
    if settings.base_url:
        from studiobay_activities.models.endpoint import EndpointModel

        key = settings.api_key.get_secret_value() if settings.api_key else None
        return EndpointModel(name, settings.base_url, key, settings.timeout_s)
    if ":" not in name:
        hint = f"Under `[model]`, write it as `PROVIDER:{name}`, or give the `base_url` of its server."
        raise Refusal(f"The model `{name}` names no provider.", hint)
    try:
        return infer_model(name)
    except (UserError, ImportError) as error:
        raise Refusal(f"The model `{name}` cannot be used: {one_line(str(error))}") from None
