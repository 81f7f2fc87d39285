"""Who makes a call, and within what. Delegation can only narrow it."""

from collections.abc import Iterable

from studiobay.base.model import Model
from studiobay.base.money import Micros

PLAN = "plan"


class Budget(Model):
    scope: str
    """A step's id, covering all that happens inside it, or "" for the run."""
    limit: Micros
    automatic: bool = False
    """It is what the settings let a run spend without a yes."""


class Authority(Model):
    actor: str = PLAN
    """`plan`, or an agent's name."""
    envelope: tuple[str, ...] | None = None
    """The tools it may call. None is all of them."""
    budgets: tuple[Budget, ...] = ()

    @property
    def is_agent(self) -> bool:
        return self.actor != PLAN

    def allows(self, tool: str) -> bool:
        return self.envelope is None or tool in self.envelope

    def narrowed(
        self, *, actor: str | None = None, envelope: Iterable[str] | None = None, budget: Budget | None = None
    ) -> "Authority":
        return Authority(
            actor=actor or self.actor,
            envelope=self.envelope if envelope is None else tuple(filter(self.allows, envelope)),
            budgets=(*self.budgets, budget) if budget else self.budgets,
        )


def inside(step: str, scope: str) -> bool:
    return not scope or step == scope or step.startswith(f"{scope}.")
