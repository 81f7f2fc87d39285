"""The part of a run's status that comes from the store."""

import asyncio

from studiobay.money import to_usd
from studiobay.project import Project
from studiobay.seam import RunFacts, RunId
from studiobay_activities.operations.showing import render_status
from studiobay_activities.services import Services
from studiobay_activities.store import cells, publications, spend
from studiobay_activities.store.database import Tx


async def run_facts(services: Services, run: RunId) -> RunFacts:
    def look() -> tuple[RunFacts, Project]:
        with services.store.reading(run.project) as tx:
            return recorded_facts(tx, run.run), cells.project_at(tx)

    facts, project = await asyncio.to_thread(look)
    return facts.model_copy(update={"render": await render_status(services.media, project)})


def recorded_facts(tx: Tx, run: str) -> RunFacts:
    return RunFacts(
        render=None,
        publications=tuple(publications.listed(tx, run=run)),
        spent_usd=to_usd(spend.committed(tx.db, run)),
        spent_is_estimate=spend.has_estimates(tx.db, run),
        audit_head=tx.head.audit_head,
    )
