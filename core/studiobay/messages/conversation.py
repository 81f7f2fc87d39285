"""What a run's agents were told and what they answered, as a person reads it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from studiobay.acts.requests import Count
from studiobay.base.media import MediaRef
from studiobay.base.model import Model
from studiobay.base.money import dollars, to_micros
from studiobay.base.paging import Page
from studiobay.base.spelling import counted
from studiobay.messages.agents import Role
from studiobay.messages.requests import RunRequest


class ConversationRequest(RunRequest):
    role: Role | None = None
    """The one agent whose requests are wanted. The totals are always the whole run's."""
    after: Count = 0
    """The `next` of the page before: the `number` of the last request that was read."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    """The most requests in a page. It has fewer where they are long."""


PartKind = Literal["instructions", "prompt", "result", "thinking", "text", "call", "other"]


class MessagePart(Model):
    kind: PartKind
    text: str
    """For a `call`, its arguments."""
    tool: str = ""
    """That of a `call` or a `result`."""
    failed: bool = False
    pictures: tuple[MediaRef, ...] = ()
    left_out: int = 0
    """How many characters are missing from the end of `text`, where one request is too large for a page."""


class Usage(Model):
    input_tokens: int = 0
    cached_tokens: int = 0
    """Those of the input that the provider read from its cache."""
    output_tokens: int = 0
    cost_usd: float | None = None
    """Null if the model's price is not known."""
    is_estimate: bool = False
    """The provider reported no usage, so the reservation was charged."""

    @property
    def tokens(self) -> str:
        cached = f" ({self.cached_tokens:,} cached)" if self.cached_tokens else ""
        return f"{self.input_tokens:,} tokens in{cached}, {self.output_tokens:,} out"

    @property
    def cost(self) -> str:
        if self.cost_usd is None:
            return "no known price"
        return dollars(to_micros(self.cost_usd)) + " (estimated)" * self.is_estimate


class AgentRequest(Model):
    """One attempt at one request to a model."""

    number: int
    """Its place among the run's, from 1."""
    id: str
    """Such as `s2_agent_loop.request3`, as in the audit."""
    at: datetime
    role: str
    model: str = ""
    conversation: int | None = None
    """Which of the run's it belongs to, from 1. An attempt that failed belongs to none."""
    continues: bool = False
    """The model was also sent the earlier requests of its conversation, with their answers."""
    told: tuple[MessagePart, ...] = ()
    """Only what is new. The instructions come with a conversation's first request, and again if they change."""
    answered: tuple[MessagePart, ...] = ()
    is_shortened: bool = False
    """Older results or turns were left out of what was sent."""
    problem: str = ""
    """Why there is no answer, or why it was not used."""
    usage: Usage | None = None
    """Null for an attempt that failed."""


class RoleTotal(Usage):
    requests: int
    """Those that were answered."""


class Totals(Model):
    """The roles' costs, `unanswered_usd` and `tools_usd` add up to `spent_usd`."""

    roles: dict[str, RoleTotal]
    failed_attempts: int
    unanswered_usd: float
    """Charged for attempts that failed, or reserved for those that are under way."""
    tools_usd: float
    spent_usd: float
    """As in the run's status."""

    def rows(self) -> list[tuple[str, str, str]]:
        """Who or what, how much of it, and the cost."""
        rows = [
            (role, f"{counted(total.requests, 'request')}, {total.tokens}", total.cost)
            for role, total in self.roles.items()
        ]
        if self.failed_attempts or self.unanswered_usd:
            failed = counted(self.failed_attempts, "failed attempt")
            about = failed + ", and any that is under way or was lost" * bool(self.unanswered_usd)
            rows.append(("unanswered", about, dollars(to_micros(self.unanswered_usd))))
        if self.tools_usd:
            rows.append(("tools", "calls that have a price", dollars(to_micros(self.tools_usd))))
        return [*rows, ("spent", "by the whole run", dollars(to_micros(self.spent_usd)))]


class ConversationPage(Page):
    run: str
    project: str
    requests: list[AgentRequest]
    """In the order of their answers, so a subagent's come between two of its caller's."""
    totals: Totals
    is_pruned: bool = False
    """`gc` has deleted the words. The totals remain."""
    note: str = ""
    """Why there are no requests, if there are none."""
