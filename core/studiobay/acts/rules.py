"""The built-in guards."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from studiobay.acts.footprint import RENDER
from studiobay.acts.guards import ALLOW, Guard, Proposal, Ruling, Verdict
from studiobay.acts.tool import Effect
from studiobay.base.model import Input
from studiobay.base.money import Dollars, Micros, dollars, to_micros
from studiobay.base.times import Seconds, clock
from studiobay.video.release import Visibility

MODEL_REQUEST = "model_request"
WALKBACK = "walkback"
"""Guards see these calls too, but no plan can make them, so no envelope has to list them."""

CLEAR_PROJECT = "clear_project"

_ToolName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
_Visibility = Annotated[Visibility, BeforeValidator(lambda given: str(given).strip().lower())]


class Rules(Input):
    """The `[rules]` table of the settings."""

    tools: tuple[_ToolName, ...] | None = None
    """The envelope of every run. By default, all tools."""
    channels: tuple[str, ...] | None = None
    """The channels that a call may name. By default, all."""
    visibility: tuple[_Visibility, ...] | None = None
    """The visibilities that a call may ask for. By default, all."""
    longest_episode: Seconds | None = None
    """The longest render that may be exported or published."""
    most_repeats: Annotated[int, Field(ge=1)] = 3
    """How often an agent may make the very same call with no other change in between."""
    auto_approve_usd: Dollars | None = None
    """A plan that could cost more waits for a yes before any effect. Any other is held to this as a budget."""

    agent_budget_usd: Dollars = 2
    """What a run's agents may spend, where no budget covers them, before they pause for a yes to as much again."""

    def allows_channel(self, name: str) -> bool:
        return _among(name, self.channels)


class KillSwitch:
    def check(self, proposal: Proposal) -> Verdict:
        return ALLOW if proposal.halted is None else halted(proposal.halted)


def halted(reason: str) -> Verdict:
    return Verdict(Ruling.HALT, reason, "`studiobay halt --lift` lifts it.")


@dataclass(frozen=True)
class Envelope:
    tools: tuple[str, ...] | None

    def check(self, proposal: Proposal) -> Verdict:
        authority = proposal.authority.narrowed(envelope=self.tools)
        if proposal.tool in (MODEL_REQUEST, WALKBACK):
            return ALLOW
        if authority.is_agent and proposal.effect is Effect.IRREVERSIBLE:
            return Verdict(Ruling.DENY, f"No agent may call `{proposal.tool}`, which cannot be undone.")
        if authority.allows(proposal.tool):
            return ALLOW
        allowed = ", ".join(authority.envelope or ()) or "nothing"
        return Verdict(Ruling.DENY, f"`{proposal.tool}` is outside the envelope.", f"It allows {allowed}.")


@dataclass(frozen=True)
class AllowedValues:
    argument: str
    allowed: tuple[str, ...] | None

    def check(self, proposal: Proposal) -> Verdict:
        value = proposal.args.get(self.argument)
        if value is None or _among(str(value), self.allowed):
            return ALLOW
        hint = f"`[rules]` in the settings allows {', '.join(self.allowed or ()) or 'none'}."
        return Verdict(Ruling.DENY, f"The {self.argument} `{value}` is not allowed.", hint)


@dataclass(frozen=True)
class LongestEpisode:
    seconds: Seconds | None

    def check(self, proposal: Proposal) -> Verdict:
        if self.seconds is None or RENDER not in proposal.footprint.needs:
            return ALLOW
        if (length := proposal.project.seconds) <= self.seconds:
            return ALLOW
        hint = f"`[rules]` in the settings allows {clock(self.seconds)}: shorten it."
        return Verdict(Ruling.DENY, f"The episode is {clock(length)} long.", hint)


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
        spent = proposal.committed("")
        if spent - proposal.spent_at_last_decision() + proposal.cost <= self.limit:
            return ALLOW
        return Verdict(
            Ruling.PAUSE,
            f"the run has spent {dollars(spent)}, the next call could cost {dollars(proposal.cost)}, and agents "
            f"with no budget need a yes for each {dollars(self.limit)}",
        )


def _among(name: str, allowed: tuple[str, ...] | None) -> bool:
    return allowed is None or name.strip().lower() in (other.strip().lower() for other in allowed)


def built_in_guards(rules: Rules) -> list[Guard]:
    return [
        KillSwitch(),
        Envelope(rules.tools),
        AllowedValues("channel", rules.channels),
        AllowedValues("visibility", rules.visibility),
        LongestEpisode(rules.longest_episode),
        Thrash(rules.most_repeats),
        Budgets(),
        DefaultAgentBudget(to_micros(rules.agent_budget_usd)),
    ]
