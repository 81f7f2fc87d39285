"""The part of a run's status that comes from the store."""

from studiobay.acts.calls import RunId
from studiobay.acts.journal import EntryState
from studiobay.base.media import MediaStore
from studiobay.base.money import to_usd
from studiobay.messages.internal import RunFacts
from studiobay.video.render import Render
from studiobay_activities.projects.view import render_status, with_render
from studiobay_engine.store import journal, publications, runs, spend
from studiobay_engine.store.database import Store, Tx


async def run_facts(store: Store, media: MediaStore, run: RunId, *, with_live: bool = True) -> RunFacts:
    def look(tx: Tx) -> tuple[RunFacts, Render | None]:
        return recorded_facts(tx, run.run, with_live=with_live), _as_the_run_left_it(tx, run.run)

    facts, render = await store.read(run.project, look)
    return facts.model_copy(update={"render": await render_status(media, render)})


def recorded_facts(tx: Tx, run: str, *, with_live: bool = True) -> RunFacts:
    return RunFacts(
        render=None,
        publications=tuple(publications.listed(tx, run=run)),
        live=publications.latest_live(tx) if with_live else None,
        spent_usd=to_usd(spend.committed(tx.db, run)),
        spent_is_estimate=spend.has_estimates(tx.db, run),
        audit_head=tx.head.audit_head,
    )


def _as_the_run_left_it(tx: Tx, id: str) -> Render | None:
    """None if the run never had a plan, or if all of its work is undone."""
    if tx.head.holder == id:
        return with_render(tx, None, id)[1]
    if (run := runs.get(tx.db, id)).compiled_plan is None:
        return None
    if run.seen_revision != tx.head.revision:
        states = {entry.state for entry in journal.of_run(tx, id)}
        if EntryState.UNDONE in states and EntryState.APPLIED not in states:
            return None
    return with_render(tx, run.seen_revision, id)[1]
