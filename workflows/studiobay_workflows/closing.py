"""Ending a workflow in good order, whatever is asked of it meanwhile."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from temporalio import workflow

from studiobay.problems import M
from studiobay.seam import CLOSE_RUN, Closing
from studiobay_workflows.calling import ask

T = TypeVar("T")


async def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` through a cancellation of the workflow, which arrives at most once."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        if workflow.cancellation_reason() is None:
            raise  # The worker is only evicting the workflow from its cache.
        return await task


async def close_run(project: str, result: M) -> M:
    """Gives the result that the store holds, which after a reset is the one from before it."""
    closing = Closing(run=workflow.info().workflow_id, project=project, result=result.model_dump(mode="json"))
    return type(result).model_validate((await ask(CLOSE_RUN, closing)).result)
