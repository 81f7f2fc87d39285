"""The configured model, opened on first use: Pydantic AI takes seconds to import, and most runs never need it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from studiobay.acts.authority import Authority
from studiobay.base.problems import Problem, Refusal
from studiobay_activities.models.settings import ModelSettings

if TYPE_CHECKING:
    from studiobay_activities.models.provider import Provider


class ModelAccess:
    def __init__(self, settings: ModelSettings | None, settings_file: Path) -> None:
        self._settings = settings or ModelSettings()
        self._file = settings_file

    def provider_for(self, authority: Authority) -> "Provider":
        """Refuses if there is no model, or none that can be held to the budgets. The first call blocks."""
        provider = self._provider
        if authority.budgets and not provider.is_priced:
            raise Refusal(
                f"The price of the model `{self._settings.name}` is not known, so it cannot be held to a budget.",
                f"Add `usd_per_million_tokens = [INPUT, OUTPUT]` under `[model]` in {self._file}; "
                "for a free one, `[0, 0]`.",
            )
        return provider

    @property
    def problem(self) -> Problem | None:
        """Only whether one is named. It opens nothing."""
        return None if self._settings.name else self._missing

    @property
    def _missing(self) -> Problem:
        return Problem(
            message="This needs a language model, and none is configured.",
            hint=f'Add `name = "anthropic:claude-sonnet-4-6"`, or another model, under `[model]` in {self._file}. '
            "A template or a plan without agents needs none.",
        )

    @cached_property
    def _provider(self) -> "Provider":
        if not self._settings.name:
            raise Refusal.of([self._missing])
        from studiobay_activities.models.provider import Provider

        return Provider(self._settings.name, self._settings)
