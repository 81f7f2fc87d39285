"""Steps that need no footage, and a plugin whose acts and inverses a test can hold up or break."""

import asyncio
from contextlib import suppress

import pytest

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Done, Effect, Tool
from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay.video.plugin import Plugin
from tests.support.bay import step

SLOW_FRAMES = step("set_format", rate=2)
"""So that a render has few to encode."""


def card(id):
    return step("add_title_card", text=id, id=id, seconds=4)


def trim(clip, end):
    return step("trim_clip", clip=clip, end=end)


def export(to="cut.mp4"):
    return step("export", to=to)


def pin(name="x"):
    return step("pin", name=name)


async def clips(bay, project="p"):
    """Each clip's end, in the order of the timeline."""
    return [(clip.id, clip.end) for clip in (await bay.client.show(project)).clips]


def files_under(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


async def refusal_of(operation):
    with pytest.raises(Refusal) as refused:
        await operation
    return str(refused.value)


class Hold:
    """A place where the first to arrive waits, once a test has closed it."""

    def __init__(self):
        self.reached, self._opened = asyncio.Event(), asyncio.Event()
        self._closed = self._deaf = False

    def close(self, *, deaf=False):
        """With `deaf`, whoever waits takes no notice of being cancelled."""
        self._closed, self._deaf = True, deaf

    def open(self):
        self._opened.set()

    async def passed(self):
        if self._closed and not self.reached.is_set():
            self.held = asyncio.current_task()
            self.reached.set()
            while not self._opened.is_set():
                with suppress(*[asyncio.CancelledError] * self._deaf):
                    await self._opened.wait()


class PinArgs(Input):
    name: str


class Pin(Tool[PinArgs]):
    """Pin a name to a board outside the project."""

    name = "pin"
    effect = Effect.OUTSIDE
    Args = PinArgs

    def __init__(self):
        self.board, self.calls = set(), []
        self.acting, self.undoing = Hold(), Hold()
        self.undo_faults = 0
        self.plugin = Plugin(tools=[self])

    def footprint(self, args):
        return Footprint(writes=(f"pin/{args.name}",))

    async def prepare(self, args, ctx):
        return {"name": args.name}

    async def run(self, args, ctx):
        await self.acting.passed()
        self.board.add(args.name)
        self.calls.append("run")
        return Done(f"pinned {args.name}")

    async def undo(self, inverse, ctx):
        await self.undoing.passed()
        self.calls.append("undo")
        if self.undo_faults:
            self.undo_faults -= 1
            raise ConnectionError("the board is down")
        self.board.discard(inverse["name"])


def put(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file
