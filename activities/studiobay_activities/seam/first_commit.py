"""The first commit: the guards decide, a gate's yes is consumed, and the inverse is journaled."""

from dataclasses import dataclass, replace
from typing import Any

from studiobay.acts.footprint import Footprint
from studiobay.acts.guards import Ruling, Verdict
from studiobay.acts.journal import Entry, EntryState, Inverse
from studiobay.acts.project import Cells, Project
from studiobay.acts.tool import Effect, Forecast, Tool
from studiobay.base.model import Input
from studiobay.base.problems import parse
from studiobay.base.spelling import one_line
from studiobay.messages.internal import Call, GateOpening, Outcome
from studiobay.plans.compiler import place_of
from studiobay_activities.seam import gating
from studiobay_activities.seam.context import fence_act
from studiobay_activities.seam.guarding import verdict_on
from studiobay_activities.services import Services
from studiobay_activities.store import audit, cells, gates, journal, leases, publications, runs, spend
from studiobay_activities.store.database import Head, Tx, now


@dataclass(frozen=True)
class Act:
    entry: Entry
    args: Input
    footprint: Footprint
    cells: Cells
    """The project as the act found it."""
    gate: str | None = None
    committed: bool = False
    """If not, this is a draft, and the tool has yet to say what a yes is for, or what its inverse is."""
    head: Head | None = None
    """The project's row as this attempt's first commit left it."""


def first_commit(
    services: Services, call: Call, tool: Tool[Any], draft: Act | None, *, only_ask: bool
) -> Act | Outcome | Verdict:
    """A call that needs a subject or an outside inverse comes here twice, since those are slow to work out."""
    with services.store.writing(call.lease.project) as tx:
        if entry := journal.by_key(tx, call.key):
            return _resumed(tx, call, tool, entry)
        leases.fence(tx, call.lease)
        act = draft or _draft(tx, call, tool)
        verdict = _verdict(services, tx, call, act)
        if verdict.ruling >= Ruling.DENY:
            return verdict
        paused = (verdict.reason or "a guard asks for it") if verdict.ruling is Ruling.PAUSE else None
        gate = "it cannot be undone" if tool.effect is Effect.IRREVERSIBLE else call.step.gate or paused
        if (gate and not act.gate) or (tool.effect is Effect.OUTSIDE and not draft):
            shown = gates.find(tx.db, act.entry.run, act.entry.step) if gate else None
            entry = act.entry.model_copy(update={"subject": shown.gate.subject}) if shown else act.entry
            return replace(act, entry=entry, gate=gate)
        entry = act.entry.model_copy(update={"number": tx.head.entries + 1, "moved": tx.head.moves + 1})
        if gate:
            if out := _out_already(tx, entry):
                return Outcome(kind="done", summary=f"{out.summary}, in {out.run}; not sent again", result=out.result)
            stored = gating.gate_for(services, tx, _opening(call, entry, gate))
            if not gating.is_approved(stored):
                return Outcome(kind="paused", gate=stored.gate)
            if not only_ask:
                paid_for = None if tool.effect is Effect.READ else entry.number
                entry = entry.model_copy(update={"approval": gating.consume(services, tx, stored, paid_for)})
        if only_ask:
            return Outcome(kind="cleared")
        _journal(tx, entry)
        return replace(act, entry=entry, committed=True, head=tx.head)


def _resumed(tx: Tx, call: Call, tool: Tool[Any], entry: Entry) -> Act:
    if entry.state is EntryState.PREPARED:
        fence_act(tx, call.lease, entry)
    args = parse(tool.Args, entry.args)
    return Act(entry, args, tool.footprint(args), cells.state_at(tx, entry.inverse.revision), committed=True)


def _draft(tx: Tx, call: Call, tool: Tool[Any]) -> Act:
    state = cells.state_at(tx, tx.head.revision)
    args = parse(tool.Args, call.step.args)
    cost = 0
    # Policy never saw an agent's call, and a price may depend on what earlier steps have left.
    if call.authority.is_agent or type(tool).estimate is not Tool.estimate:
        forecast = Forecast.of(Project(tx.project, tx.head.revision, state), publications.listed(tx))
        args = tool.foresee(args, forecast) if call.authority.is_agent else args
        cost = tool.estimate(args, forecast).cost
    footprint = tool.footprint(args)
    outside = tool.effect is Effect.OUTSIDE
    entry = Entry(
        number=tx.head.entries + 1,
        key=call.key,
        run=call.lease.run,
        step=call.step.id,
        actor=call.authority.actor,
        tool=tool.name,
        tool_version=tool.version,
        effect=tool.effect,
        heavy=tool.heavy,
        args=args.model_dump(mode="json", exclude_unset=True),
        position=(call.lease.since, *place_of(call.step.id)),
        inverse=Inverse(revision=tx.head.revision),
        state=EntryState.PREPARED,
        moved=0,
        summary=one_line(tool.describe(args)),
        at=now(),
        reserved=cost,
        reached=tuple(key for key in footprint.writes if outside and not key.endswith("*")),
    )
    return Act(entry, args, footprint, state)


def _verdict(services: Services, tx: Tx, call: Call, act: Act) -> Verdict:
    entry = act.entry
    return verdict_on(
        services,
        tx,
        run=entry.run,
        step=entry.step,
        tool=entry.tool,
        effect=entry.effect,
        args=act.args.model_dump(mode="json"),
        footprint=act.footprint,
        authority=call.authority,
        project=Project(tx.project, entry.inverse.revision, act.cells),
        # A read has no entry to resume from, so its retry comes this way with the money already put aside.
        cost=0 if entry.reserved and spend.is_reserved(tx.db, entry.key) else entry.reserved,
        repeats=call.repeats,
    )


def _out_already(tx: Tx, entry: Entry) -> Entry | None:
    """The live publication of this very release by a run that did not complete, which this run is taking up."""
    for publication in publications.live(tx) if entry.effect is Effect.IRREVERSIBLE else ():
        if publication.entry and publication.channel == entry.subject.get("channel"):
            earlier = journal.by_number(tx, publication.entry)
            is_the_same = earlier.tool == entry.tool and earlier.subject | entry.subject == earlier.subject
            if (
                is_the_same
                and not earlier.problems
                and earlier.run != entry.run
                and runs.get(tx.db, earlier.run).state != "completed"
            ):
                return earlier
    return None


def _opening(call: Call, entry: Entry, reason: str) -> GateOpening:
    return GateOpening(
        lease=call.lease,
        id=entry.step,
        kind="step",
        summary=entry.summary,
        reason=reason,
        subject=entry.subject,
        timeout_s=call.gate_timeout_s,
    )


def _journal(tx: Tx, entry: Entry) -> None:
    spend.reserve(tx, entry.key, entry.run, entry.step, entry.reserved)
    details = {"step": entry.step, "tool": entry.tool, "args": entry.args}
    text = f"{entry.actor} proposed: {entry.summary}"
    if entry.effect is Effect.READ:
        audit.record(tx, "proposed", entry.run, text, once=entry.key, **details)
    else:
        journal.add(tx, entry)
        audit.record(tx, "proposed", entry.run, text, entry=entry.number, **details)
