"""The built-in guards."""

from dataclasses import dataclass
from typing import Annotated, get_args

from pydantic import Field, StringConstraints

from studiobay.acts.authority import Authority, Permission
from studiobay.acts.guards import ALLOW, Guard, Proposal, Ruling, Verdict
from studiobay.acts.tool import Effect
from studiobay.base.model import Input
from studiobay.base.money import Dollars, Micros, dollars, to_micros

MODEL_REQUEST = "model_request"
WALKBACK = "walkback"
"""Guards see these calls too, but no plan can make them, so no envelope has to list them."""

CLEAR_PROJECT = "clear_project"

_ToolName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class Limits(Input):
    """What the built-in guards hold every call to."""

    tools: tuple[_ToolName, ...] | None = None
    """The envelope of every run. By default, all tools."""
    agents_may: tuple[Permission, ...] = get_args(Permission)
    """What any agent may do, in a session or in a loop: `ask_to_publish`, `name_files`, `full_size`."""
    most_repeats: Annotated[int, Field(ge=1)] = 3
    """How often an agent may make the very same call with no other change in between."""
    auto_approve_usd: Dollars | None = None
    """A plan that could cost more waits for a yes before any effect. Any other is held to this as a budget."""

    agent_budget_usd: Dollars = 2
    """What a run's agents may spend, where no budget covers them, before they pause for a yes to as much again."""


class KillSwitch:
    def check(self, proposal: Proposal) -> Verdict:
        return ALLOW if proposal.halted is None else halted(proposal.halted, proposal.authority)


def halted(reason: str, caller: Authority | None = None) -> Verdict:
    """A model may have a shell, so it is not told how to lift it."""
    hint = "Stop, and tell the user." if caller and caller.is_model else "`studiobay halt --lift` lifts it."
    return Verdict(Ruling.HALT, reason, hint)


@dataclass(frozen=True)
class InEnvelope:
    tools: tuple[str, ...] | None

    def check(self, proposal: Proposal) -> Verdict:
        authority = proposal.authority.narrowed(envelope=self.tools)
        if proposal.tool in (MODEL_REQUEST, WALKBACK) or authority.allows(proposal.tool):
            return ALLOW
        allowed = ", ".join(authority.envelope or ()) or "nothing"
        return Verdict(Ruling.DENY, f"`{proposal.tool}` is outside the envelope.", f"It allows {allowed}.")


_WITHOUT: dict[Permission, tuple[str, str]] = {
    "ask_to_publish": ("ask for what cannot be undone", "Finish the edit, and say that it is ready."),
    "name_files": ("name a file", "Leave the file out, and work with what the project has."),
    "full_size": ("work at full size", "Ask for the `draft` preset."),
}


@dataclass(frozen=True)
class AgentPolicy:
    """The same for an agent in a loop and for one behind a session. No permission stands in for a yes."""

    may: tuple[Permission, ...]

    def check(self, proposal: Proposal) -> Verdict:
        if not proposal.authority.is_agent:
            return ALLOW
        needed = set(proposal.permissions)
        if proposal.effect is Effect.IRREVERSIBLE:
            needed.add("ask_to_publish")  # Whatever a plugin's tool declares.
        for permission in sorted({*proposal.authority.lacks(needed), *needed.difference(self.may)}):
            what, instead = _WITHOUT[permission]
            return Verdict(Ruling.DENY, f"This agent may not {what}: it lacks the permission `{permission}`.", instead)
        return ALLOW


@dataclass(frozen=True)
class Thrash:
    """Only an agent can go round in circles: a plan is finite, and someone wrote each of its steps."""

    most: int

    def check(self, proposal: Proposal) -> Verdict:
        if not proposal.authority.is_agent or proposal.repeats < self.most:
            return ALLOW
        reason = f"This very `{proposal.tool}` call has been made {proposal.repeats} times already."
        return Verdict(Ruling.DENY, reason, "Try something else, or finish.")


class Budgets:
    def check(self, proposal: Proposal) -> Verdict:
        for budget in proposal.authority.budgets if proposal.cost else ():
            left = max(0, budget.limit - proposal.committed(budget.scope))
            if proposal.cost > left:
                reason = (
                    f"`{proposal.tool}` could cost {dollars(proposal.cost)}, and {budget.scope or 'the run'} has "
                    f"{dollars(left)} left of its budget of {dollars(budget.limit)}."
                )
                hint = "Have the plan approved: set `approve_plan`." if budget.automatic else "Raise `budget_usd`."
                return Verdict(Ruling.HALT, reason, hint)
        return ALLOW


@dataclass(frozen=True)
class DefaultAgentBudget:
    limit: Micros

    def check(self, proposal: Proposal) -> Verdict:
        if not (proposal.cost and proposal.authority.is_agent) or proposal.authority.budgets:
            return ALLOW
        return _a_yes_for_each(self.limit, proposal, "agents with no budget")


@dataclass(frozen=True)
class SessionSpending:
    """A session has no plan whose price could be approved beforehand."""

    limit: Micros

    def check(self, proposal: Proposal) -> Verdict:
        return _a_yes_for_each(self.limit, proposal, "calls") if proposal.cost and proposal.authority.session else ALLOW


def _a_yes_for_each(limit: Micros, proposal: Proposal, who: str) -> Verdict:
    spent = proposal.committed("")
    if spent - proposal.spent_at_last_decision() + proposal.cost <= limit:
        return ALLOW
    return Verdict(
        Ruling.PAUSE,
        f"the run has spent {dollars(spent)}, the next call could cost {dollars(proposal.cost)}, and {who} "
        f"need a yes for each {dollars(limit)}",
    )


def built_in_guards(limits: Limits) -> list[Guard]:
    unapproved = [] if limits.auto_approve_usd is None else [SessionSpending(to_micros(limits.auto_approve_usd))]
    agents = DefaultAgentBudget(to_micros(limits.agent_budget_usd))
    allowed = AgentPolicy(limits.agents_may), InEnvelope(limits.tools)
    return [KillSwitch(), *allowed, Thrash(limits.most_repeats), Budgets(), agents, *unapproved]
