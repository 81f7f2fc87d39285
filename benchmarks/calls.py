"""What a single call costs: on the engine alone beside a DBOS step, and late in a long session beside early.

python -m benchmarks.calls
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from dbos import DBOS

from studiobay_engine import Engine
from studiobay_worker.logs import start_logging
from tests.governance.kit import Jot
from tests.support.bay import opened
from tests.support.temporal_server import TemporalServer

ROUNDS, CALLS = 7, 300
LAST, WINDOW = 10_000, 100
CARD = {"text": "a", "id": "a"}


@DBOS.step()
async def jot(number):
    return {"text": str(number)}


@DBOS.workflow()
async def jots(count):
    for number in range(count):
        await jot(number)


async def milliseconds_each(work, count):
    began = time.perf_counter()
    await work
    return (time.perf_counter() - began) * 1000 / count


async def beside_dbos(folder):
    """Both are async, on SQLite files in one folder, with their own defaults. They take turns."""
    DBOS(config={"name": "peer", "system_database_url": f"sqlite:///{folder}/dbos.db", "log_level": "ERROR"})
    DBOS.launch()
    async with Engine(f"sqlite:///{folder}/acts.db", tools=[Jot()]) as engine:
        session = engine.session("p")

        async def edits(count):
            for number in range(count):
                assert (await session.call("jot", {"text": str(number)})).state == "done"

        await edits(20), await jots(20)
        rounds = [
            (await milliseconds_each(edits(CALLS), CALLS), await milliseconds_each(jots(CALLS), CALLS))
            for _ in range(ROUNDS)
        ]
    return map(statistics.median, zip(*rounds, strict=True))


async def late_and_early(folder, address):
    """The early calls are a new session's on a new project, taking turns with the late ones."""
    async with opened(folder / "home", address) as bay:
        start_logging(bay.settings.redactor(), folder / "worker.log")
        long, short = bay.client.session("long"), bay.client.session("short")

        async def trim(session, number):
            tool, args = ("trim_clip", {"clip": "a", "end": 1 + number % 2}) if number else ("add_title_card", CARD)
            reply = await session.call(tool, args, key=str(number))
            assert reply.entry == number + 1, reply

        for session, count in (long, LAST - WINDOW // 2), (short, 100 - WINDOW // 2):
            for number in range(count):
                await trim(session, number)
        pairs = [
            (await milliseconds_each(trim(long, LAST + n), 1), await milliseconds_each(trim(short, 100 + n), 1))
            for n in range(-WINDOW // 2, WINDOW // 2)
        ]
    return map(statistics.median, zip(*pairs, strict=True))


def main():
    with tempfile.TemporaryDirectory() as name:
        rows = [("An edit through `Engine` on SQLite, against a DBOS step", *asyncio.run(beside_dbos(name)), 1.5)]
        DBOS.destroy()
        with TemporalServer(Path(name) / "server") as server:
            times = asyncio.run(late_and_early(Path(name), server.address))
        rows.append((f"A session's {LAST:,}th call, against a 100th", *times, 1.3))
    print("| Measure | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for name, ours, peer, target in rows:
        print(f"| {name} | {ours:.1f} ms | {peer:.1f} ms | {ours / peer:.2f} | at most {target} |")
    sys.exit(any(ours / peer > target for _, ours, peer, target in rows))


if __name__ == "__main__":
    main()
