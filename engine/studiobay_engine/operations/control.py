"""What an operator does to runs from outside: the kill switch, and settling an unknown outcome."""

from studiobay.acts.journal import EntryState
from studiobay.acts.reports import Report
from studiobay.acts.requests import HaltRequest, ResolveRequest
from studiobay.acts.tool import Effect
from studiobay.base.problems import Problem, Refusal
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.second_commit import abandon
from studiobay_engine.store import audit, halts, journal, publications, runs
from studiobay_engine.store.database import Store, Tx, project_names


def halt(store: Store, request: HaltRequest, by: str) -> list[str]:
    """Gives the runs that are to stop. `by` is the same on every attempt."""
    scope = request.project or "everything"
    with store.catalogue() as db:
        if request.lift:
            halts.lift(db, request.project)
        else:
            halts.throw(db, request.project, str(request))
        for project in [request.project] if request.project else project_names(db):
            with store.locked(db, project) as tx:
                text = f"{request.by} lifted the halt of {scope}" if request.lift else f"{scope}: {request}"
                audit.record(tx, "lifted" if request.lift else "halted", by, text, once=scope)
        if request.lift and request.project and (wider := halts.reason(db, request.project)):
            raise Refusal(f"Everything is halted. {wider}", "`studiobay halt --lift` lifts that.")
        return [] if request.lift else runs.unfinished(db, request.project)


def resolve(tx: Tx, engine: Components, request: ResolveRequest, *, abandoned: bool = False) -> Report:
    """`abandoned` says that the act's run is gone, though it never said so."""
    entry, live = journal.by_number(tx, request.entry), request.outcome == "live"
    if abandoned and entry.effect is Effect.IRREVERSIBLE:
        entry = abandon(tx, entry, [Problem(message="The run was terminated during this act.")], certain=False)
    summary = f"{request.by} says that {entry.label} {'happened' if live else 'did not happen'}"
    if entry.state is EntryState.UNKNOWN:
        where = f" ({request.url})" if request.url else ""
        audit.record(tx, "resolved", entry.run, summary + where, entry=entry.number, url=request.url)
        if live:
            applied = {"state": EntryState.APPLIED, "revision": tx.head.revision, "problems": ()}
            journal.move(tx, entry, "applied", entry.run, None, **applied)
        else:
            problem = Problem(message=f"{request.by} says that it did not happen.", hint="Run that step again.")
            journal.update(tx, entry, state=EntryState.ABORTED, problems=(problem,))
        tool = engine.tools.get(entry.tool) if live else None
        if tool and (withdrawn := tool.withdrawn(entry.subject, publications.listed(tx), entry.number)):
            publications.save(tx, entry.run, withdrawn)
        if tool and (publication := tool.publication(entry.subject)):
            if request.url is None:
                raise Refusal("Say where it is.", "Give its URL.")
            told = {"url": request.url, "entry": entry.number, "notes": (f"Confirmed by {request.by}.",)}
            publications.save(tx, entry.run, publication.model_copy(update=told))
    elif entry.state is not (EntryState.APPLIED if live else EntryState.ABORTED):
        raise Refusal(f"The outcome of {entry.label} is known: it is {entry.state}.")
    return Report(project=tx.project, summary=summary, live=publications.live(tx))
