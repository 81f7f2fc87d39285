"""Each role's model, opened on first use: Pydantic AI takes seconds to import, and most runs never need it."""

from pathlib import Path
from typing import TYPE_CHECKING

from studiobay.acts.authority import Authority
from studiobay.base.problems import Problem, Refusal
from studiobay.messages.agents import LOOP_ROLES, ROLE_NAMES, SUBAGENTS, Role
from studiobay.plans.plan import ComposeStep, LoopStep
from studiobay_activities.models.settings import ModelSettings

if TYPE_CHECKING:
    from studiobay_activities.models.provider import Provider


class ModelAccess:
    def __init__(self, settings: ModelSettings | None, settings_file: Path) -> None:
        self._settings = settings or ModelSettings()
        self._file = settings_file
        self._providers: dict[Role, Provider] = {}

    def provider_for(self, role: Role, authority: Authority) -> "Provider":
        """Refuses if the role has no model, or none that can be held to the budgets. The first call blocks."""
        provider = self._providers.get(role) or self._providers.setdefault(role, self._open(role))
        if authority.budgets and not provider.is_priced:
            raise Refusal(
                f"The price of the model `{provider.name}` is not known, so it cannot be held to a budget.",
                f"Add `usd_per_million_tokens = [INPUT, OUTPUT]` under {provider.table} in {self._file}; "
                "for a free one, `[0, 0]`.",
            )
        return provider

    def check(self, step: LoopStep | ComposeStep, authority: Authority) -> None:
        """Refuses a step that one of its agents could not work in."""
        roles: list[Role] = self._loop_roles if isinstance(step, LoopStep) else ["producer"]
        for role in roles:
            self.provider_for(role, authority)

    def has_model(self, role: Role) -> bool:
        return self._settings.of(role).name is not None

    @property
    def problem(self) -> Problem | None:
        """Only whether the agents that a request needs have a model named. It opens nothing."""
        return next((self._missing(role) for role in ("producer", *LOOP_ROLES) if not self.has_model(role)), None)

    @property
    def _loop_roles(self) -> list[Role]:
        """A subagent with no model is left out of the worker's tools."""
        return [*LOOP_ROLES, *filter(self.has_model, SUBAGENTS)]

    def _missing(self, role: Role) -> Problem:
        for_whom = f" for the {role}" if any(map(self.has_model, ROLE_NAMES)) else ""
        return Problem(
            message=f"This needs a language model, and none is configured{for_whom}.",
            hint=f'Add `name = "anthropic:claude-sonnet-4-6"`, or another model, under `[model]` in {self._file}. '
            "A template or a plan without agents needs none.",
        )

    def _open(self, role: Role) -> "Provider":
        settings = self._settings.of(role)
        if not settings.name:
            raise Refusal.of([self._missing(role)])
        from studiobay_activities.models.provider import Provider

        return Provider(settings.name, settings, self._settings.table_of(role))
