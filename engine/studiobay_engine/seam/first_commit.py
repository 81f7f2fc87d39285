"""The first commit: the guards decide, a gate's yes is consumed, and the inverse is journaled."""

from dataclasses import replace
from typing import Any

from studiobay.acts.calls import PLAN_RUN, Attempt, Busy, Call, Failed, GateOpening, Outcome
from studiobay.acts.footprint import Footprint
from studiobay.acts.guards import Ruling, Verdict
from studiobay.acts.journal import Entry, EntryState, Inverse
from studiobay.acts.project import Project
from studiobay.acts.tool import Effect, Forecast, Tool
from studiobay.base.model import Input, digest
from studiobay.base.problems import parse
from studiobay.base.spelling import one_line
from studiobay.plans.compiled import CompiledPlan
from studiobay.plans.compiler import compile_tool
from studiobay.plans.outline import Outline
from studiobay_engine.seam import approvals
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.context import fence_act
from studiobay_engine.seam.failures import not_retried
from studiobay_engine.seam.open_act import OpenAct, RedoCall, SingleCall, outcome_of, outcome_of_reply
from studiobay_engine.seam.verdicts import verdict_on
from studiobay_engine.store import audit, cells, derived, gates, journal, leases, publications, replies, runs, spend
from studiobay_engine.store.database import Tx, now


def first_commit(
    tx: Tx, engine: Components, call: Call, draft: OpenAct | None, attempt: Attempt, *, only_ask: bool
) -> OpenAct | Outcome | Verdict:
    """A call that needs a subject or an outside inverse comes here twice, since those are slow to work out."""
    tool = engine.tool(call.step.tool, call.step.version)
    known = journal.by_number(tx, call.entry) if isinstance(call, RedoCall) else journal.by_key(tx, call.key)
    if known and not (isinstance(call, RedoCall) and known.state is EntryState.UNDONE):
        return (
            _resumed(tx, call, tool, known, attempt) if known.state is EntryState.PREPARED else outcome_of(call, known)
        )
    if not tool.effect.is_act and (reply := replies.find(tx, call.key)):
        return outcome_of_reply(reply)
    _check_turn(tx, call, tool.effect)
    with not_retried():
        act = draft or (_draft_again(tx, call, tool, known) if known else _draft(tx, call, tool))
    verdict = _verdict(tx, engine, act)
    if verdict.ruling >= Ruling.DENY:
        return verdict
    paused = (verdict.reason or "a guard asks for it") if verdict.ruling is Ruling.PAUSE else None
    gate = "it cannot be undone" if tool.effect is Effect.IRREVERSIBLE else call.step.gate or paused
    if known and (gate or known.approval):
        return Verdict(Ruling.DENY, f"Doing {known.label} again needs a new yes.", "Run it as a step of a plan.")
    if (gate and not act.gate) or (tool.effect is Effect.OUTSIDE and not draft):
        shown = gates.find(tx.db, act.entry.run, act.entry.step) if gate else None
        entry = act.entry.model_copy(update={"subject": shown.gate.subject}) if shown else act.entry
        return replace(act, entry=entry, gate=gate)
    if draft and not known:
        act = replace(
            act, entry=act.entry.model_copy(update={"number": tx.head.entries + 1, "moved": tx.head.moves + 1})
        )
    if gate:
        if isinstance(passed := _at_the_gate(tx, engine, act, gate, only_ask=only_ask), Outcome):
            return act.keep_reply(tx, passed) if isinstance(call, SingleCall) else passed
        act = passed
    if only_ask:
        return Outcome(kind="cleared")
    _journal(tx, act)
    lease = leases.grant(tx, call.lease.run) if isinstance(call, SingleCall) and tool.effect.is_act else call.lease
    return replace(act, lease=lease, committed=True, head=tx.head)


def _check_turn(tx: Tx, call: Call, effect: Effect) -> None:
    if not isinstance(call, SingleCall):
        if effect is not Effect.DERIVE:
            leases.fence(tx, call.lease)
    elif effect.is_act:
        leases.check_free(tx)
        if tx.head.moves != call.as_of:
            raise Busy


def _resumed(tx: Tx, call: Call, tool: Tool[Any, Any], entry: Entry, attempt: Attempt) -> OpenAct:
    lease = call.lease
    if isinstance(call, SingleCall):
        is_own_retry = attempt.number > 1 and entry.run == lease.run
        if tx.head.holder != entry.run or not (is_own_retry or leases.has_expired(tx)):
            leases.check_free(tx)
        if tx.head.revision != entry.inverse.revision:
            raise Failed(f"{entry.label} was left unfinished.", f"Take it back: undo entry {entry.number}.")
        lease = leases.grant(tx, entry.run)
    fence_act(tx, lease, entry)
    return replace(_opened(tx, call, tool, entry, parse(tool.Args, entry.args)), lease=lease, committed=True)


def _draft(tx: Tx, call: Call, tool: Tool[Any, Any]) -> OpenAct:
    revision, args, cost = _revision_for(tx, call), parse(tool.Args, call.step.args), 0
    # No check has seen a run's agent's call, and a price may depend on what earlier steps have left.
    is_unchecked = call.authority.is_agent and not call.authority.session
    if is_unchecked or type(tool).estimate is not Tool.estimate:
        forecast = Forecast(cells.project_at(tx, revision, call.lease.run), publications.listed(tx))
        args = tool.foresee(args, forecast) if is_unchecked else args
        cost = tool.estimate(args, forecast).cost
    footprint = tool.footprint(args)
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
        position=(call.lease.since, *call.step.place),
        inverse=Inverse(revision=revision),
        state=EntryState.PREPARED,
        moved=tx.head.moves + 1,
        summary=one_line(tool.describe(args)),
        at=now(),
        reserved=cost,
        reached=tuple(key for key in footprint.touched if tool.effect is Effect.OUTSIDE and not key.endswith("*")),
    )
    return _opened(tx, call, tool, entry, args, footprint)


def _draft_again(tx: Tx, call: Call, tool: Tool[Any, Any], undone: Entry) -> OpenAct:
    fresh = {"state": EntryState.PREPARED, "redos": undone.redos + 1, "checkpoint": {}, "failures": 0, "problems": ()}
    return _opened(tx, call, tool, undone.model_copy(update=fresh), parse(tool.Args, undone.args))


def _revision_for(tx: Tx, call: Call) -> int:
    """What holds no lease works on the project as its caller left or saw it."""
    if isinstance(call, SingleCall):
        return call.revision
    seen = None if tx.head.holder == call.lease.run else runs.get(tx.db, call.lease.run).seen_revision
    return tx.head.revision if seen is None else seen


def _opened(
    tx: Tx, call: Call, tool: Tool[Any, Any], entry: Entry, args: Input, footprint: Footprint | None = None
) -> OpenAct:
    footprint, state = footprint or tool.footprint(args), cells.state_at(tx, entry.inverse.revision)
    project = Project(tx.project, entry.inverse.revision, state)
    found = {it.kind: it.value for it in derived.current(tx.db, project, entry.run, footprint.readable)}
    found |= entry.inverse.derived
    if needed := {kind: text for kind, text in found.items() if kind in footprint.needs}:
        entry = entry.model_copy(update={"inverse": entry.inverse.model_copy(update={"derived": needed})})
    return OpenAct(call, tool, call.lease, entry, args, footprint, state, found)


def _verdict(tx: Tx, engine: Components, act: OpenAct) -> Verdict:
    entry = act.entry
    return verdict_on(
        engine,
        tx,
        run=act.lease.run,
        step=entry.step,
        tool=entry.tool,
        effect=entry.effect,
        args=act.args.model_dump(mode="json"),
        footprint=act.footprint,
        authority=act.call.authority,
        project=Project(tx.project, entry.inverse.revision, act.cells, derived=derived.finder(tx, entry.run)),
        # A read has no entry to resume from, so its retry comes this way with the money already put aside.
        cost=0 if entry.reserved and spend.is_reserved(tx.db, entry.effect_key) else entry.reserved,
        repeats=act.call.repeats,
    )


def _at_the_gate(tx: Tx, engine: Components, act: OpenAct, reason: str, *, only_ask: bool) -> OpenAct | Outcome:
    """The act, with its yes if it has one."""
    entry, publication = act.entry, act.tool.publication(act.entry.subject)
    channel = publication.channel if publication else None
    if out := _out_already(tx, entry, channel):
        summary = f"{out.summary}, in {out.run}; not sent again"
        return Outcome(kind="done", summary=summary, result=out.result, revision=tx.head.revision)
    run, id = _run_of_its_own(tx, act, reason) if isinstance(act.call, SingleCall) else (entry.run, entry.step)
    derived.pin(tx, Project(tx.project, entry.inverse.revision, act.cells), act.footprint.readable, entry.run, run)
    opening = GateOpening(
        lease=act.lease.model_copy(update={"run": run}),
        id=id,
        kind="step",
        summary=entry.summary,
        reason=reason,
        subject=entry.subject,
        timeout_s=act.call.gate_timeout_s,
    )
    stored = approvals.gate_for(engine, tx, opening, channel)
    if run != entry.run or not approvals.is_approved(stored):
        gate = gates.as_it_stands(tx, stored.gate) if run != entry.run else stored.gate
        return Outcome(
            kind="paused", summary=f"waiting to {entry.summary}", gate=gate, run=run, revision=stored.revision
        )
    if only_ask:
        return act
    approval = approvals.consume(engine, tx, stored, entry.number if entry.effect.is_act else None)
    return replace(act, entry=entry.model_copy(update={"approval": approval}))


def _run_of_its_own(tx: Tx, act: OpenAct, reason: str) -> tuple[str, str]:
    """A session's call waits as a run of one step, so that a no undoes nothing else. Gives the ids of both."""
    leases.check_free(tx)
    if tx.head.revision != act.entry.inverse.revision:
        raise Busy
    entry, id = act.entry, f"{act.entry.tool}-{act.entry.key[:12]}"
    written = {"steps": [{"tool": entry.tool, "args": entry.args}]}
    (node,) = Outline.of(written).nodes
    attached = {"place": node.place, "gate": reason, "footprint": act.footprint, "cost": entry.reserved}
    step = compile_tool(act.tool, node.id, entry.args, entry.summary).model_copy(update=attached)
    plan = CompiledPlan(authority=act.call.authority, steps=[step], cost=entry.reserved)
    if runs.find(tx.db, id) is None:
        request, revision = digest({"project": tx.project, "plan": written}), entry.inverse.revision
        run = runs.Run(
            id, PLAN_RUN, tx.project, request, now(), revision, revision, written, plan.model_dump(mode="json")
        )
        runs.add(tx.db, replace(run, session=entry.run))
    return id, step.id


def _out_already(tx: Tx, entry: Entry, channel: str | None) -> Entry | None:
    """The live publication of this very subject by a run that did not complete, which this run is taking up."""
    for publication in publications.live(tx) if channel else ():
        if publication.entry and publication.channel == channel:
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


def _journal(tx: Tx, act: OpenAct) -> None:
    entry = act.entry
    spend.reserve(tx, entry.effect_key, act.lease.run, entry.step, entry.reserved)
    details = {"step": entry.step, "tool": entry.tool, "args": entry.args}
    text = f"{entry.actor} proposed: {entry.summary}"
    if entry.redos:
        renewed = ("state", "redos", "checkpoint", "failures", "problems", "inverse")
        journal.update(tx, entry, **{name: getattr(entry, name) for name in renewed})
    elif entry.effect.is_act:
        journal.add(tx, entry)
        audit.record(tx, "proposed", entry.run, text, entry=entry.number, **details)
    else:
        audit.record(tx, "proposed", entry.run, text, once=entry.key, **details)
