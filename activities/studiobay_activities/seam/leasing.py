"""Waiting for a project's lease, reclaiming it from the dead, and letting it go."""

import asyncio
import time

from studiobay.messages.internal import RECHECK, Lease, LeaseAnswer, LeaseRequest, Nothing
from studiobay_activities.peers import is_running, may_be_ending, signal_all
from studiobay_activities.store import gates, leases, runs
from studiobay_activities.store.database import Store

_LONGEST_WAIT_S = 60
_BETWEEN_CHECKS_S = 2


async def acquire_lease(store: Store, request: LeaseRequest) -> LeaseAnswer:
    """The wait is in here, and not on timers, so that an hour behind a render adds little to the run's history."""

    def take(only_queue: bool) -> Lease | None:
        with store.writing(request.project) as tx:
            return leases.take(tx, request.run, request.inherit_from, only_queue=only_queue)

    def line() -> list[str]:
        with store.reading(request.project) as tx:
            return leases.line(tx)

    def evict(run: str) -> None:
        with store.writing(request.project) as tx:
            leases.give_up(tx, run)

    started = time.monotonic()
    while True:
        ending = await _ending_run(store, request)
        if lease := await asyncio.to_thread(take, ending is not None):
            return LeaseAnswer(lease=lease)
        if ending:
            if time.monotonic() - started > (_LONGEST_WAIT_S if ending == request.behind else _BETWEEN_CHECKS_S):
                return LeaseAnswer(behind=ending)
            await asyncio.sleep(0.1)
        checked = time.monotonic() if request.behind else None
        while request.run in (ahead := await asyncio.to_thread(line))[1:]:
            # Those far back look less often, or a long line would spend the workers on looking.
            place = ahead.index(request.run)
            if checked is None or time.monotonic() - checked >= _BETWEEN_CHECKS_S * min(place, 10):
                checked = time.monotonic()
                if not await is_running(ahead[0]):
                    await asyncio.to_thread(evict, ahead[0])
                    break
                is_news = ahead[0] != request.behind and (place <= 2 or request.behind is None)
                if is_news or checked - started > _LONGEST_WAIT_S:
                    return LeaseAnswer(behind=ahead[0])
            await asyncio.sleep(min(0.05 * place**1.5, 2))


async def _ending_run(store: Store, request: LeaseRequest) -> str | None:
    """A run that is ending has the project before any newcomer, who would build on work that is about to go."""

    def candidates() -> set[str]:
        with store.reading(request.project) as tx:
            others = set(runs.let_go(tx.db, tx.project))
            is_newcomer = others and runs.get(tx.db, request.run).first_revision is None
            return others - set(leases.line(tx)) if is_newcomer else set()

    for run in () if request.inherit_from else sorted(await asyncio.to_thread(candidates)):
        if await may_be_ending(run):
            return run
    return None


async def release_lease(store: Store, lease: Lease) -> Nothing:
    def commit() -> None:
        with store.writing(lease.project) as tx:
            if tx.head.epoch == lease.epoch:
                leases.give_up(tx, lease.run)

    await asyncio.to_thread(commit)
    await wake_waiting(store, lease.project)
    return Nothing()


async def wake_waiting(store: Store, project: str, *, everyone: bool = False) -> None:
    """So that nobody is asked about a cut that is gone. A run that misses this finds out at its decision."""

    def look() -> list[str]:
        with store.reading(project) as tx:
            return [
                run
                for run in runs.let_go(tx.db, project)
                if any(
                    gate.state == "superseded"
                    or (gate.state == "open" and (everyone or gate.revision != tx.head.revision))
                    for gate in gates.listed(tx.db, run=run)
                )
            ]

    await signal_all(await asyncio.to_thread(look), RECHECK)
