"""What is going on in a project. An open editor asks every second, so it is read from the store."""

import asyncio
from collections.abc import Iterator

from fastapi import APIRouter

from studiobay.acts.journal import EntryState
from studiobay.base.model import Json
from studiobay_engine.store import audit, gates, halts, journal
from studiobay_engine.store.database import NoProject, Tx, now
from studiobay_worker.web.editor.dependencies import ProjectName
from studiobay_worker.web.editor.work import PendingCall
from studiobay_worker.web.site import Site, TheSite

router = APIRouter()

_RECENT_RECORDS = 20
_NEW: Json = {
    "revision": 0,
    "asOf": 0,
    "stamp": 0,
    "toUndo": None,
    "toRedo": None,
    "recent": [],
    "gates": [],
    "holder": None,
    "halted": None,
}


@router.get("/status")
async def status(site: TheSite, name: ProjectName) -> Json:
    """`Status` in static/editor/types.js names the fields."""
    stored, *work = await asyncio.gather(asyncio.to_thread(_stored, site, name), *map(_work, site.calls.of(name)))
    return stored | {"work": work}


def _stored(site: Site, name: str) -> Json:
    try:
        with site.store.reading(name) as tx:
            return _of(site, tx)
    except NoProject:
        return _NEW


def _of(site: Site, tx: Tx) -> Json:
    head = tx.head
    return {
        "revision": head.revision,
        "asOf": head.moves,
        "stamp": head.audit_length,
        "toUndo": _latest(tx, EntryState.APPLIED),
        "toRedo": _latest(tx, EntryState.UNDONE),
        "holder": head.holder if head.expires_at and head.expires_at > now() else None,
        "halted": halts.reason(tx.db, tx.project),
        "recent": list(_recent(tx)),
        "gates": [
            {"summary": it.gate.summary, "url": site.links.to_gate(it.run, it.gate.id, it.gate.expires_at)}
            for it in gates.answerable(tx.db, tx.project)
        ],
    }


def _latest(tx: Tx, state: EntryState) -> str | None:
    return next((entry.summary for entry in journal.latest_first(tx, [state]) if entry.effect.is_act), None)


def _recent(tx: Tx) -> Iterator[Json]:
    """What was last done, undone or redone, and by whom."""
    records = audit.page(tx, max(0, tx.head.audit_length - _RECENT_RECORDS), _RECENT_RECORDS)
    asked_by = {record.run: record.details["by"] for record in records if record.event == "asked"}
    for record in records:
        if record.event in ("executed", "undone", "redone") and "entry" in record.details:
            entry = journal.by_number(tx, record.details["entry"])
            text, by = entry.summary, entry.actor
            if record.event != "executed":
                text, by = (
                    f"{'undid' if record.event == 'undone' else 'redid'}: {text}",
                    asked_by.get(record.run, record.run),
                )
            yield {"seq": record.seq, "text": text, "by": by, "run": record.run}


async def _work(call: PendingCall) -> Json:
    beat = next((it for it in await call.session.working_on() if it.tool == call.tool), None)
    progress = {"fraction": beat and beat.fraction, "note": beat.note if beat else ""}
    return {"key": call.key, "tool": call.tool, "by": call.session.request.actor, **progress}
