"""The start and the end of a run, as the store sees them."""

import asyncio

from temporalio import activity

from studiobay.journal import EntryState
from studiobay.model import Json
from studiobay.operations import PRODUCTION
from studiobay.problems import Problem, Refusal
from studiobay.seam import Closed, Closing, GateOpening, Opened, Opening, Outcome
from studiobay.tool import Effect
from studiobay_activities.operations.branching import fork_at, is_untouched_fork
from studiobay_activities.seam import gating
from studiobay_activities.seam.facts import recorded_facts, run_facts
from studiobay_activities.seam.leasing import wake_superseded
from studiobay_activities.seam.rerun import fork_point
from studiobay_activities.seam.second_commit import give_up
from studiobay_activities.services import Services
from studiobay_activities.store import audit, gates, journal, leases, runs
from studiobay_activities.store.database import Tx, create_project, now, project_exists


def open_run(services: Services, opening: Opening) -> Opened:
    store = services.store
    with store.catalogue() as db:
        if known := runs.find(db, opening.run):
            if (known.workflow, known.input_digest) != (opening.workflow, opening.input_digest):
                raise Refusal(f"The id `{opening.run}` belongs to a run with another input.", "Use a new id.")
        else:
            if opening.rerun:
                original, revision = fork_point(store, db, opening.rerun)
                # A rerun whose plan was refused has left its fork, and the mended one may have it.
                if not is_untouched_fork(store, db, original, revision, opening.project):
                    fork_at(store, db, original, revision, opening.project, opening.run)
            elif opening.workflow == PRODUCTION.name and not project_exists(db, opening.project):
                create_project(db, opening.project, opening.run)
            with store.locked(db, opening.project):
                runs.add(db, runs.Run(opening.run, opening.workflow, opening.project, opening.input_digest, now()))
    return Opened(
        result=known.result if known else None, searchable=services.searchable, notifies=bool(services.webhook)
    )


async def open_gate(services: Services, opening: GateOpening) -> Outcome:
    def commit() -> Outcome:
        with services.store.writing(opening.lease.project) as tx:
            leases.fence(tx, opening.lease)
            return Outcome(kind="paused", gate=gating.gate_for(services, tx, opening).gate)

    outcome = await asyncio.to_thread(commit)
    return outcome.model_copy(update={"facts": await run_facts(services, opening.lease)})


async def close_run(services: Services, closing: Closing) -> Closed:
    """The first result stored is the run's result for good."""
    is_production = activity.info().workflow_type == PRODUCTION.name
    render = (await run_facts(services, closing)).render if is_production else None

    def commit() -> Json:
        with services.store.writing(closing.project) as tx:
            run = runs.get(tx.db, closing.run)
            leases.give_up(tx, run.id)
            if run.result is not None:
                return run.result
            result: Json = closing.result | {"problems": [*closing.result["problems"], *_tie_up(tx, run.id)]}
            result["problems"] = services.store.redactor.data(result["problems"])
            if is_production:
                text = ": ".join([f"ended {result['state']}", *(it["message"] for it in result["problems"][:1])])
                audit.record(tx, "ended", run.id, text, problems=result["problems"])
                result |= recorded_facts(tx, run.id).model_copy(update={"render": render}).model_dump(mode="json")
            runs.update(tx.db, run.id, state=result["state"], result=result)
            return result

    result = await asyncio.to_thread(commit)
    await wake_superseded(services.store, closing.project)
    return Closed(result=result)


def _tie_up(tx: Tx, run: str) -> list[Json]:
    """Close what the run leaves open. An unfinished outside act stays prepared, for an undo to take back."""
    for gate in gates.still_open(tx.db, run=run):
        gates.update(tx, gate, state="expired")
    for entry in journal.of_run(tx, run, (EntryState.PREPARED,)):
        if entry.effect is not Effect.OUTSIDE:
            give_up(tx, entry, [Problem(message="The run ended before this act did.")], certain=False)
    return [
        Problem(
            step=entry.step,
            message=f"It is not known whether {entry.label} happened.",
            hint=f"Look, then say which: `studiobay resolve {tx.project} {entry.number} --live URL`, or `--absent`.",
        ).model_dump()
        for entry in journal.of_run(tx, run, (EntryState.UNKNOWN,))
    ]
