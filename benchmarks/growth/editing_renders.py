"""A render's peak memory: ours and ffmpeg's together, on one core so that no chance overlap counts. For Linux."""

import asyncio
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.growth.case import Case
from benchmarks.growth.editing_rig import RATE, episode
from studiobay.video.clips import Clip
from studiobay.video.visuals import Overlay, Title
from tests.support import footage

_ABOUT_THE_SAME = 1.25
_SECONDS = 2


def _card(number):
    return Clip(asset="", text=f"Card {number}", start=0, end=_SECONDS, rate=RATE, position=(number,))


def cards(count):
    return [_card(number) for number in range(count)]


def titles(count):
    return [_card(0), *(Title(text=f"Title {number}", at=0, seconds=_SECONDS) for number in range(count))]


def overlays(count):
    return [_card(0), *(Overlay(asset="still", at=0, start=0, end=_SECONDS) for _ in range(count))]


async def _render(cells, folder):
    async with episode(folder, "cores = 1") as it:
        await it.call("ingest", src=f"inbox/{footage.still(it.inbox('still.png'), size='1280x720').name}")
        await it.put((f"n{number}", cell) for number, cell in enumerate(cells))
        await it.call("render", preset="1080p")


def _peak_mb(cells, count, folder):
    asyncio.run(_render(cells(count), folder))
    return sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)) / 1000


async def _in_a_new_process(cells, count, folder):
    """A peak never falls, and a child starts with the peak of whatever it was forked from."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return await asyncio.wrap_future(pool.submit(_peak_mb, cells, count, folder))


CASES = [
    Case(f"A render's memory, {what}", usual, partial(_in_a_new_process, cells), "MB", _ABOUT_THE_SAME)
    for what, cells, usual in (
        ("title cards", cards, 20),
        ("titles at once", titles, 100),
        ("overlays at once", overlays, 8),
    )
]
