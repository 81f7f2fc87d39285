"""What becomes of acts that a crash cut off."""

from contextlib import suppress
from functools import partial

from studiobay.acts.calls import SESSION, Fenced, Lease
from studiobay.acts.journal import EntryState
from studiobay.acts.reversal import MoveRequest
from studiobay.acts.tool import Effect
from studiobay.base.problems import Problem, Refusal
from studiobay_engine.seam.attempts import retried
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.reverse import undo_act
from studiobay_engine.seam.second_commit import abandon
from studiobay_engine.store import journal, leases, runs
from studiobay_engine.store.database import Tx

_UNFINISHED = (EntryState.PREPARED, EntryState.UNDOING)


async def recover(engine: Components, project: str) -> bool:
    """If the project's lease has expired, take back what its holder left half done, and free it. Says whether so."""
    if not await engine.store.read(project, leases.has_expired):
        return False
    lease, unfinished = await engine.store.write(project, _take_over, engine)
    if lease is None:
        return False
    with suppress(Fenced), engine.renewer.renewing(lease):
        for entry in unfinished:
            # An inverse that keeps failing ends as `undo_failed`, and no longer holds the project up.
            with suppress(Refusal):
                await retried(partial(undo_act, engine, MoveRequest(lease=lease, entry=entry)))
        await engine.store.write(project, leases.free, lease)
    return True


def _take_over(tx: Tx, engine: Components) -> tuple[Lease | None, list[int]]:
    holder = tx.head.holder
    if holder is None or not leases.has_expired(tx):
        return None, []
    run = runs.get(tx.db, holder)
    if run.workflow != SESSION and not run.session:
        leases.release(tx, holder)  # A durable run takes up its own acts when it comes back.
        return None, []
    to_undo = []
    for entry in list(journal.latest_first(tx, _UNFINISHED)):
        if entry.run == holder and entry.effect is Effect.IRREVERSIBLE:
            abandon(tx, entry, [Problem(message="Its process died during this act.")], certain=False)
        elif entry.effect is Effect.OUTSIDE and entry.tool not in engine.tools:
            continue  # It stays unfinished, for a program that has the tool to take up or undo.
        elif entry.run == holder or entry.redos or entry.state is EntryState.UNDOING:
            to_undo.append(entry.number)
    return leases.grant(tx, holder), to_undo


def tools_needed(tx: Tx) -> set[str]:
    return {entry.tool for entry in journal.latest_first(tx, _UNFINISHED) if entry.effect is Effect.OUTSIDE}
