"""The built-in guards."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from studiobay.footprint import RENDER
from studiobay.guards import ALLOW, Guard, Proposal, Ruling, Verdict
from studiobay.model import Input
from studiobay.money import Dollars, dollars
from studiobay.times import Seconds, clock
from studiobay.tool import Effect

MODEL_REQUEST = "model_request"
WALKBACK = "walkback"
"""Guards see these calls too, but no plan can make them, so no envelope has to list them."""


class Rules(Input):
    """The `[rules]` table of the settings."""

    tools: tuple[str, ...] | None = None
    """The envelope of every run."""
    channels: tuple[str, ...] | None = None
    visibility: tuple[str, ...] | None = None
    longest_episode: Seconds | None = None
    most_repeats: Annotated[int, Field(ge=1)] = 3
    auto_approve_usd: Dollars | None = None
    """A plan that could cost more waits for a yes before any effect."""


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
        if self.allowed is None or value is None or value in self.allowed:
            return ALLOW
        hint = f"`[rules]` in the settings allows {', '.join(self.allowed) or 'none'}."
        return Verdict(Ruling.DENY, f"The {self.argument} `{value}` is not allowed.", hint)


@dataclass(frozen=True)
class LongestEpisode:
    seconds: Seconds | None

    def check(self, proposal: Proposal) -> Verdict:
        if self.seconds is None or proposal.project is None or RENDER not in proposal.footprint.needs:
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
                return Verdict(Ruling.HALT, reason, "Raise `budget_usd`.")
        return ALLOW


def built_in_guards(rules: Rules) -> list[Guard]:
    return [
        KillSwitch(),
        Envelope(rules.tools),
        AllowedValues("channel", rules.channels),
        AllowedValues("visibility", rules.visibility),
        LongestEpisode(rules.longest_episode),
        Thrash(rules.most_repeats),
        Budgets(),
    ]
