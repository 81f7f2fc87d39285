"""Who makes a call, and within what. Delegation can only narrow it."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from studiobay.base.model import Model
from studiobay.base.money import Micros

PLAN = "plan"

Envelope = Annotated[tuple[Annotated[str, Field(max_length=100)], ...], Field(max_length=200)]


class Budget(Model):
    scope: str
    """A step's id, covering all that happens inside it, or "" for the run."""
    limit: Micros
    automatic: bool = False
    """It is what the settings let a run spend without a yes."""


class Authority(Model):
    actor: str = PLAN
    """`plan`, an agent's name, or a session's actor."""
    envelope: tuple[str, ...] | None = None
    """The tools it may call. None is all of them."""
    budgets: tuple[Budget, ...] = ()
    session: str | None = None
    """The session whose call it is, and whose budget pays."""
    is_model: bool = False
    """That session's caller is a model."""

    @property
    def is_agent(self) -> bool:
        return self.is_model if self.session else self.actor != PLAN

    def allows(self, tool: str) -> bool:
        return self.envelope is None or tool in self.envelope

    def narrowed(
        self, *, actor: str | None = None, envelope: Iterable[str] | None = None, budget: Budget | None = None
    ) -> "Authority":
        return Authority(
            actor=actor or self.actor,
            envelope=self.envelope if envelope is None else tuple(filter(self.allows, envelope)),
            budgets=(*self.budgets, budget) if budget else self.budgets,
            session=self.session,
            is_model=self.is_model,
        )


def inside(step: str, scope: str) -> bool:
    return not scope or step == scope or step.startswith(f"{scope}.")
