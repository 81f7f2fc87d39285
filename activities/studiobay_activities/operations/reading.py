"""Questions that the store can answer alone. The command line asks them directly when the store is at hand."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from studiobay.acts.decision import Gate
from studiobay.acts.diff import cell_change, diff
from studiobay.acts.journal import Entry
from studiobay.acts.tool import Effect
from studiobay.base.media import MediaStore
from studiobay.base.problems import Refusal
from studiobay.messages import operations, replies, requests
from studiobay.messages.internal import RunId
from studiobay.messages.port import Port
from studiobay.messages.status import Status
from studiobay.plans.compiled import CompiledPlan
from studiobay_activities.operations.showing import show_project
from studiobay_activities.seam.facts import gate_now, run_facts
from studiobay_activities.store import audit, cells, gates, journal, points, runs
from studiobay_activities.store.database import Store, Tx, project_exists, project_names

_MOST_LINES = 8
_PAGE_BYTES = 1_000_000
"""Half of what Temporal lets one payload hold."""


def answers(store: Store, media: MediaStore) -> dict[Port[Any, Any], Callable[[Any], Any]]:
    return {
        operations.SHOW_PROJECT: partial(show_project, store, media),
        operations.READ_LOG: partial(read_log, store),
        operations.DIFF: partial(compare, store),
        operations.READ_AUDIT: partial(read_audit, store),
        operations.VERIFY_AUDIT: partial(verify_audit, store),
        operations.READ_RUN: partial(read_run, store, media),
        operations.LIST_PROJECTS: partial(list_projects, store),
    }


def read_log(store: Store, request: requests.ProjectPage) -> replies.LogPage:
    with store.reading(request.project) as tx:
        entries = journal.page(tx, request.after, request.limit)
        changes = changes_of(tx, entries)
        lines = _fitting([_line(entry, changes[entry.number]) for entry in entries])
        last = lines[-1].entry if lines else tx.head.entries
        return replies.LogPage(entries=lines, next=last if last < tx.head.entries else None)


def compare(store: Store, request: requests.DiffRequest) -> replies.DiffPage:
    with store.reading(request.project) as old_tx, store.reading(request.other or request.project) as new_tx:
        old = cells.project_at(old_tx, points.resolve(old_tx, request.at).revision)
        new = cells.project_at(new_tx, points.resolve(new_tx, request.other_at).revision)
        same = old.name == new.name
        parted = min(old.revision, new.revision) if same else max(tx.head.first_revision for tx in (old_tx, new_tx))

        def cause(key: str) -> str:
            sides = (cells.version_at(new_tx, key, new.revision), cells.version_at(old_tx, key, old.revision))
            versions = [version for version in sides if version]
            since_parting = [version for version in versions if version.revision > parted]
            return " and ".join(dict.fromkeys(journal.cause_of(old_tx, found) for found in since_parting or versions))

        changes = diff(old, new)
        end = request.after + request.limit
        page = [change.model_copy(update={"by": cause(change.key)}) for change in changes[request.after : end]]
        return replies.DiffPage(changes=page, next=end if len(changes) > end else None)


def read_audit(store: Store, request: requests.ProjectPage) -> replies.AuditPage:
    with store.reading(request.project) as tx:
        records = _fitting(audit.page(tx, request.after, request.limit))
        more = records and records[-1].seq < tx.head.audit_length
        return replies.AuditPage(records=records, next=records[-1].seq if more else None)


def verify_audit(store: Store, request: requests.VerifyRequest) -> replies.AuditVerdict:
    with store.reading(request.project) as tx:
        fault = audit.verify(tx, request.head and request.head.strip().lower())
        verdict = replies.AuditVerdict(records=tx.head.audit_length, head=tx.head.audit_head)
        return verdict.model_copy(update={"state": "failed", "problems": (fault,)}) if fault else verdict


async def read_run(store: Store, media: MediaStore, request: requests.RunRequest) -> replies.RunRecord:
    def look() -> tuple[runs.Run, tuple[Gate, ...] | None]:
        with store.connection() as db:
            run = runs.get(db, request.run)
            if run.workflow != operations.PRODUCTION.name:
                raise Refusal(f"`{run.id}` is a {run.workflow}, not a run.", "`studiobay runs` lists the runs.")
            if not project_exists(db, run.project):
                return run, None
        with store.reading(run.project) as tx:
            return run, tuple(gate_now(tx, stored.gate) for stored in gates.still_open(tx.db, run=run.id))

    run, open_gates = await asyncio.to_thread(look)
    plan = CompiledPlan.model_validate(run.compiled_plan) if run.compiled_plan else None
    record = replies.RunRecord(project=run.project, status=None, plan=plan)
    if open_gates is not None:
        facts = await run_facts(store, media, RunId(run=run.id, project=run.project))
        now = {"render": plan and facts.render, "publications": facts.publications, "live": facts.live}
        record = record.model_copy(update=now | {"gates": open_gates})
    status = record.update(Status.model_validate(run.result)) if run.result else None
    return record.model_copy(update={"status": status})


def list_projects(store: Store, request: requests.Paged) -> replies.ProjectsPage:
    with store.connection() as db:
        names = project_names(db)
    end = request.after + request.limit
    return replies.ProjectsPage(projects=names[request.after : end], next=end if len(names) > end else None)


def changes_of(tx: Tx, entries: Sequence[Entry]) -> dict[int, list[cells.Change]]:
    revisions = {entry.number: entry.revision for entry in entries if entry.changed and entry.revision}
    by_revision = cells.changes_at(tx, revisions.values())
    return {entry.number: by_revision.get(revisions.get(entry.number, -1), []) for entry in entries}


def in_words(entry: Entry, changes: Sequence[cells.Change], *, backward: bool) -> tuple[str, ...]:
    """What the act changes, or what its inverse does."""
    pairs = ((key, after, before) if backward else (key, before, after) for key, before, after in changes[:_MOST_LINES])
    lines = [str(cell_change(*pair)) for pair in pairs]
    if len(changes) > _MOST_LINES:
        lines.append(f"and {len(changes) - _MOST_LINES:,} more")
    if entry.effect is Effect.OUTSIDE:
        lines.append(f"outside the project, {'takes back' if backward else 'does'}: {entry.summary}")
    return tuple(lines)


def _line(entry: Entry, changes: Sequence[cells.Change]) -> replies.LogLine:
    return replies.LogLine(
        **{name: value for name, value in entry if name in replies.LogLine.model_fields and name != "inverse"},
        entry=entry.number,
        changes=in_words(entry, changes, backward=False),
        inverse=in_words(entry, changes, backward=True),
    )


def _fitting(items: list[Any]) -> list[Any]:
    size = 0
    for count, item in enumerate(items):
        size += len(item.model_dump_json().encode())
        if size > _PAGE_BYTES:
            return items[: max(count, 1)]
    return items
