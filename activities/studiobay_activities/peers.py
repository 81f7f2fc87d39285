"""Asking Temporal about other runs, from inside an activity."""

from collections.abc import Iterable

from temporalio import activity
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from studiobay.messages.internal import CLOSE_RUN, SETTLE_GATE
from studiobay.messages.operations import COMPENSATION

_STUCK_AFTER_ATTEMPTS = 3


async def is_running(run: str) -> bool:
    return await _running(run) is not None


async def may_be_ending(run: str) -> bool:
    """Whether a run that was waiting has been woken, and has yet to go back to rest, to work, or to its end.

    Temporal records a cancel or a signal before its sender hears back, so this is true from that moment on.
    """
    if (description := await _running(run)) is None:
        return False
    raw = description.raw_description
    return (
        (raw.HasField("pending_workflow_task") and raw.pending_workflow_task.attempt <= _STUCK_AFTER_ATTEMPTS)
        or any(it.activity_type.name in (SETTLE_GATE.activity, CLOSE_RUN.activity) for it in raw.pending_activities)
        or any(child.workflow_type_name == COMPENSATION.name for child in raw.pending_children)
    )


async def _running(run: str) -> WorkflowExecutionDescription | None:
    try:
        description = await activity.client().get_workflow_handle(run).describe()
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return None
    return description if description.status is WorkflowExecutionStatus.RUNNING else None


async def input_of(run: str) -> list[object]:
    client = activity.client()
    started = await anext(client.get_workflow_handle(run).fetch_history_events(page_size=1))
    return await client.data_converter.decode(started.workflow_execution_started_event_attributes.input.payloads)


async def signal_all(runs: Iterable[str], signal: str, *args: object, client: Client | None = None) -> int:
    """How many of them were still there to be told."""
    told = 0
    for run in runs:
        try:
            await (client or activity.client()).get_workflow_handle(run).signal(signal, args=args)
            told += 1
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
    return told
