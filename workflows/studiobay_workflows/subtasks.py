"""Runs the subtasks that a tool has named, each as an activity on whichever media worker is free."""

import asyncio

from studiobay.acts.subtasks import Subtasks
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.messages.internal import SubtaskDone
from studiobay.messages.requests import SUBTASK_QUEUE, SUBTASK_SUFFIX
from studiobay_workflows.activity_calls import execute, raise_if_cancelled

_AT_ONCE = 32
"""Were all queued at once, another call's would wait for the last of them."""


async def run_subtasks(subtasks: Subtasks, summary: str) -> tuple[Json, ...]:
    """Gives their results. After a failure no more are begun: the call itself will meet the cause, and say it."""
    waiting, results = subtasks.each(), dict[int, Json]()

    async def work() -> None:
        while waiting:
            subtask = waiting.pop(0)
            activity, told = subtask.call.tool + SUBTASK_SUFFIX, f"{subtask.number} of {subtask.of}: {summary}"
            try:
                results[subtask.number] = (await execute(activity, subtask, SubtaskDone, told, SUBTASK_QUEUE)).result
            except Refusal:
                waiting.clear()
            raise_if_cancelled()

    raise_if_cancelled()
    for ending in await asyncio.gather(*(work() for _ in waiting[:_AT_ONCE]), return_exceptions=True):
        if ending:
            raise ending
    return tuple(result for _, result in sorted(results.items()))
