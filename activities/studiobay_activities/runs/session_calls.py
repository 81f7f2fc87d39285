"""A `Session`'s calls, among the runs that share its project."""

import structlog

from studiobay.acts.calls import Attempt, Busy, RunId
from studiobay.acts.sessions import SessionCall
from studiobay.acts.subtasks import SubtasksFirst
from studiobay.messages.internal import CallAnswer, SessionOpened, ToolTraits
from studiobay.messages.results import for_history
from studiobay.plans.compiled import CompiledPlan
from studiobay_activities.runs.lease_waits import is_a_run_ending, wake_waiting
from studiobay_activities.runs.peers import Peers
from studiobay_engine.engine import Engine
from studiobay_engine.operations import run_records
from studiobay_engine.seam.single_calls import step_id
from studiobay_engine.store import runs
from studiobay_engine.store.database import Store

log = structlog.get_logger()


def open_session(engine: Engine, session: RunId) -> SessionOpened:
    run_records.open_session(engine.store, session.run, session.project)
    tools = engine.tools.items()
    return SessionOpened(
        tools={name: ToolTraits(is_act=it.effect.is_act, heavy=it.heavy, retries=it.retries) for name, it in tools}
    )


async def call(engine: Engine, peers: Peers, asked: SessionCall, attempt: Attempt) -> CallAnswer:
    """It never waits for the project, since it may be in one of the few slots for media that the holder needs."""
    tool = engine.tools.get(asked.request.tool)
    if (
        attempt.number == 1
        and tool
        and tool.effect.is_act
        and await is_a_run_ending(engine.store, peers, asked.project)
    ):
        return CallAnswer()
    try:
        reply = await engine.call(asked, attempt)
    except Busy:
        return CallAnswer()
    except SubtasksFirst as first:
        return CallAnswer(subtasks=first.subtasks)
    log.info(reply.summary or " ".join(map(str, reply.problems)), tool=asked.request.tool, state=reply.state)
    if reply.entry:
        await wake_waiting(engine.store, peers, asked.project)
    return CallAnswer(reply=reply.model_copy(update={"result": for_history(reply.result, asked.run, step_id(asked))}))


async def start_waiting_run(store: Store, peers: Peers, waiting: RunId) -> None:
    """The engine has stored the run and its gate. Its workflow takes them up."""
    if (run := await store.query(runs.get, waiting.run)).result is None:
        summary = f"{run.project}: {CompiledPlan.model_validate(run.compiled_plan).steps[0].summary}"
        await peers.start_at_its_gate(run.id, {"project": run.project, "plan": run.written_plan}, summary)
