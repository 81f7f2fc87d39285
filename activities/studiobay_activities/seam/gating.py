"""The store's side of a gate: opening it, taking its decision, and consuming its yes."""

from datetime import timedelta

from studiobay.decision import PAST_TENSE, Decision, Gate, gate_digest
from studiobay.model import Json
from studiobay.problems import Refusal
from studiobay.seam import GateAnswer, GateOpening, GateQuestion, Ignoring, Nothing, Stop, superseded
from studiobay_activities.services import Services
from studiobay_activities.store import audit, gates, runs
from studiobay_activities.store.database import Tx, now
from studiobay_activities.store.gates import StoredGate


def gate_for(services: Services, tx: Tx, opening: GateOpening) -> StoredGate:
    """Opens it the first time. After that, the thing asked about must be the very thing that was shown."""
    run = opening.lease.run
    digest = gate_digest(run, opening.id, tx.project, tx.head.revision, opening.subject)
    if stored := gates.find(tx.db, run, opening.id):
        if stored.gate.digest != digest:
            raise superseded(tx.project)
        return stored
    expires_at = now() + timedelta(seconds=opening.timeout_s)
    gate = Gate(
        **opening.model_dump(include={"id", "kind", "summary", "reason", "subject"}),
        digest=digest,
        opened_at=now(),
        expires_at=expires_at,
        review_url=services.review_links.url(run, opening.id, expires_at),
        signers=services.approvers.signers(opening.subject),
    )
    stored = StoredGate(run=run, id=gate.id, project=tx.project, revision=tx.head.revision, gate=gate)
    gates.add(tx, stored)
    text = f"waits at {gate.id} to {gate.summary}, because {gate.reason}"
    audit.record(tx, "paused", run, text, gate=gate.id, digest=digest, subject=gate.subject)
    return stored


def is_approved(stored: StoredGate) -> bool:
    return stored.decision is not None and stored.decision.decision == "approve"


def consume(services: Services, tx: Tx, stored: StoredGate, entry: int | None) -> Json:
    """Checks the yes again, against the keys as they are now, and spends it on one entry. A read has none."""
    yes = stored.decision
    if yes is None or not is_approved(stored) or yes.digest != stored.gate.digest or stored.consumed_by is not None:
        raise Refusal(f"The gate {stored.id} has no unspent yes.", "Start a new run.")
    if objection := services.approvers.objection(stored.run, yes, stored.gate.subject):
        raise Refusal(f"The yes at {stored.id} does not hold. {objection}", "Start a new run.")
    gates.update(tx, stored, consumed_by=entry)
    verified = bool(services.approvers.signers(stored.gate.subject))
    return {
        "by": yes.by,
        "verified": verified,
        "gate": stored.id,
        "digest": yes.digest,
        "audit_head": tx.head.audit_head,
    }


def settle_gate(services: Services, question: GateQuestion) -> GateAnswer:
    with services.store.writing(question.project) as tx:
        stored = gates.find(tx.db, question.run, question.gate)
        if stored is None or runs.get(tx.db, question.run).result is not None:
            raise Stop("failed")  # Only a run that was reset after its end gets here, and its stored status stands.
        if stored.state == "open":
            if stored.revision != tx.head.revision:
                stored = gates.update(tx, stored, state="superseded")
            elif question.expire or now() >= stored.gate.expires_at:
                stored = gates.update(tx, stored, state="expired")
            elif decision := question.decision:
                if objection := _objection(services, stored, decision):
                    return GateAnswer(state="open", ignored=objection)
                stored = _decide(services, tx, stored, decision)
        too_late = question.decision not in (None, stored.decision)
        ignored = f"The gate was {stored.state} before it arrived." if too_late else None
        return GateAnswer(state=stored.state, decision=stored.decision, ignored=ignored)


def record_ignored(services: Services, ignoring: Ignoring) -> Nothing:
    ignored = ignoring.ignored
    text = f"ignored {ignored.decision or 'a decision'}{f' from {ignored.by}' if ignored.by else ''}: {ignored.reason}"
    with services.store.writing(ignoring.project) as tx:
        if runs.get(tx.db, ignoring.run).result is None:
            audit.record(tx, "ignored", ignoring.run, text, once=[ignoring.serial, ignored], gate=ignored.gate)
    return Nothing()


def _objection(services: Services, stored: StoredGate, decision: Decision) -> str | None:
    return stored.gate.objection(decision) or services.approvers.objection(stored.run, decision, stored.gate.subject)


def _decide(services: Services, tx: Tx, stored: StoredGate, decision: Decision) -> StoredGate:
    identity = "verified" if services.approvers.signers(stored.gate.subject) else "unverified"
    text = f"{decision.by} ({identity}) {PAST_TENSE[decision.decision]} {stored.id}"
    text += f": {decision.reason}" if decision.reason else ""
    key = {"key": services.approvers.key_of(decision.by)} if identity == "verified" else {}
    audit.record(tx, "decided", stored.run, text, identity=identity, **key, **decision.model_dump(exclude_none=True))
    return gates.update(tx, stored, state="decided", decision=decision)
