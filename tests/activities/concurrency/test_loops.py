"""A built-in tool leaves the worker's event loop free, and is cancelled as if it ran on it."""

import asyncio
import gc
import sys
import threading
import types
from contextvars import ContextVar

import pytest

from studiobay import Plugin
from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Done, Effect
from studiobay.base.model import Input
from studiobay_activities.concurrency.collector import pass_over_modules
from studiobay_activities.concurrency.loops import on_own_loop, on_worker_loop
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_media
from studiobay_worker.wiring import tools_of
from tests.support.context import Bench

PATIENCE_S = 60


async def reached(event):
    assert await asyncio.to_thread(event.wait, PATIENCE_S)


async def test_the_workers_loop_turns_while_tools_compute_side_by_side(tmp_path):
    met = threading.Barrier(3, timeout=PATIENCE_S)

    class Blocking(BuiltInTool[Input]):
        name, effect, Args = "blocking", Effect.OUTSIDE, Input

        def footprint(self, args):
            return Footprint()

        async def prepare(self, args, ctx):
            return {"met": met.wait()}

        async def run(self, args, ctx):
            return Done(f"met {met.wait()}")

    running = asyncio.gather(*(Bench(tmp_path).do(Blocking()) for _ in range(2)))
    for _ in ("prepare", "run"):
        await asyncio.to_thread(met.wait)

    assert len({done.summary for done in await running}) == 2


def test_every_tool_that_reads_the_project_has_a_loop_of_its_own(tmp_path):
    settings = load_settings(tmp_path)
    tools = tools_of(settings, open_media(settings), Plugin()).values()

    # The agents' own tools only ask leave: a workflow does their work.
    others = [tool.name for tool in tools if not (isinstance(tool, BuiltInTool) or tool.agents_only)]

    assert others == ["retract"]


async def test_what_tools_share_is_used_on_the_workers_loop_and_in_their_context(tmp_path):
    run = ContextVar("run")

    class Media:
        async def has(self, ref):
            return asyncio.get_running_loop(), run.get()

    class Asking(BuiltInTool[Input]):
        name, effect, Args = "asking", Effect.READ, Input

        def footprint(self, args):
            return Footprint()

        async def run(self, args, ctx):
            self.seen = await ctx.media.has(None)
            return Done("asked")

    bench, tool = Bench(tmp_path), Asking()
    bench.media = Media()
    run.set("one")
    await bench.do(tool)

    assert tool.seen == (asyncio.get_running_loop(), "one")


async def test_a_cancellation_reaches_the_work_and_waits_until_it_has_cleaned_up():
    began, cleaned = threading.Event(), []

    @on_worker_loop
    async def endless():
        try:
            began.set()
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            cleaned.append("shared")

    async def work():
        try:
            await endless()
        finally:
            await asyncio.sleep(0)
            cleaned.append("own")

    task = asyncio.ensure_future(on_own_loop(work()))
    await reached(began)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task

    assert cleaned == ["shared", "own"]


async def test_a_cancellation_is_not_lost_on_work_that_never_waits():
    began, go_on = threading.Event(), threading.Event()

    async def work():
        began.set()
        return go_on.wait(PATIENCE_S)

    task = asyncio.ensure_future(on_own_loop(work()))
    await reached(began)
    task.cancel()
    go_on.set()

    with pytest.raises(asyncio.CancelledError):
        await task


def test_the_collector_passes_over_what_modules_brought_but_not_what_came_later(monkeypatch):
    pass_over_modules()
    of_a_module = []
    monkeypatch.setitem(sys.modules, "a_new_library", types.ModuleType("a_new_library"))
    gc.collect()
    later = []
    gc.collect()

    walked = set(map(id, gc.get_objects()))
    assert (id(of_a_module) in walked, id(later) in walked) == (False, True)
