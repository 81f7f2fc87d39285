"""Asking Temporal about other runs, from inside an activity."""

from collections.abc import Iterable

from temporalio import activity
from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode


async def is_running(run: str) -> bool:
    try:
        description = await activity.client().get_workflow_handle(run).describe()
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return False
    return description.status is WorkflowExecutionStatus.RUNNING


async def input_of(run: str) -> list[object]:
    client = activity.client()
    started = await anext(client.get_workflow_handle(run).fetch_history_events(page_size=1))
    return await client.data_converter.decode(started.workflow_execution_started_event_attributes.input.payloads)


async def signal_all(runs: Iterable[str], signal: str, *args: object) -> int:
    """How many of them were still there to be told."""
    told = 0
    for run in runs:
        try:
            await activity.client().get_workflow_handle(run).signal(signal, args=args)
            told += 1
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
    return told
