"""How workflow code calls an activity: the timeouts and retries, and refusals turned back into exceptions."""

import asyncio
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError, RetryState
from temporalio.workflow import ActivityCancellationType

from studiobay.acts.calls import BusyOutside, Fenced, Stop
from studiobay.base.paging import In, Out
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import one_line, plain_in_markdown, shortened
from studiobay.messages.port import Port
from studiobay.messages.requests import MEDIA_TASK_QUEUE
from studiobay.messages.status import Waiting
from studiobay_workflows.waits import waits

# This is how long a dead worker's activity takes to move to another.
HEARTBEAT_TIMEOUT = timedelta(seconds=8)
_LOST_WORKERS = 60
"""Attempts on top of a tool's own retries. Only work that kills its worker each time should use them up."""
_LONGEST_ATTEMPT = timedelta(days=30)
"""The engine holds a tool to its own limit, and an attempt waits out an outage of the store where it is."""
_LONGEST_PAUSE_S = 30


async def ask(port: Port[In, Out], request: In, summary: str = "", *, heavy: bool = False) -> Out:
    return await execute(port.activity, request, port.gives, summary or port.summary, queue_for(heavy))


def queue_for(is_heavy: bool) -> str | None:
    """None is the workflow's own."""
    return MEDIA_TASK_QUEUE if is_heavy else None


async def execute(
    activity: str, request: Any, gives: type[Out], summary: str, queue: str | None, retries: int = 0, **options: Any
) -> Out:
    """The activity counts its own failures, and ends them with a refusal. `options` are Temporal's."""
    told, pause = waits(), 0.25
    while True:
        try:
            answer: Out = await workflow.execute_activity(
                activity,
                request,
                result_type=gives,
                summary=ui_text(summary),
                task_queue=queue,
                start_to_close_timeout=_LONGEST_ATTEMPT,
                heartbeat_timeout=HEARTBEAT_TIMEOUT,
                retry_policy=RetryPolicy(
                    initial_interval=timedelta(seconds=0.5),
                    maximum_interval=timedelta(seconds=5),
                    maximum_attempts=retries + _LOST_WORKERS,
                ),
                # Otherwise the effect could land after its inverse.
                cancellation_type=ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
                **options,
            )
            return answer
        except ActivityError as error:
            if not isinstance(busy := error.cause, ApplicationError) or busy.type != BusyOutside.__name__:
                raise _as_raised(error) from None
        finally:
            told.outage = ""
        raise_if_cancelled()
        # Not in the activity, which may be in one of the few slots for media that the other project needs.
        told.turn = Waiting(note=busy.message)
        try:
            await workflow.sleep(pause := min(1.5 * pause, _LONGEST_PAUSE_S), summary=ui_text(busy.message))
        finally:
            told.turn = Waiting()


def raise_if_cancelled() -> None:
    """Before waiting on: an activity that finishes anyway swallows its cancellation."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


def unforeseen(error: Exception) -> Refusal:
    """Left to Temporal, a fault in workflow code would be tried again for ever, with the project held."""
    workflow.logger.exception("giving up")
    return Refusal(f"{type(error).__name__}: {error}.", "The worker's log has the traceback.")


def ui_text(text: str, most: int = 150) -> str:
    """The web UI reads summaries as Markdown, and the server takes at most 400 bytes of one."""
    escaped = plain_in_markdown(shortened(one_line(text), most))
    return escaped.encode()[: most * 2].decode(errors="ignore")


def _as_raised(error: ActivityError) -> BaseException:
    cause = error.cause
    if isinstance(cause, CancelledError):
        return asyncio.CancelledError()
    if isinstance(cause, ApplicationError) and cause.type in (Refusal.__name__, Stop.__name__, Fenced.__name__):
        details = cause.details[0]
        problems = [Problem.model_validate(problem) for problem in details["problems"]]
        if cause.type == Stop.__name__:
            return Stop(details["state"], *problems, questions=tuple(details["questions"]))
        return Refusal.of(problems) if problems else Fenced(cause.message)
    if error.retry_state is RetryState.CANCEL_REQUESTED:
        return asyncio.CancelledError()  # Its worker was dead or frozen, and never heard.
    return Refusal(f"It kept failing: {cause}.", "The worker's log has more.")
