"""Puts a call before the guards, with the facts that only the store has."""

from collections.abc import Iterable

from studiobay.acts.authority import Authority, Permission
from studiobay.acts.calls import Stop
from studiobay.acts.footprint import Footprint
from studiobay.acts.guards import Proposal, Ruling, Verdict, judge
from studiobay.acts.project import Project
from studiobay.acts.tool import Effect
from studiobay.base.model import Json
from studiobay.base.money import Micros
from studiobay.base.problems import Refusal
from studiobay_engine.seam.components import Components
from studiobay_engine.store import audit, gates, halts, runs, spend
from studiobay_engine.store.database import Tx


def verdict_on(
    engine: Components,
    tx: Tx,
    *,
    run: str,
    step: str,
    tool: str,
    effect: Effect,
    args: Json,
    footprint: Footprint,
    authority: Authority,
    project: Project,
    cost: Micros,
    repeats: int = 0,
    permissions: Iterable[Permission] = (),
) -> Verdict:
    payers = {authority.session or run}
    if cost and authority.budget_group:
        payers.update(runs.locked_sessions(tx.db, authority.budget_group))
    proposal = Proposal(
        step=step,
        tool=tool,
        effect=effect,
        args=args,
        footprint=footprint,
        authority=authority,
        project=project,
        cost=cost,
        committed=lambda scope: sum(spend.committed(tx.db, payer, scope) for payer in payers),
        spent_at_last_decision=lambda: sum(gates.spent_at_last_decision(tx.db, payer) for payer in payers),
        halted=halts.reason(tx.db, tx.project),
        repeats=repeats,
        permissions=frozenset(permissions),
    )
    verdict = judge(engine.guards, proposal)
    if verdict.ruling >= Ruling.DENY:
        text = f"{authority.actor} may not call {tool}: {verdict.reason}"
        audit.record(tx, "denied", run, text, once=[step, tool, args], step=step, tool=tool, args=args)
    return verdict


def enforce(verdict: Verdict, step: str) -> None:
    """Call it once the transaction has committed, so that the record of a denial stays."""
    if verdict.ruling is Ruling.HALT:
        raise Stop("halted", verdict.problem(step))
    if verdict.ruling is Ruling.DENY:
        raise Refusal.of([verdict.problem(step)])
