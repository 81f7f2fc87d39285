"""Tools that misbehave. A worker process loads them with `plugins = ["tests.support.trouble"]`."""

import asyncio
import os
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from studiobay import Done, Effect, Footprint, Input, Plugin, Postponed, Tool

SETTINGS = 'plugins = ["tests.support.trouble"]\n'


class TroubleArgs(Input):
    tally: str
    """A file that gets a line for each try."""
    script: tuple[Literal["works", "raises", "hangs", "blocks", "postpones", "dies", "cancels"], ...] = ("works",)
    """What each try does. The last goes for all that follow."""


def tries(tally):
    return len(Path(tally).read_text().splitlines()) if Path(tally).exists() else 0


class Chore(Tool[TroubleArgs]):
    """Follows its script."""

    name = "chore"
    effect = Effect.EDIT
    Args = TroubleArgs
    timeout_s = 1
    retries = 1

    def footprint(self, args):
        return Footprint()

    async def run(self, args, ctx):
        does = args.script[min(tries(args.tally), len(args.script) - 1)]
        with Path(args.tally).open("a") as tally:
            tally.write(f"{does}\n")
        if does == "raises":
            raise ConnectionError("the line is down")
        if does == "hangs":
            await asyncio.Future()
        if does == "blocks":
            time.sleep(0.9)
        if does == "postpones":
            raise Postponed("Not yet.", datetime.now(UTC))
        if does == "cancels":
            (own := asyncio.Future()).cancel()
            await own
        if does == "dies":
            os.kill(os.getpid(), 9)
        return Done(f"did the {self.name}")


class Lookup(Chore):
    """Has no entry to count its tries in."""

    name = "lookup"
    effect = Effect.READ


class Mail(Chore):
    """Must never go twice."""

    name = "mail"
    effect = Effect.IRREVERSIBLE
    timeout_s = 60
    retries = 0


class NoticeArgs(Input):
    text: str = "hello"
    board: str = "hall"


class Notice(Tool[NoticeArgs]):
    """Write on a board that all projects share."""

    name = "notice"
    effect = Effect.OUTSIDE
    Args = NoticeArgs

    def __init__(self):
        self.boards = {}
        self.ignored_cancels = 0
        self.stalls = {}
        """By the method that is to wait, once: an event that it sets, and one that it waits for."""

    def stall(self, method):
        self.stalls[method] = events = asyncio.Event(), asyncio.Event()
        return events

    async def _passing(self, method):
        if events := self.stalls.pop(method, None):
            events[0].set()
            while not events[1].is_set():
                try:
                    await events[1].wait()
                except asyncio.CancelledError:
                    if not method.endswith("deaf"):
                        raise
                    self.ignored_cancels += 1

    def footprint(self, args):
        return Footprint(outside=(f"board/{args.board}",))

    async def prepare(self, args, ctx):
        inverse = {"board": args.board, "was": self.boards.get(args.board)}
        await self._passing("prepare")
        await self._passing("prepare deaf")
        return inverse

    async def run(self, args, ctx):
        await self._passing("run")
        await self._passing("run deaf")
        self.boards[args.board] = args.text
        return Done(f"wrote {args.text}", {"text": args.text, "key": ctx.key})

    async def undo(self, inverse, ctx):
        await self._passing("undo")
        self.boards[inverse["board"]] = inverse["was"]


plugin = Plugin(tools=[Chore(), Lookup(), Mail()])
