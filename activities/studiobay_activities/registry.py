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

from studiobay.base.problems import Refusal
from studiobay.base.redaction import Redactor
from studiobay.messages import agents, internal, operations
from studiobay.messages.internal import Call, Fenced, Nothing, Notice, Outcome, Stop
from studiobay.messages.port import In, Out, Port
from studiobay.messages.requests import RunRequest
from studiobay.messages.status import Status
from studiobay_activities import heartbeat, uploads, webhook
from studiobay_activities.models import asking
from studiobay_activities.operations import branching, choosing, collecting, intervening, reading, walkback
from studiobay_activities.planning import compiling, second_attempts
from studiobay_activities.seam import gating, leasing, lifecycle, perform, reverse
from studiobay_activities.services import Services

log = structlog.get_logger()

Activity = Callable[..., Awaitable[Any]]


def activities(services: Services) -> list[Activity]:
    store = services.store
    serve = partial(activity_for, store.redactor)

    async def send_webhook(notice: Notice) -> Nothing:
        """A delivery can come a day late, and still says what is live at that moment."""
        if services.webhook:
            status = Status.model_validate(notice.status)
            record = await reading.read_run(store, services.media, RunRequest(run=status.run))
            notice = notice.model_copy(update={"status": record.update(status).model_dump(mode="json")})
            await asyncio.to_thread(webhook.send, services.webhook, notice)
        return Nothing()

    return [
        _tools(services),
        serve(internal.OPEN_RUN, partial(lifecycle.open_run, services)),
        serve(internal.ACQUIRE_LEASE, partial(leasing.acquire_lease, store)),
        serve(internal.RELEASE_LEASE, partial(leasing.release_lease, store)),
        serve(internal.RECALL_PLAN, partial(second_attempts.recall_plan, services)),
        serve(internal.COMPILE_PLAN, partial(compiling.compile_plan, services)),
        serve(internal.TEST_CONDITION, partial(compiling.test_condition, store)),
        serve(internal.ASK_TO_ACT, partial(perform.ask_to_act, services)),
        serve(internal.OPEN_GATE, partial(lifecycle.open_gate, services)),
        serve(internal.SETTLE_GATE, partial(gating.settle_gate, services)),
        serve(internal.RECORD_IGNORED, partial(gating.record_ignored, services)),
        serve(internal.CLOSE_RUN, partial(lifecycle.close_run, services)),
        serve(internal.CHOOSE_ACTS, partial(choosing.choose_acts, services)),
        serve(internal.UNDO_ACT, partial(reverse.undo_act, services)),
        serve(internal.REDO_ACT, partial(reverse.redo_act, services)),
        serve(internal.PLAN_WALKBACK, partial(walkback.plan_walkback, store)),
        serve(internal.SEND_WEBHOOK, send_webhook),
        serve(agents.ASK_MODEL, partial(asking.ask_model, services)),
        serve(agents.LOOK_AT_CUT, partial(asking.look_at_cut, services)),
        serve(operations.SNAPSHOT, partial(branching.snapshot, store)),
        serve(operations.FORK, partial(branching.fork, store)),
        serve(operations.HALT, partial(intervening.halt, store)),
        serve(operations.RESOLVE, partial(intervening.resolve, store)),
        serve(operations.LIST_RUNS, partial(intervening.list_runs, store)),
        serve(operations.COLLECT, partial(collecting.collect, services)),
        serve(operations.UPLOAD, partial(uploads.receive, services.media)),
        serve(operations.CHECK_PLAN, partial(compiling.check_plan, services)),
        *(serve(port, answer) for port, answer in reading.answers(store, services.media).items()),
    ]


def activity_for(redactor: Redactor, port: Port[In, Out], serve: Callable[[In], Out | Awaitable[Out]]) -> Activity:
    """A function that is not async runs in a thread."""

    async def run(request: Any) -> Any:
        with _crossing(redactor, project=getattr(getattr(request, "lease", request), "project", None)):
            if inspect.iscoroutinefunction(serve):
                return await serve(request)
            return await asyncio.to_thread(serve, request)

    run.__annotations__ = {"request": port.takes, "return": port.gives}
    return activity.defn(name=port.activity)(run)


def _tools(services: Services) -> Activity:
    """Takes every activity type that is not a port, so a tool that this worker lacks is refused and not retried."""

    @activity.defn(dynamic=True)
    async def run(args: Sequence[RawValue]) -> Outcome:
        if (name := activity.info().activity_type).startswith("studiobay."):
            raise ApplicationError(f"This worker does not serve {name}; another may")
        call = activity.payload_converter().from_payload(args[0].payload, Call)
        with _crossing(services.store.redactor, project=call.lease.project, step=call.step.id):
            return await perform.perform(services, call)

    return run


@contextmanager
def _crossing(redactor: Redactor, **bound: str | None) -> Iterator[None]:
    """Whatever leaves an activity as an error enters history, so it leaves redacted, and without its causes."""
    bound = {name: value for name, value in bound.items() if value}
    with structlog.contextvars.bound_contextvars(run=activity.info().workflow_id, **bound), heartbeat.beating():
        try:
            yield
        except (Refusal, Stop, Fenced) as error:
            details = redactor.data({"problems": [dict(problem) for problem in getattr(error, "problems", ())]})
            if isinstance(error, Stop):
                details |= {"state": error.state, "questions": error.questions}
            kind = next(kind for kind in (Refusal, Stop, Fenced) if isinstance(error, kind)).__name__
            raise ApplicationError(redactor.text(str(error))[:2000], details, type=kind, non_retryable=True) from None
        except ApplicationError as error:
            retrying: dict[str, Any] = {
                "non_retryable": error.non_retryable,
                "next_retry_delay": error.next_retry_delay,
            }
            raise ApplicationError(redactor.text(error.message)[:2000], type=error.type, **retrying) from None
        except Exception as error:
            log.warning("attempt failed", attempt=activity.info().attempt, exc_info=error)
            raise ApplicationError(redactor.text(str(error))[:2000], type=type(error).__name__) from None
