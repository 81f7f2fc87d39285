"""Kills the worker at random moments, with many runs in flight, and holds each project against an unbroken twin.

python -m benchmarks.soak --kills 200 --seed 1

The seed fixes the scripts and the draws. Where a kill lands also depends on the machine.
"""

import argparse
import asyncio
import hashlib
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from studiobay_engine.store import gates
from studiobay_engine.store.schema import projects
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_store
from tests.support.bay import DRAFT, PUBLISH, eventually, opened, step
from tests.support.crashing import ended, workers_of
from tests.support.reversal import SLOW_FRAMES, card, export, files_under, trim
from tests.support.temporal_server import TemporalServer

SCRIPTS = 6
MOST_IN_FLIGHT = 30
"""A killed step waits out its heartbeat, so it takes many projects to keep a worker busy."""
RESUMES_WITHIN_S = 15


async def play(bay, store, project, script):
    """A run, a decision, and some ways back. The same `script` always makes the same choices."""
    draw, studio, approves = random.Random(script), bay.client, script % 2
    edits = [trim("a", 1), trim("b", 2), step("move_clip", clip="b", before="a"), step("set_speed", clip="a", speed=2)]
    plan = [SLOW_FRAMES, card("a"), card("b"), *draw.sample(edits, 2), DRAFT, export(f"{project}/cut.mp4"), PUBLISH]
    (old := bay.home / "exports" / project / "cut.mp4").parent.mkdir(parents=True)
    old.write_bytes(b"last week")
    run = await bay.start(*plan, project=project, id=project)
    while not is_at_a_gate(store, project):  # Thirty callers that follow their runs would be most of the load.
        await asyncio.sleep(0.5)
    await run.decide((await run.wait()).gates[0], "approve" if approves else "reject", by="editor")
    answers = [await run.result()]
    if approves:
        answers.append(await studio.walkback(project, str(draw.randint(1, 4)), yes=True))
        answers.append(await studio.undo(project))
    else:
        answers.append(await studio.redo(project, run=project))
        answers.append(await studio.undo(project, steps=draw.randint(1, 3)))
    return [answer.state for answer in answers]


def is_at_a_gate(store, run):
    with store.connection() as db:
        return bool(gates.still_open(db, run=run))


async def outcome(bay, project, answers):
    view, published = await bay.client.show(project), sorted((bay.home / "published").glob(f"{project}-*"))
    return {
        "answers": answers,
        "content": (view.revision, view.digest, view.render and view.render.sha256),
        "journal": await bay.states(project),
        "audit": [record.event for record in await bay.client.audit(project)],
        "audit chain": (await bay.client.verify_audit(project)).state,
        "exports": files_under(bay.home / "exports" / project),
        "published": [
            hashlib.sha256(file.read_bytes()).digest() if file.suffix == ".mp4" else file.suffix for file in published
        ],
        "publications": len(view.publications),
    }


def commits(store):
    with store.connection() as db:
        return Counter(dict(db.execute(select(projects.c.name, projects.c.audit_length)).all()))


async def kill_at_random(bay, store, scripts, kills, draw, deadline):
    """Gives each project's script and task, and the kills made. Each comes just after a commit, among real work."""
    playing = {}
    async with workers_of(bay) as workers:
        for kill in range(kills):
            if sum(not task.done() for _, task in playing.values()) < MOST_IN_FLIGHT:
                project, script = f"p{kill}", draw.choice(scripts)
                playing[project] = script, asyncio.create_task(play(bay, store, project, script))
            due = commits(store).total() + draw.randint(1, 8)
            worker = await workers.start()
            await eventually(lambda: commits(store).total() >= due, timeout=300)  # noqa: B023
            await asyncio.sleep(draw.uniform(0, 0.05))
            worker.kill()
            await ended(worker)
            print(f"kill {kill + 1} of {kills}", end="\r", file=sys.stderr)
            if time.monotonic() > deadline:
                break
        assert workers.killed == len(workers.started), workers.log.read_text()[-4000:]
    return playing, workers.killed


async def seconds_to_resume(bay, store, playing):
    """From starting a new `studiobay worker` until every project that was in flight has moved."""
    stalled, began = commits(store), time.perf_counter()

    def all_moved():
        now = commits(store)
        return all(task.done() or now[project] > stalled[project] for project, (_, task) in playing.items())

    await bay.worker_process()
    await eventually(all_moved, timeout=600)
    return time.perf_counter() - began


async def soak(home, address, kills, seed, deadline):
    scripts = range(seed * SCRIPTS, (seed + 1) * SCRIPTS)
    async with opened(home, address, worker=False) as bay:
        with closing(open_store(load_settings(home))) as store:
            async with workers_of(bay, restarting=True):
                answers = await asyncio.gather(*(play(bay, store, f"twin{it}", it) for it in scripts))
                twins = {it: await outcome(bay, f"twin{it}", said) for it, said in zip(scripts, answers, strict=True)}
            playing, killed = await kill_at_random(bay, store, scripts, kills, random.Random(seed), deadline)
            resumed = await seconds_to_resume(bay, store, playing)
            await asyncio.wait([task for _, task in playing.values()], timeout=900)
        violations = [f"{file} was left behind" for file in (home / "published").glob(".*")]
        for project, (script, task) in playing.items():
            if not task.done() or task.exception():
                violations.append(f"{project} did not finish: {task.exception() if task.done() else 'it is stuck'!r}")
                continue
            found, twin = await outcome(bay, project, task.result()), twins[script]
            violations += (f"{project}: {it} is {found[it]}, not {twin[it]}" for it in twin if found[it] != twin[it])
        return killed, len(playing), await retried_activities(bay), resumed, violations


async def retried_activities(bay):
    """How many were cut off by a kill and tried again, which shows that the kills met work."""
    attempts = [
        event.activity_task_started_event_attributes.attempt
        async for history in bay.temporal.list_workflows().map_histories()
        for event in history.events
    ]
    return sum(attempt > 1 for attempt in attempts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=60, help="stop killing then, and check what there is")
    given = parser.parse_args()
    deadline = time.monotonic() + given.minutes * 60
    with tempfile.TemporaryDirectory() as folder, TemporalServer(Path(folder) / "server") as server:
        killed, played, retried, resumed, violations = asyncio.run(
            soak(Path(folder) / "home", server.address, given.kills, given.seed, deadline)
        )
    print(*violations, sep="\n", file=sys.stderr)
    print("| Measure | Result | Target |\n|---|---|---|")
    print(f"| Kills (seed {given.seed}) | {killed} | {given.kills} |")
    print(f"| Projects held against an unbroken twin | {played} | |")
    print(f"| Activities cut off and tried again | {retried} | |")
    print(f"| Violations | {len(violations)} | 0 |")
    print(f"| From the last restart until every run has moved | {resumed:.1f} s | at most {RESUMES_WITHIN_S} s |")
    sys.exit(bool(violations) or killed < given.kills or resumed > RESUMES_WITHIN_S)


if __name__ == "__main__":
    main()
