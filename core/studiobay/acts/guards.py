"""One list of guards decides every call, whoever makes it. Adding a guard is appending to that list."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from studiobay.acts.authority import Authority, Permission
from studiobay.acts.footprint import Footprint
from studiobay.acts.foreseen import NotKnownYet
from studiobay.acts.project import Project
from studiobay.acts.tool import Effect
from studiobay.base.model import Json
from studiobay.base.money import Micros
from studiobay.base.problems import Problem


class Ruling(IntEnum):
    """In order of strength."""

    ALLOW = 0
    PAUSE = 1
    """Wait at a durable gate for a yes."""
    DENY = 2
    """Refuse this call. An agent reads the reason and goes on; a plan step fails."""
    HALT = 3
    """End the run, keeping what is done."""


@dataclass(frozen=True)
class Verdict:
    ruling: Ruling
    reason: str = ""
    hint: str = ""

    def problem(self, step: str | None = None) -> Problem:
        return Problem(message=self.reason, hint=self.hint, step=step)


ALLOW = Verdict(Ruling.ALLOW)


@dataclass(frozen=True, kw_only=True)
class Proposal:
    step: str
    tool: str
    effect: Effect
    args: Json
    """With their defaults filled in."""
    footprint: Footprint
    authority: Authority
    project: Project
    """Before the run, a guard that reads what an earlier step will write is asked again later instead."""
    cost: Micros
    committed: Callable[[str], Micros]
    """What is spent or reserved so far, in a budget's scope."""
    spent_at_last_decision: Callable[[], Micros] = lambda: 0
    """What the run had spent when a person last answered one of its gates."""
    halted: str | None = None
    """Who threw the kill switch, and why."""
    repeats: int = 0
    """How often this caller has made this very call with no other progress in between."""
    permissions: frozenset[Permission] = frozenset()
    """Those that an agent needs for it."""


class Guard(Protocol):
    def check(self, proposal: Proposal) -> Verdict:
        """Called before the run and again inside the act's transaction, so it must be quick and have no effect."""


def checked_guard(guard: Guard) -> Guard:
    check = getattr(guard, "check", None)
    if isinstance(guard, type) or not callable(check) or inspect.iscoroutinefunction(check):
        raise ValueError(f"{guard!r} cannot serve as a guard: list an object with a plain method `check(proposal)`.")
    return guard


def judge(guards: Iterable[Guard], proposal: Proposal) -> Verdict:
    """The first of the strongest verdicts."""
    return max((_verdict(guard, proposal) for guard in guards), key=lambda verdict: verdict.ruling, default=ALLOW)


def _verdict(guard: Guard, proposal: Proposal) -> Verdict:
    try:
        verdict = guard.check(proposal)
        return Verdict(Ruling(verdict.ruling), verdict.reason, verdict.hint)
    except NotKnownYet:
        return ALLOW
    except Exception as error:
        reason = f"The guard {type(guard).__name__} failed: {error!r}."
        return Verdict(Ruling.DENY, reason, "A guard that fails denies.")
