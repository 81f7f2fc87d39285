"""Waiting for a project's lease, reclaiming it from the dead, and letting it go."""

import asyncio
import math
import time

from studiobay.acts.calls import SESSION, Lease
from studiobay.messages.internal import RECHECK, LeaseAnswer, LeaseRequest
from studiobay_activities.runs.peers import Peers
from studiobay_engine.engine import Engine
from studiobay_engine.store import gates, leases, runs
from studiobay_engine.store.database import Store, Tx

_LONGEST_WAIT_S = 60
_BETWEEN_CHECKS_S = 2


async def acquire_lease(engine: Engine, peers: Peers, request: LeaseRequest) -> LeaseAnswer:
    """The wait is in here, and not on timers, so that an hour behind another run adds little to this one's history."""
    store, project = engine.store, request.project
    started = time.monotonic()
    while True:
        ending = await _ending_run(store, peers, request)
        if lease := await store.write(project, leases.take, request.run, request.inherit_from, only_queue=bool(ending)):
            return LeaseAnswer(lease=lease)
        if ending:
            if time.monotonic() - started > (_LONGEST_WAIT_S if ending == request.behind else _BETWEEN_CHECKS_S):
                return LeaseAnswer(behind=ending)
            await asyncio.sleep(0.1)
        checked = time.monotonic() if request.behind else None
        while request.run in (ahead := await store.read(project, leases.line))[1:]:
            # Those far back look less often, or a long line would spend the workers on looking.
            place = ahead.index(request.run)
            if checked is None or time.monotonic() - checked >= _BETWEEN_CHECKS_S * min(place, 10):
                checked = time.monotonic()
                if await cleared_if_dead(engine, peers, project, ahead[0]):
                    break
                is_news = ahead[0] != request.behind and (place <= 2 or request.behind is None)
                if is_news or checked - started > _LONGEST_WAIT_S:
                    return LeaseAnswer(behind=ahead[0])
            await asyncio.sleep(min(0.05 * place**1.5, 2))


async def await_turn(engine: Engine, peers: Peers, session: LeaseRequest) -> LeaseAnswer:
    """Until a call could have the project, or there is news of who has it. Calls take no place in the line."""
    started, checked = time.monotonic(), -math.inf
    while True:
        holder, waited = await engine.store.read(session.project, _holder), time.monotonic() - started
        if holder is None and not await is_a_run_ending(engine.store, peers, session.project):
            return LeaseAnswer()
        if waited > (_LONGEST_WAIT_S if holder == session.behind else _BETWEEN_CHECKS_S):
            return LeaseAnswer(behind=holder)
        if holder and waited - checked >= _BETWEEN_CHECKS_S:
            checked = waited
            await cleared_if_dead(engine, peers, session.project, holder)
        await asyncio.sleep(0.05)


def _holder(tx: Tx) -> str | None:
    return tx.head.holder


async def is_a_run_ending(store: Store, peers: Peers, project: str) -> bool:
    return any([await peers.may_be_ending(run) for run in await store.query(runs.released, project)])


async def cleared_if_dead(engine: Engine, peers: Peers, project: str, id: str | None = None) -> bool:
    """A call's lease expires. So does a run's, between two steps, but it may only be waiting for a worker."""
    holder = await engine.store.read(project, _holder)
    if (id := id or holder) is None:
        return True
    run = await engine.store.query(runs.get, id)
    if run.workflow != SESSION and await peers.is_running(id):
        return False
    if holder == id and (run.workflow == SESSION or run.session):
        return await engine.recover(project)
    if run.workflow != SESSION:
        await engine.store.write(project, leases.release, id)
    return True


async def _ending_run(store: Store, peers: Peers, request: LeaseRequest) -> str | None:
    """A run that is ending has the project before any newcomer, who would build on work that is about to go."""

    def candidates(tx: Tx) -> set[str]:
        others = set(runs.released(tx.db, tx.project))
        is_newcomer = others and runs.get(tx.db, request.run).first_revision is None
        return others - set(leases.line(tx)) if is_newcomer else set()

    for run in () if request.inherit_from else sorted(await store.read(request.project, candidates)):
        if await peers.may_be_ending(run):
            return run
    return None


async def release_lease(store: Store, peers: Peers, lease: Lease) -> None:
    def commit(tx: Tx) -> None:
        if tx.head.epoch == lease.epoch:
            leases.release(tx, lease.run)

    await store.write(lease.project, commit)
    await wake_waiting(store, peers, lease.project)


async def wake_waiting(store: Store, peers: Peers, project: str, *, everyone: bool = False) -> None:
    """So that nobody is asked about a cut that is gone. A run that misses this finds out at its decision."""

    def look(tx: Tx) -> list[str]:
        return [
            run
            for run in runs.released(tx.db, project)
            if any(
                gate.state == "superseded" or (gate.state == "open" and (everyone or gate.revision != tx.head.revision))
                for gate in gates.listed(tx.db, run=run)
            )
        ]

    await peers.signal(await store.read(project, look), RECHECK)
