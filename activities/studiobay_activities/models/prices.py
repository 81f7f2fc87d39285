"""What a request may cost, and what it did cost: by the settings' rates, or else by Pydantic AI's price list."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from pydantic_ai import ModelResponse, RequestUsage
from pydantic_ai.models import Model

from studiobay.base.money import Micros, to_micros
from studiobay_activities.models.settings import RoleSettings

_ANTHROPIC_READ = Decimal("0.1")
_DEAREST_WRITE = Decimal("1.25")
"""Of the price of input, for the shortest retention, which is the one that we ask for."""
_MOST_TOKENS = 10**9


class _Rates(NamedTuple):
    """Dollars for a million tokens, which is micros for one."""

    input: Decimal
    output: Decimal
    cache_read: Decimal
    cache_write: Decimal


class Prices:
    def __init__(self, model: Model, settings: RoleSettings) -> None:
        self._settings = settings
        self._blank = ModelResponse(
            [], model_name=model.model_name, provider_name=model.system, provider_url=model.base_url
        )
        self._rates = None
        if given := [Decimal(str(rate)) for rate in settings.usd_per_million_tokens or ()]:
            defaults = [given[0] * ratio for ratio in self._cache_ratios()]
            self._rates = _Rates(*given, *defaults[len(given) - 2 :])

    def at_most(self, input_tokens: int) -> Micros | None:
        """The longest answer, to input that is all plain, all written to the cache or all read from it."""
        usage = RequestUsage(input_tokens=input_tokens, output_tokens=self._settings.max_output_tokens)
        cases = (usage, replace(usage, cache_write_tokens=input_tokens), replace(usage, cache_read_tokens=input_tokens))
        prices = (self._price(replace(self._blank, usage=case)) for case in cases)
        return max((price for price in prices if price is not None), default=None)

    def of(self, response: ModelResponse) -> Micros | None:
        usage = response.usage
        counts = (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
        if usage.unmeasured_requests or not usage.total_tokens or not all(0 <= n < _MOST_TOKENS for n in counts):
            return None
        price = self._price(response)
        # The answer may name a snapshot of the model that the list does not know yet.
        return self._price(replace(self._blank, usage=usage)) if price is None else price

    def _price(self, response: ModelResponse) -> Micros | None:
        usage = response.usage
        if rates := self._rates:
            plain = max(usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens, 0)
            return math.ceil(
                plain * rates.input
                + usage.output_tokens * rates.output
                + usage.cache_read_tokens * rates.cache_read
                + usage.cache_write_tokens * rates.cache_write
            )
        if self._settings.base_url:
            return None  # A name at someone's own endpoint says nothing of its price.
        usd = _listed(response) if usage.cost is None else usage.cost
        return None if usd is None else to_micros(usd)

    def _cache_ratios(self) -> tuple[Decimal, Decimal]:
        """A read's price and a write's, as parts of plain input's. Where they are not known, they err high."""
        usage = RequestUsage(input_tokens=1000)
        cases = (usage, replace(usage, cache_read_tokens=1000), replace(usage, cache_write_tokens=1000))
        plain, read, write = (_listed(replace(self._blank, usage=case)) for case in cases)
        if plain and read is not None and write is not None:
            return read / plain, write / plain
        return _ANTHROPIC_READ if self._blank.provider_name == "anthropic" else Decimal(1), _DEAREST_WRITE


def _listed(response: ModelResponse) -> Decimal | None:
    try:
        return response.cost().total_price
    except (LookupError, ValueError):
        return None
