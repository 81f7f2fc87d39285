"""The base of the built-in tools."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from studiobay.acts.tool import A, Tool, V
from studiobay_activities.concurrency.loops import on_own_loop, shared

_Method = Callable[..., Coroutine[Any, Any, Any]]


class BuiltInTool(Tool[A, V]):
    """Each call of a method that works on the project has an event loop to itself, and may compute for any time."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in vars(cls).keys() & {"subject", "prepare", "run", "subtasks", "run_subtask"}:
            setattr(cls, name, _off_the_workers_loop(vars(cls)[name]))


def _off_the_workers_loop(method: _Method) -> _Method:
    @wraps(method)
    async def call(*arguments: Any) -> Any:
        *others, ctx = arguments
        return await on_own_loop(method(*others, shared(ctx, media=shared(ctx.media))))

    return call
