"""Answering a call that waits, and carrying it out."""

import asyncio
from contextlib import suppress
from functools import partial

from studiobay.acts.authority import Authority
from studiobay.acts.calls import Call, Ending, Fenced, GateQuestion, Stop, superseded
from studiobay.acts.decision import Choice, Decision, Rejection
from studiobay.acts.sessions import CallReply
from studiobay.base.problems import Problem, Refusal, parse
from studiobay.plans.compiled import CompiledPlan, CompiledTool
from studiobay_engine.operations.run_records import close_leftovers
from studiobay_engine.seam import approvals
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.perform import perform
from studiobay_engine.sessions.retries import holding, in_turn, outwaiting
from studiobay_engine.store import audit, gates, runs
from studiobay_engine.store.database import Tx, in_a_thread, now


@outwaiting
async def decide(
    engine: Components, run_id: str, choice: Choice, by: str, reason: str | None, digest: str | None
) -> CallReply:
    """Safe to repeat: it gives how the call ended."""
    asked_at = now()
    try:
        run = await engine.store.query(runs.get, run_id)
        if run.session is None or run.compiled_plan is None:
            raise Refusal(f"`{run.id}` is no call that waits.", "Give the `run` of a reply whose state is `waiting`.")
        plan = CompiledPlan.model_validate(run.compiled_plan)
        (step,) = plan.steps
        assert isinstance(step, CompiledTool)
        if run.result is not None:
            return _again(run, choice)
        stored = await engine.store.query(gates.find, run.id, step.id)
        assert stored
        told = {"gate": step.id, "digest": digest or stored.gate.digest, "decision": choice, "by": by, "reason": reason}
        question = GateQuestion(
            run=run.id, project=run.project, gate=step.id, decision=parse(Decision, told), asked_at=asked_at
        )
        answer = await in_a_thread(approvals.settle_gate, engine, question)
        if answer.state == "open" or (answer.decision and answer.decision.decision != choice):
            raise Refusal(f"The decision did not count. {answer.ignored}")
    except (Refusal, Stop) as error:
        return CallReply.of_error(error)
    state: Ending = "completed"
    try:
        if answer.decision is None:
            expired = Stop("expired", Problem(message="Nobody decided in time.", hint="Call it again, with a new key."))
            raise expired if answer.state == "expired" else superseded(run.project)
        if choice == "reject":
            raise Stop("rejected", Problem(message=str(Rejection(gate=step.id, by=by, reason=reason))))
        reply = await _carried_out(engine, run, step, plan.authority)
        state = "failed" if reply.problems else state
    except (Refusal, Stop) as error:
        reply, state = CallReply.of_error(error), error.state if isinstance(error, Stop) else "failed"
    return await engine.store.write(run.project, _end, run.id, state, reply)


async def _carried_out(engine: Components, run: runs.Run, step: CompiledTool, authority: Authority) -> CallReply:
    while True:
        with suppress(Fenced):
            async with holding(engine, run.project, run.id) as lease:
                call = Call(lease=lease, step=step, authority=authority)
                outcome = await in_turn(engine, run.project, partial(perform, engine, call))
            if outcome.until is None:
                return CallReply.of(outcome)
            await asyncio.sleep((outcome.until - now()).total_seconds())


def _again(run: runs.Run, choice: Choice) -> CallReply:
    if "reply" not in (result := run.result or {}) or (choice == "reject" and run.state == "completed"):
        raise Refusal(f"The decision did not count: {run.id} has ended {run.state}.")
    return CallReply.model_validate(result["reply"])


def _end(tx: Tx, id: str, state: Ending, reply: CallReply) -> CallReply:
    if stored := runs.get(tx.db, id).result:
        return CallReply.model_validate(stored.get("reply", reply))
    problems = tx.store.redactor.problems(reply.problems)
    reply = reply.model_copy(update={"problems": tuple(problems), "revision": tx.head.revision})
    close_leftovers(tx, id)
    audit.record(tx, "ended", id, f"ended {state}", problems=[dict(problem) for problem in problems])
    result = {"run": id, "project": tx.project, "state": state, "problems": problems, "reply": reply}
    runs.update(tx.db, id, state=state, result=result)
    return reply
