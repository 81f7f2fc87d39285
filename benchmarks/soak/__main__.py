"""Brings faults of six kinds at random on many runs in flight, and checks that each keeps its promises and ends.

python -m benchmarks.soak --faults 200 --seed 1 [--sqlite]

The seed fixes the scripts and the draws. Where a fault lands also depends on the machine.
"""

import argparse
import asyncio
import logging
import random
import sqlite3
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import select

from benchmarks.soak.scenarios import Scenarios
from studiobay_engine.store.schema import entries, projects, runs
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_store
from tests.support import trouble
from tests.support.bay import eventually, opened
from tests.support.crashing import ended, workers_of
from tests.support.postgres import Postgres
from tests.support.temporal_server import TemporalServer

SCRIPTS = 6
MOST_IN_FLIGHT = 30
"""A killed step waits out its heartbeat, so it takes many projects to keep a worker busy."""
RESUMES_WITHIN_S = 15
FAULTS = {"kill": 8, "outage": 2, "time_out": 3, "cancel": 3, "damage": 2, "shared_path": 2}
"""By weight. A kill or an outage meets all that is in flight; each of the others is a project of its own."""


class Soak:
    def __init__(self, bay, store, postgres, seed):
        self.bay, self.store, self.postgres = bay, store, postgres
        self.draw, self.scripts = random.Random(seed), range(seed * SCRIPTS, (seed + 1) * SCRIPTS)
        self.scenarios = Scenarios(bay, store)
        self.playing, self.brought, self.twins = {}, Counter(), {}

    async def unbroken_twins(self):
        async with workers_of(self.bay, restarting=True):
            outcomes = await asyncio.gather(*(self.scenarios.episode(f"twin{it}", it) for it in self.scripts))
        self.twins = dict(zip(self.scripts, outcomes, strict=True))

    async def bring_faults(self, count, deadline):
        """A kill or an outage comes just after a commit, among real work."""
        async with workers_of(self.bay) as workers:
            worker = await workers.start()
            while self.brought.total() < count and time.monotonic() < deadline:
                (fault,) = self.draw.choices(list(FAULTS), list(FAULTS.values()))
                project, meets_all = f"{fault}{self.brought.total()}", fault in ("kill", "outage")
                if not meets_all:
                    await eventually(lambda: self.in_flight < MOST_IN_FLIGHT, timeout=600)
                    self.play(project, getattr(self.scenarios, fault)(project, random.Random(self.draw.random())))
                else:
                    if self.in_flight < MOST_IN_FLIGHT:
                        self.play(project, self.like_its_twin(project, self.draw.choice(self.scripts)))
                    due = self.commits().total() + self.draw.randint(1, 8)
                    await eventually(lambda: self.commits().total() >= due, timeout=300)  # noqa: B023
                    await asyncio.sleep(self.draw.uniform(0, 0.05))
                if fault == "kill":
                    worker.kill()
                    await ended(worker)
                    worker = await workers.start()
                elif fault == "outage":
                    with self.store_away() as seconds:
                        await asyncio.sleep(seconds)
                self.brought[fault] += 1
                print(f"fault {self.brought.total()} of {count}, {self.in_flight} in flight", end="\r", file=sys.stderr)
            assert workers.killed == len(workers.started) - 1, workers.log.read_text()[-4000:]

    @contextmanager
    def store_away(self):
        """Gives how long for: at times longer than a lease, and than SQLite's own patience."""
        if self.postgres:
            self.postgres.kill()
            yield self.draw.choice([1, 3, 12])
            self.postgres.start()
        else:
            with closing(sqlite3.connect(self.bay.home / "studiobay.db", timeout=60)) as db:
                db.execute("BEGIN IMMEDIATE")
                yield self.draw.choice([3, 12])
        self.store.close()  # The soak's own connections are gone too.

    async def like_its_twin(self, project, script):
        found, twin = await self.scenarios.episode(project, script), self.twins[script]
        assert found == twin, {part: (found[part], twin[part]) for part in twin if found[part] != twin[part]}

    def play(self, project, scenario):
        self.playing[project] = asyncio.create_task(scenario)

    @property
    def in_flight(self):
        return sum(not task.done() for task in self.playing.values())

    def commits(self):
        with self.store.connection() as db:
            return Counter(dict(db.execute(select(projects.c.name, projects.c.audit_length)).all()))

    async def seconds_to_resume(self):
        """From starting a new `studiobay worker` until every episode that was in flight has moved."""
        stalled, began = self.commits(), time.perf_counter()
        episodes = {name: task for name, task in self.playing.items() if name.startswith(("kill", "outage"))}

        def all_moved():
            now = self.commits()
            return all(task.done() or now[project] > stalled[project] for project, task in episodes.items())

        await self.bay.worker_process()
        await eventually(all_moved, timeout=600)
        return time.perf_counter() - began

    async def violations(self):
        await asyncio.wait(self.playing.values(), timeout=900)
        for project, task in self.playing.items():
            if not task.done():
                yield f"{project} did not end"
            elif error := task.exception():
                yield f"{project}: {''.join(traceback.format_exception(error)[-2:])[:3000]}"
        for project in self.commits():
            if problems := (await self.bay.client.verify_audit(project)).problems:
                yield f"{project}: {problems[0]}"
        unfinished = entries.c.state.in_(("prepared", "undoing", "undo_failed", "unknown"))
        left = {
            "is still held": select(projects.c.name).where(projects.c.holder.is_not(None)),
            "has no ending in the store": select(runs.c.id).where(runs.c.state.is_(None)),
            "has an unfinished act": select(entries.c.project).where(unfinished),
        }
        with self.store.connection() as db:
            for fault, query in left.items():
                for name in db.scalars(query).all():
                    yield f"{name} {fault}"
        async for listed in self.bay.temporal.list_workflows("ExecutionStatus = 'Running'"):
            if (await self.bay.temporal.get_workflow_handle(listed.id).describe()).close_time is None:
                yield f"The workflow {listed.id} is still running"
        for folder in "published", "exports":
            for file in (self.bay.home / folder).rglob(".*"):
                yield f"{file} was left behind"

    async def retried_activities(self):
        """How many were cut off and tried again, which shows that the faults met work."""
        attempts = [
            event.activity_task_started_event_attributes.attempt
            async for history in self.bay.temporal.list_workflows().map_histories()
            for event in history.events
        ]
        return sum(attempt > 1 for attempt in attempts)


async def run(home, address, postgres, given):
    settings = trouble.SETTINGS + (f'database_url = "{postgres.new_database()}"' if postgres else "")
    async with opened(home, address, settings, worker=False) as bay:
        with closing(open_store(load_settings(home))) as store:
            soak = Soak(bay, store, postgres, given.seed)
            await soak.unbroken_twins()
            await soak.bring_faults(given.faults, time.monotonic() + given.minutes * 60)
            resumed = await soak.seconds_to_resume()
            violations = [violation async for violation in soak.violations()]
            retried = await soak.retried_activities()
    kinds = ", ".join(f"{soak.brought[fault]} {fault.replace('_', ' ')}" for fault in FAULTS)
    print(*violations, sep="\n", file=sys.stderr)
    print("| Measure | Result | Target |\n|---|---|---|")
    print(f"| Faults (seed {given.seed}): {kinds} | {soak.brought.total()} | {given.faults} |")
    print(f"| Scenarios played | {len(soak.playing)} | |")
    print(f"| Activities tried again | {retried} | |")
    print(f"| Violations | {len(violations)} | 0 |")
    print(f"| From the last restart until every episode has moved | {resumed:.1f} s | at most {RESUMES_WITHIN_S} s |")
    return bool(violations) or soak.brought.total() < given.faults or resumed > RESUMES_WITHIN_S


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=60, help="bring no more faults then, and check what there is")
    parser.add_argument("--sqlite", action="store_true", help="not PostgreSQL; an outage is then a lock on its file")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is left for a look afterwards")
    given = parser.parse_args()
    logging.getLogger("studiobay_engine").setLevel(logging.ERROR)  # The soak's own readers meet each outage too.
    with ExitStack() as stack:
        folder = given.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(TemporalServer(folder / "server"))
        postgres = None if given.sqlite else stack.enter_context(Postgres())
        missed = asyncio.run(run(folder / "home", server.address, postgres, given))
    sys.exit(missed)


if __name__ == "__main__":
    main()
