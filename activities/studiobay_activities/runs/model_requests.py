"""A run's model requests, without their words.

The audit gives their order and cost, and outlasts pruning. The `exchanges` table has the words, under keys that can be
worked out from the audit, so no row of another run or page is read.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from studiobay.acts.rules import MODEL_REQUEST
from studiobay.base.model import Json, canonical, digest
from studiobay.base.money import Micros, to_micros, to_usd
from studiobay.messages.conversation import RoleTotal, Totals, Usage
from studiobay.plans.compiled import CompiledPlan, CompiledTool, leaves
from studiobay_engine.store import runs
from studiobay_engine.store.database import Tx
from studiobay_engine.store.schema import audit, exchanges, spend

_TOKENS = ("input_tokens", "cached_tokens", "output_tokens")
_REQUEST_ID = re.compile(r"\.request\d+$")
_KEYS_A_QUERY = 500


@dataclass(frozen=True)
class AuditedRequest:
    number: int
    id: str
    at: datetime
    role: str
    model: str
    text: str
    usage: Usage | None
    """None if the attempt failed."""


@dataclass(frozen=True)
class ExchangeKey:
    key: str
    after: str | None
    conversation: int
    number: int
    """That of the request whose answer is stored. A second attempt that was answered too has another."""


def has_conversation(db: Connection, run: runs.Run) -> bool:
    """`exchanges` has no index by run, so it is searched only for a run that could have agents."""
    if run.compiled_plan:
        plan = CompiledPlan.model_validate(run.compiled_plan)
        if not plan.request and all(isinstance(step, CompiledTool) for step in leaves(plan.steps)):
            return False
    return db.scalar(select(exchanges.c.key).where(exchanges.c.run == run.id).limit(1)) is not None


def audited(tx: Tx, run: str) -> tuple[list[AuditedRequest], Totals]:
    records = _records(tx, run)
    charges = tx.db.execute(select(spend).where(runs.or_its_calls(spend.c.run, run))).all()
    unsettled: dict[str, list[Micros]] = defaultdict(list)
    for charge in charges:
        if charge.settled is None:
            unsettled[charge.step].append(charge.reserved)
    requests = [_request(number, record, unsettled) for number, record in enumerate(records, 1)]
    charged = [(it.step, it.reserved if it.settled is None else it.settled) for it in charges]
    return requests, _totals(requests, charged)


def exchange_keys(db: Connection, run: str, requests: Sequence[AuditedRequest]) -> dict[int, ExchangeKey]:
    """By number. A request either opens a conversation, or follows its role's last: in its step, if there is one."""
    answered = [request for request in requests if request.usage]
    opening = _stored(db, [digest([run, request.id, None]) for request in answered])
    found: dict[int, ExchangeKey] = {}
    by_id: dict[tuple[str, str], ExchangeKey] = {}
    latest: dict[tuple[str, str | None], ExchangeKey] = {}
    conversations = 0
    for request in answered:
        role, step = request.role, request.id.rpartition(".")[0]
        if earlier := by_id.get((role, request.id)):
            found[request.number] = earlier
            continue
        if (key := digest([run, request.id, None])) in opening:
            conversations += 1
            own = ExchangeKey(key, None, conversations, request.number)
        elif last := latest.get((role, step)) or latest.get((role, None)):
            own = ExchangeKey(digest([run, request.id, last.key]), last.key, last.conversation, request.number)
        else:
            continue
        found[request.number] = by_id[role, request.id] = latest[role, step] = latest[role, None] = own
    return found


def _stored(db: Connection, keys: Sequence[str]) -> set[str]:
    batches = (keys[start : start + _KEYS_A_QUERY] for start in range(0, len(keys), _KEYS_A_QUERY))
    return {key for batch in batches for key in db.scalars(select(exchanges.c.key).where(exchanges.c.key.in_(batch)))}


def _records(tx: Tx, run: str) -> list[Json]:
    name = tx.store.redactor.text(run)
    holding = (audit.c.body.contains(canonical(word), autoescape=True) for word in (MODEL_REQUEST, name))
    query = select(audit.c.body).where(audit.c.project == tx.project, *holding).order_by(audit.c.seq)
    return [
        record
        for record in map(json.loads, tx.db.scalars(query))
        if (record["run"], record["details"].get("tool")) == (name, MODEL_REQUEST)
        and record["event"] in ("executed", "aborted")
    ]


def _request(number: int, record: Json, unsettled: dict[str, list[Micros]]) -> AuditedRequest:
    details, usage = record["details"], None
    if record["event"] == "executed":
        is_estimate = details.get("cost") is None and bool(unsettled[details["step"]])
        cost = unsettled[details["step"]].pop() if is_estimate else details.get("cost")
        tokens = {name: details.get(name) or 0 for name in _TOKENS}
        usage = Usage(**tokens, cost_usd=None if cost is None else to_usd(cost), is_estimate=is_estimate)
    # Earlier releases name the role only in the text.
    named = re.match(r"asked the (\w+)", record["text"])
    role = details.get("role") or (named[1] if named else "agent")
    at = datetime.fromisoformat(record["at"])
    return AuditedRequest(number, details["step"], at, role, details.get("model", ""), record["text"], usage)


def _totals(requests: Sequence[AuditedRequest], charged: Sequence[tuple[str, Micros]]) -> Totals:
    by_role: dict[str, list[Usage]] = defaultdict(list)
    for request in requests:
        if request.usage:
            by_role[request.role].append(request.usage)
    roles = {role: _sum(usages) for role, usages in by_role.items()}
    ids = {request.id for request in requests}
    spent = sum(amount for _, amount in charged)
    on_models = sum(amount for step, amount in charged if step in ids or _REQUEST_ID.search(step))
    return Totals(
        roles=roles,
        failed_attempts=sum(request.usage is None for request in requests),
        unanswered_usd=to_usd(on_models - sum(to_micros(total.cost_usd or 0) for total in roles.values())),
        tools_usd=to_usd(spent - on_models),
        spent_usd=to_usd(spent),
    )


def _sum(usages: Sequence[Usage]) -> RoleTotal:
    costs = [to_micros(usage.cost_usd) for usage in usages if usage.cost_usd is not None]
    return RoleTotal(
        requests=len(usages),
        **{name: sum(getattr(usage, name) for usage in usages) for name in _TOKENS},
        cost_usd=to_usd(sum(costs)) if costs else None,
        is_estimate=any(usage.is_estimate for usage in usages),
    )
