"""What an activity can learn of other runs, and tell them. The adapter supplies it."""

from collections.abc import Iterable
from typing import Protocol

from studiobay.base.model import Json


class Peers(Protocol):
    async def is_running(self, run: str) -> bool: ...

    async def may_be_ending(self, run: str) -> bool:
        """Whether a run that was waiting has been woken, and has yet to go back to rest, to work, or to its end."""

    async def input_of(self, run: str) -> list[object]: ...

    async def signal(self, runs: Iterable[str], signal: str, *args: object) -> int:
        """How many of them were still there to be told."""

    async def stop_calls(self, session: str) -> None:
        """Returns once the session has none under way."""

    async def cancel(self, runs: Iterable[str]) -> None: ...

    async def start_at_its_gate(self, run: str, request: Json, summary: str) -> None:
        """Start a `Production` unless it has started, and wait until it would hear a decision."""
