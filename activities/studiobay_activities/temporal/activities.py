"""Binds each port to the function that serves it, and carries refusals across to the workflow."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import structlog
from temporalio import activity
from temporalio.common import RawValue
from temporalio.exceptions import ApplicationError

from studiobay.acts.calls import PLAN_RUN, SESSION, Attempt, Call, Fenced, Stop
from studiobay.acts.reversal import Selection, SelectionRequest
from studiobay.acts.sessions import SessionCall
from studiobay.base.paging import In, Out
from studiobay.base.problems import Refusal
from studiobay.base.redaction import Redactor
from studiobay.messages import agents, internal, operations
from studiobay.messages.internal import CallAnswer, Nothing, StepOutcome
from studiobay.messages.port import Port
from studiobay_activities.models import asking
from studiobay_activities.models.access import AskAgainIn
from studiobay_activities.planning import compiling, second_attempts
from studiobay_activities.projects import garbage, reading
from studiobay_activities.runs import control, lease_waits, lifecycle, session_calls, steps, webhook
from studiobay_activities.runs.peers import Peers
from studiobay_activities.services import Services
from studiobay_activities.temporal.heartbeat import beating
from studiobay_activities.transfer import uploads
from studiobay_engine.engine import Engine
from studiobay_engine.operations import forks, run_records, walkback

log = structlog.get_logger()

Activity = Callable[..., Awaitable[Any]]


def activities(services: Services, peers: Peers) -> list[Activity]:
    engine, store = services.engine, services.engine.store

    def select(asked: SelectionRequest, _: Attempt) -> Awaitable[Selection]:
        is_an_agents = activity.info().workflow_type == PLAN_RUN  # It names the very entry.
        return engine.select_acts(asked, None if is_an_agents else _run_id())

    def of_request(work: Callable[..., Any], *given: object) -> Callable[[Any, Attempt], Awaitable[Any]]:
        """For what needs no attempt. A function that is not async runs in a thread."""
        if inspect.iscoroutinefunction(work):
            return lambda request, _: work(*given, request)
        return lambda request, _: asyncio.to_thread(work, *given, request)

    served: dict[Port[Any, Any], Callable[[Any, Attempt], Awaitable[Any]]] = {
        internal.OPEN_RUN: of_request(lifecycle.open_run, services),
        internal.CLOSE_RUN: of_request(lifecycle.close_run, engine, peers),
        internal.ACQUIRE_LEASE: of_request(lease_waits.acquire_lease, engine, peers),
        internal.RELEASE_LEASE: of_request(lease_waits.release_lease, store, peers),
        internal.RECALL_PLAN: of_request(second_attempts.recall_plan, services),
        internal.COMPILE_PLAN: of_request(compiling.compile_plan, services),
        internal.TEST_CONDITION: of_request(compiling.test_condition, store),
        internal.ASK_TO_ACT: partial(steps.ask_to_act, engine),
        internal.OPEN_GATE: of_request(steps.open_gate, engine),
        internal.SETTLE_GATE: of_request(steps.settle_gate, engine),
        internal.RECORD_IGNORED: of_request(engine.record_ignored),
        internal.SELECT_ACTS: select,
        internal.UNDO_ACT: engine.undo_act,
        internal.REDO_ACT: engine.redo_act,
        internal.PLAN_WALKBACK: of_request(walkback.plan_walkback, store),
        internal.OPEN_SESSION: of_request(session_calls.open_session, engine),
        internal.AWAIT_TURN: of_request(lease_waits.await_turn, engine, peers),
        internal.START_WAITING_RUN: of_request(session_calls.start_waiting_run, store, peers),
        internal.CLOSE_SESSION: lambda it, _: asyncio.to_thread(run_records.close_session, store, it.run),
        internal.SEND_WEBHOOK: of_request(webhook.notify, engine, services.webhook),
        agents.ASK_MODEL: partial(asking.ask_model, services),
        agents.LOOK_AT_CUT: of_request(asking.look_at_cut, services),
        operations.SNAPSHOT: of_request(forks.snapshot, store),
        operations.FORK: lambda request, _: asyncio.to_thread(forks.fork, store, request, _run_id()),
        operations.HALT: lambda request, _: control.halt(store, peers, request, _run_id()),
        operations.RESOLVE: of_request(control.resolve, engine, peers),
        operations.LIST_RUNS: of_request(control.list_runs, store, peers),
        operations.COLLECT: of_request(garbage.collect, services, peers),
        operations.UPLOAD: of_request(uploads.receive, engine.media),
        operations.CHECK_PLAN: of_request(compiling.check_plan, services),
        **{port: of_request(answer) for port, answer in reading.answers(store, engine.media).items()},
    }
    return [_tools(engine, peers), *(_activity(store.redactor, port, serve) for port, serve in served.items())]


def _run_id() -> str:
    return activity.info().workflow_id or ""


def _activity(redactor: Redactor, port: Port[In, Out], serve: Callable[[In, Attempt], Awaitable[Any]]) -> Activity:
    async def run(request: Any) -> Any:
        with _activity_scope(redactor, project=getattr(getattr(request, "lease", request), "project", None)) as attempt:
            return await serve(request, attempt) or Nothing()

    run.__annotations__ = {"request": port.takes, "return": port.gives}
    return activity.defn(name=port.activity)(run)


def _tools(engine: Engine, peers: Peers) -> Activity:
    """Takes every activity type that is not a port, so a tool that this worker lacks is refused and not retried."""

    @activity.defn(dynamic=True)
    async def run(args: Sequence[RawValue]) -> StepOutcome | CallAnswer:
        info, decode = activity.info(), partial(activity.payload_converter().from_payload, args[0].payload)
        if info.activity_type.startswith("studiobay."):
            raise ApplicationError(f"This worker does not serve {info.activity_type}; another may")
        if info.workflow_type == SESSION:
            asked: SessionCall = decode(SessionCall)
            with _activity_scope(engine.store.redactor, project=asked.project) as attempt:
                return await session_calls.call(engine, peers, asked, attempt)
        call: Call = decode(Call)
        with _activity_scope(engine.store.redactor, project=call.lease.project, step=call.step.id) as attempt:
            return await steps.perform(engine, call, attempt)

    return run


@contextmanager
def _activity_scope(redactor: Redactor, **bound: str | None) -> Iterator[Attempt]:
    """Whatever leaves an activity as an error enters history, so it leaves redacted, and without its causes."""
    bound = {name: value for name, value in bound.items() if value}
    with structlog.contextvars.bound_contextvars(run=_run_id(), **bound), beating() as attempt:
        try:
            yield attempt
        except (Refusal, Stop, Fenced) as error:
            details = redactor.data({"problems": [dict(problem) for problem in getattr(error, "problems", ())]})
            if isinstance(error, Stop):
                details |= {"state": error.state, "questions": error.questions}
            kind = next(kind for kind in (Refusal, Stop, Fenced) if isinstance(error, kind)).__name__
            raise ApplicationError(redactor.text(str(error))[:2000], details, type=kind, non_retryable=True) from None
        except AskAgainIn as error:
            raise ApplicationError(
                redactor.text(str(error)), type="ModelUnavailable", next_retry_delay=error.delay
            ) from None
        except Exception as error:
            log.warning("attempt failed", attempt=attempt.number, exc_info=error)
            raise ApplicationError(redactor.text(str(error))[:2000], type=type(error).__name__) from None
