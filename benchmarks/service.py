"""StudioBay under load, on PostgreSQL and S3.

python -m benchmarks.service
"""

import asyncio
import os
import re
import secrets
import statistics
import sys
import tempfile
import time
from pathlib import Path

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from benchmarks import bare
from studiobay_worker.embedded.launch import free_ports
from studiobay_worker.logs import start_logging
from tests.support import footage
from tests.support.bay import DRAFT, eventually, opened, step
from tests.support.cluster import cluster_on, download
from tests.support.postgres import Postgres
from tests.support.seaweed import Seaweed
from tests.support.temporal_server import TemporalServer

WAITING_RUNS = 200
DECISIONS = 10
RUNS_AT_ONCE, STEPS, ROUNDS = 20, 100, 3

GATED_TRIM = step("trim_clip", clip="a", end=1) | {"gate": "human_review"}


async def forks(bay, count, of="p"):
    names = [secrets.token_hex(6) for _ in range(count)]
    await each(names, lambda name: bay.client.fork(of, name))
    return names


async def each(items, work, at_once=20):
    slots = asyncio.Semaphore(at_once)

    async def one(item):
        async with slots:
            return await work(item)

    return await asyncio.gather(*map(one, items))


async def at_gates(bay, count):
    return await each(await forks(bay, count), lambda name: bay.run(GATED_TRIM, project=name, expect="waiting"))


async def approve(bay, waiting):
    run = bay.client.run(waiting.run)
    await run.decide(waiting.gates[0], "approve", by="editor")
    return await run.result()


def activity_slots_used(metrics_address):
    metrics = download(f"http://{metrics_address}/metrics").decode()
    used = re.findall(r'^temporal_worker_task_slots_used\{.*"ActivityWorker".*\} (\d+)$', metrics, re.MULTILINE)
    assert used, metrics
    return sum(map(int, used))


async def waiting_runs(cluster, worker, metrics_address):
    bay = cluster.caller
    waiting = await at_gates(bay, WAITING_RUNS)
    used = activity_slots_used(metrics_address)
    worker.kill()
    await asyncio.to_thread(worker.wait)
    await cluster.worker(STUDIOBAY_METRICS_ADDRESS=metrics_address)
    began = time.perf_counter()
    finished = [it.state for it in await each(waiting, lambda it: approve(bay, it))].count("completed")
    told = f"{finished} in {time.perf_counter() - began:.0f} s"
    return [
        (f"Activity slots held by {WAITING_RUNS} runs at gates", used, "0", used == 0),
        ("Of those, finished after the worker is killed", told, "all", finished == WAITING_RUNS),
    ]


async def decisions_beside_renders(cluster, folder, metrics_address):
    bay, slots = cluster.caller, max(2, os.cpu_count())
    waiting = await at_gates(bay, DECISIONS)
    src = cluster.put("inbox/long.mp4", footage.video(folder / "long.mp4", 60, sound=None))
    await bay.edit(step("ingest", src=src), step("assemble"), project="long")
    slow = step("render", preset="1080p", speed="veryslow")
    renders = [await bay.start(slow, project=name) for name in await forks(bay, slots + 1, of="long")]

    async def encoding():
        return activity_slots_used(metrics_address) >= slots and any([await run.working_on() for run in renders])

    await eventually(encoding, timeout=300)
    seconds = []
    for status in waiting:
        began = time.perf_counter()
        assert (await approve(bay, status)).state == "completed"
        seconds.append(time.perf_counter() - began)
    assert activity_slots_used(metrics_address) >= slots
    await each(renders, lambda run: run.cancel())
    await each(renders, lambda run: run.result())
    told = f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
    return [("From a yes to its run's end, with every render slot busy", told, "at most 1 s", max(seconds) <= 1)]


async def throughput(folder, server, postgres):
    """Both workers are in this process, with the same runner and slots, and take turns."""
    async with (
        opened(folder / "home", server.address, f'database_url = "{postgres.new_database()}"') as bay,
        Worker(
            bay.temporal,
            task_queue=bare.QUEUE,
            workflows=[bare.Bare],
            activities=[bare.nothing],
            workflow_runner=UnsandboxedWorkflowRunner(),
        ),
    ):
        start_logging(bay.settings.redactor(), folder / "worker.log")
        await bay.edit(step("ingest", src=bay.footage(seconds=4)), step("assemble"))
        projects = await forks(bay, RUNS_AT_ONCE)
        trims = [step("trim_clip", clip="a", start=number % 2, end=3) for number in range(STEPS)]

        async def edits(project):
            assert (await (await bay.start(*trims, project=project)).result()).steps_done == STEPS

        async def nothings(_):
            await bay.temporal.execute_workflow(bare.Bare.run, STEPS, id=secrets.token_hex(6), task_queue=bare.QUEUE)

        async def per_second(run):
            began = time.perf_counter()
            await each(projects, run, RUNS_AT_ONCE)
            return RUNS_AT_ONCE * STEPS / (time.perf_counter() - began)

        rounds = [(await per_second(edits), await per_second(nothings)) for _ in range(ROUNDS)]
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    name = f"A bare activity's rate against edits', {RUNS_AT_ONCE} runs at once"
    return [(name, f"{peer:.0f} against {ours:.0f} a second: {peer / ours:.2f}", "at most 1.43", peer / ours <= 1.43)]


async def measure(folder, server, postgres, seaweed):
    rows = await throughput(folder, server, postgres)
    async with cluster_on(folder, server, postgres, seaweed) as cluster:
        metrics_address = f"127.0.0.1:{free_ports(None)[0]}"
        worker = await cluster.worker(STUDIOBAY_METRICS_ADDRESS=metrics_address)
        src = cluster.put("inbox/a.mp4", footage.video(folder / "a.mp4"))
        await cluster.caller.edit(step("ingest", src=src), step("assemble"), DRAFT)
        rows += await waiting_runs(cluster, worker, metrics_address)
        return rows + await decisions_beside_renders(cluster, folder, metrics_address)


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        TemporalServer((folder := Path(name)) / "server") as server,
        Postgres(fsync=True) as postgres,
        Seaweed(folder / "s3") as seaweed,
    ):
        rows = asyncio.run(measure(folder, server, postgres, seaweed))
    print("| Measure | Result | Target |\n|---|---|---|")
    for name, result, target, _ in rows:
        print(f"| {name} | {result} | {target} |")
    sys.exit(not all(met for *_, met in rows))


if __name__ == "__main__":
    main()
