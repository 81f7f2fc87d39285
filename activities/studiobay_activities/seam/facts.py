"""The part of a run's status that comes from the store."""

import asyncio

from studiobay.acts.decision import Gate
from studiobay.acts.journal import EntryState
from studiobay.acts.project import Project
from studiobay.acts.publication import Publication
from studiobay.base.media import MediaStore
from studiobay.base.money import to_usd
from studiobay.messages.internal import RunFacts, RunId
from studiobay_activities.operations.showing import render_status
from studiobay_activities.store import cells, journal, publications, runs, spend
from studiobay_activities.store.database import Store, Tx

_MOST_LIVE = 50


async def run_facts(store: Store, media: MediaStore, run: RunId, *, with_live: bool = True) -> RunFacts:
    def look() -> tuple[RunFacts, Project | None]:
        with store.reading(run.project) as tx:
            return recorded_facts(tx, run.run, with_live=with_live), _as_the_run_left_it(tx, run.run)

    facts, project = await asyncio.to_thread(look)
    return facts.model_copy(update={"render": project and await render_status(media, project)})


def recorded_facts(tx: Tx, run: str, *, with_live: bool = True) -> RunFacts:
    return RunFacts(
        render=None,
        publications=tuple(publications.listed(tx, run=run)),
        live=live(tx) if with_live else None,
        spent_usd=to_usd(spend.committed(tx.db, run)),
        spent_is_estimate=spend.has_estimates(tx.db, run),
        audit_head=tx.head.audit_head,
    )


def live(tx: Tx, channel: str | None = None) -> tuple[Publication, ...]:
    return tuple(it for it in publications.live(tx) if channel in (None, it.channel))[-_MOST_LIVE:]


def gate_now(tx: Tx, gate: Gate) -> Gate:
    return gate.model_copy(update={"live": live(tx, gate.publishes_to)}) if gate.publishes_to else gate


def _as_the_run_left_it(tx: Tx, id: str) -> Project | None:
    """None if the run never had a plan, or if all of its work is undone."""
    if tx.head.holder == id:
        return cells.project_at(tx)
    if (run := runs.get(tx.db, id)).compiled_plan is None:
        return None
    if run.seen_revision != tx.head.revision:
        states = {entry.state for entry in journal.of_run(tx, id)}
        if EntryState.UNDONE in states and EntryState.APPLIED not in states:
            return None
    return cells.project_at(tx, run.seen_revision)
