"""Runs the subtasks that a tool has named, each as an activity on whichever media worker is free."""

import asyncio
from datetime import timedelta

from temporalio import workflow

from studiobay.acts.subtasks import Subtask, Subtasks
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.messages.internal import FIND_FREE_WORKER, Nothing, SubtaskDone, subtask_id
from studiobay.messages.requests import SUBTASK_QUEUE, SUBTASK_SUFFIX
from studiobay_workflows.activity_calls import execute, raise_if_cancelled

_LONGEST_WAIT = timedelta(seconds=5)
"""The queue is first come, first served. A call that would wait behind another's subtasks does without its own."""


async def run_subtasks(subtasks: Subtasks, summary: str) -> tuple[Json, ...]:
    """Gives the results of those that ran. A failure ends the others: the call will meet its cause, and say it."""
    call = workflow.uuid4().hex[:8]
    tasks: list[asyncio.Task[Json | None]] = []

    async def run(subtask: Subtask) -> Json | None:
        activity, told = subtask.call.tool + SUBTASK_SUFFIX, f"{subtask.number} of {subtask.of}: {summary}"
        try:
            id = subtask_id(call, subtask.number, subtask.of)
            return (await execute(activity, subtask, SubtaskDone, told, SUBTASK_QUEUE, activity_id=id)).result
        except Refusal:
            for task in tasks:
                if task is not asyncio.current_task():
                    task.cancel()
            return None

    raise_if_cancelled()
    if await _has_a_free_worker():
        raise_if_cancelled()
        tasks += [asyncio.create_task(run(subtask)) for subtask in subtasks.each()]
    endings = await asyncio.gather(*tasks, return_exceptions=True)
    raise_if_cancelled()
    return tuple(ending for ending in endings if isinstance(ending, dict))


async def _has_a_free_worker() -> bool:
    port = FIND_FREE_WORKER
    try:
        await execute(
            port.activity, Nothing(), Nothing, port.summary, SUBTASK_QUEUE, schedule_to_start_timeout=_LONGEST_WAIT
        )
    except Refusal:
        return False
    return True
