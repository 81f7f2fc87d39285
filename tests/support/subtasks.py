"""A tool with subtasks. A worker process loads it with `plugins = ["tests.support.subtasks"]`."""

import asyncio
import os
from pathlib import Path

from studiobay import Done, Effect, Footprint, Input, Plugin, Tool

SETTINGS = 'cores = 2\nplugins = ["tests.support.subtasks"]\n'


class SquaresArgs(Input):
    folder: str
    """The cache. A subtask waits for as long as it holds a file named `hold`."""
    count: int = 4
    failing: bool = False
    """Whether the first to begin does."""


def begun(folder):
    """The number and the process of each subtask that has begun."""
    log = Path(folder, "begun")
    return [tuple(map(int, line.split())) for line in log.read_text().splitlines()] if log.exists() else []


class Squares(Tool[SquaresArgs]):
    """Adds up squares."""

    name = "squares"
    effect = Effect.READ
    Args = SquaresArgs
    heavy = True

    def footprint(self, args):
        return Footprint()

    async def subtasks(self, args, ctx):
        return [{"number": n} for n in range(args.count) if not Path(args.folder, str(n)).exists()]

    async def run_subtask(self, args, subtask, ctx):
        number = subtask["number"]
        with Path(args.folder, "begun").open("a") as log:
            log.write(f"{number} {os.getpid()}\n")
        if args.failing and begun(args.folder)[0][0] == number:
            raise ConnectionError("the line is down")
        ctx.progress(0.5)
        while Path(args.folder, "hold").exists():
            await asyncio.sleep(0.02)
        Path(args.folder, str(number)).write_text(str(number**2))
        return {"number": number, "revision": ctx.project.revision}

    async def run(self, args, ctx):
        files = [Path(args.folder, str(n)) for n in range(args.count)]
        total = sum(int(file.read_text()) if file.exists() else n**2 for n, file in enumerate(files))
        return Done("added them", {"total": total, "subtasks": ctx.subtask_results, "revision": ctx.project.revision})


class SquaresAsAnAct(Squares):
    """Has an entry in the journal."""

    name = "squares_act"
    effect = Effect.EDIT


plugin = Plugin(tools=[Squares(), SquaresAsAnAct()])
