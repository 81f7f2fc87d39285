"""A `Session`'s calls, among the runs that share its project."""

import structlog

from studiobay.acts.calls import Attempt, Busy, RunId
from studiobay.acts.sessions import SessionCall
from studiobay.messages.internal import CallAnswer, SessionOpened, ToolTraits
from studiobay.messages.results import for_history
from studiobay_activities.runs.peers import Peers
from studiobay_activities.runs.turns import is_a_run_ending, wake_waiting
from studiobay_engine.engine import Engine
from studiobay_engine.operations import run_records
from studiobay_engine.seam.single_calls import step_id
from studiobay_engine.store import runs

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
    log.info(reply.summary or reply.state, entry=reply.entry)
    if reply.run and (run := await engine.store.query(runs.get, reply.run)).result is None:
        await peers.start_at_its_gate(run.id, {"project": run.project, "plan": run.written_plan}, reply.summary)
    elif reply.entry:
        await wake_waiting(engine.store, peers, asked.project)
    return CallAnswer(reply=reply.model_copy(update={"result": for_history(reply.result, asked.run, step_id(asked))}))
