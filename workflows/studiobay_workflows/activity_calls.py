"""How workflow code calls an activity: the timeouts and retries, and refusals turned back into exceptions."""

import asyncio
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError, RetryState
from temporalio.workflow import ActivityCancellationType

from studiobay.acts.calls import Fenced, Stop
from studiobay.base.paging import In, Out
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import one_line, plain_in_markdown, shortened
from studiobay.messages.port import Port
from studiobay.messages.requests import MEDIA_TASK_QUEUE

# This is how long a dead worker's activity takes to move to another.
HEARTBEAT_TIMEOUT = timedelta(seconds=8)
CRASHES = 60
"""Attempts on top of a tool's own retries, for workers that die and a database that restarts."""


async def ask(port: Port[In, Out], request: In, summary: str = "", *, heavy: bool = False, attempts: int = 0) -> Out:
    """By default it is retried for ever: a run outwaits a database that is down."""
    return await execute(port.activity, request, port.gives, summary or port.summary, heavy=heavy, attempts=attempts)


async def execute(
    activity: str, request: Any, gives: type[Out], summary: str, *, heavy: bool, attempts: int, timeout_s: int = 86400
) -> Out:
    try:
        answer: Out = await workflow.execute_activity(
            activity,
            request,
            result_type=gives,
            summary=ui_text(summary),
            task_queue=MEDIA_TASK_QUEUE if heavy else None,
            start_to_close_timeout=timedelta(seconds=timeout_s),
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=RetryPolicy(
                initial_interval=timedelta(seconds=0.5),
                maximum_interval=timedelta(seconds=5),
                maximum_attempts=attempts,
            ),
            # Otherwise the effect could land after its inverse.
            cancellation_type=ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        )
    except ActivityError as error:
        raise _as_raised(error) from None
    return answer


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
