"""What a timeline edit costs, journal, guards and audit included, beside a bare activity on the same server.

python -m benchmarks.edits
"""

import asyncio
import secrets
import statistics
import sys
import tempfile
import time
from pathlib import Path

from temporalio.worker import Worker

from benchmarks import bare
from studiobay_worker.logs import start_logging
from tests.support.bay import opened, step
from tests.support.temporal_server import TemporalServer

ROUNDS = 5
TARGET = 1.3

EVERY_GUARD = """
[rules]
tools = ["ingest", "assemble", "trim_clip"]
channels = ["local"]
visibility = ["private"]
longest_episode = "1:00:00"
auto_approve_usd = 5
"""


async def per_edit(bay, count):
    """Milliseconds a step, from starting the run to its result."""
    project = secrets.token_hex(4)
    await bay.edit(step("ingest", src="inbox/a.mp4"), step("assemble"), project=project)
    trims = [step("trim_clip", clip="a", start=number % 2, end=3) for number in range(count)]
    began = time.perf_counter()
    status = await (await bay.start(*trims, project=project, budget_usd=1)).result()
    elapsed = time.perf_counter() - began
    assert (status.state, status.steps_done) == ("completed", count), status
    return elapsed * 1000 / count


async def per_bare_activity(bay, count):
    began = time.perf_counter()
    await bay.temporal.execute_workflow(bare.Bare.run, count, id=secrets.token_hex(4), task_queue=bare.QUEUE)
    return (time.perf_counter() - began) * 1000 / count


async def measure(folder, address):
    async with (
        opened(folder / "home", address, EVERY_GUARD) as bay,
        Worker(bay.temporal, task_queue=bare.QUEUE, workflows=[bare.Bare], activities=[bare.nothing]),
    ):
        start_logging(bay.settings.redactor(), folder / "worker.log")
        bay.footage(seconds=4)
        await per_bare_activity(bay, 10), await per_edit(bay, 10)
        rounds = [(await per_bare_activity(bay, 100), await per_edit(bay, 100)) for _ in range(ROUNDS)]
        short = [statistics.median(times) for times in zip(*rounds, strict=True)]
        return short, [await per_bare_activity(bay, 1000), await per_edit(bay, 1000)]


def main():
    with tempfile.TemporaryDirectory() as folder, TemporalServer(Path(folder) / "server") as server:
        (bare_100, edit_100), (bare_1000, edit_1000) = asyncio.run(measure(Path(folder), server.address))
    rows = [
        ("An edit against a bare activity, 100 steps", edit_100, bare_100),
        ("An edit against a bare activity, 1,000 steps", edit_1000, bare_1000),
        ("An edit at 1,000 steps against one at 100", edit_1000, edit_100),
    ]
    print("| Measure | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for name, ours, peer in rows:
        print(f"| {name} | {ours:.1f} ms | {peer:.1f} ms | {ours / peer:.2f} | at most {TARGET} |")
    sys.exit(any(ours / peer > TARGET for _, ours, peer in rows))


if __name__ == "__main__":
    main()
