"""`Session`: one call at a time, each an update whose result is the reply."""

import asyncio
from contextlib import nullcontext, suppress
from datetime import timedelta
from typing import Any

from temporalio import workflow

from studiobay.acts.calls import SESSION, Failed, RepeatCounter, RunId
from studiobay.acts.sessions import CallReply, CallRequest, SessionCall, SessionRequest
from studiobay.base.model import Model
from studiobay.base.problems import Refusal, Reply
from studiobay.messages.internal import AWAIT_TURN, CLOSE_SESSION, OPEN_SESSION, CallAnswer, SessionOpened, ToolTraits
from studiobay.messages.operations import CALL, CLOSE
from studiobay.messages.replies import SessionEnd
from studiobay_workflows.activity_calls import CRASHES, ask, execute
from studiobay_workflows.closing import uncancellable
from studiobay_workflows.inputs import one_object

_CALLS_A_RUN = 200
"""Then it continues as new, so that a worker which has to replay it never has much to read."""
_ACTIVITY_TIMEOUT_S = 8 * 86400
"""The engine holds each attempt to its tool's own limit."""


class _Carried(Model):
    """From before a continue-as-new."""

    calls: int = 0
    repeats: RepeatCounter = RepeatCounter()


@workflow.defn(name=SESSION)
class Session:
    @workflow.init
    def __init__(self, *args: Any) -> None:
        is_continued = workflow.info().continued_run_id is not None and len(args) == 2
        carried = _Carried.model_validate(args[1]) if is_continued else _Carried()
        self._given = args[:1] if is_continued else args
        self._calls, self._earlier_calls, self._repeats = carried.calls, carried.calls, carried.repeats
        self._opened: tuple[SessionRequest, SessionOpened] | Refusal | None = None
        self._acting = asyncio.Lock()
        self._is_closed = False
        self._last_active = workflow.now()

    @workflow.run
    async def run(self, *_: Any) -> SessionEnd | Reply:
        try:
            request = one_object(SessionRequest, self._given)
            id = RunId(run=workflow.info().workflow_id, project=request.project)
            self._opened = request, await uncancellable(ask(OPEN_SESSION, id))
        except Refusal as refusal:
            self._opened = refusal
            await uncancellable(workflow.wait_condition(workflow.all_handlers_finished))
            return Reply(state="refused", problems=tuple(refusal.problems))
        try:
            if await self._until_full(timedelta(seconds=request.idle_timeout_s)):
                workflow.continue_as_new(args=[*self._given, _Carried(calls=self._calls, repeats=self._repeats)])
        except asyncio.CancelledError:
            if workflow.cancellation_reason() is None:
                raise  # The worker is only evicting the workflow from its cache.
        await uncancellable(self._end(id))
        return SessionEnd(project=request.project, calls=self._calls)

    async def _until_full(self, idle: timedelta) -> bool:
        """False if the session is to end instead. Its one timer is set again when it fires, and not at each call."""

        def is_full() -> bool:
            is_long = (
                self._calls - self._earlier_calls >= _CALLS_A_RUN or workflow.info().is_continue_as_new_suggested()
            )
            return is_long and workflow.all_handlers_finished()

        while not self._is_closed and workflow.cancellation_reason() is None:
            left = self._last_active + idle - workflow.now() if workflow.all_handlers_finished() else idle
            if left <= timedelta(0):
                break
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    lambda: self._is_closed or is_full(),
                    timeout=max(left, timedelta(milliseconds=1)),
                    timeout_summary="End when idle",
                )
                return not self._is_closed
        return False

    async def _end(self, id: RunId) -> None:
        """A call that arrives meanwhile is still answered."""
        await workflow.wait_condition(workflow.all_handlers_finished)
        await ask(CLOSE_SESSION, id)
        await workflow.wait_condition(workflow.all_handlers_finished)

    @workflow.update(name=CALL.name)
    async def call(self, *args: Any) -> CallReply:
        await workflow.wait_condition(lambda: self._opened is not None)
        self._calls += 1
        try:
            if not isinstance(self._opened, tuple):
                raise self._opened or Refusal("The session did not open.")
            return await self._call(*self._opened, one_object(CallRequest, args))
        except Refusal as refusal:
            return CallReply.of_error(refusal)
        finally:
            self._last_active = workflow.now() if workflow.in_workflow() else self._last_active

    async def _call(self, session: SessionRequest, opened: SessionOpened, request: CallRequest) -> CallReply:
        id, update = workflow.info().workflow_id, workflow.current_update_info()
        assert update
        tool = opened.tools.get(request.tool, ToolTraits())
        # Acts keep the order in which they came. A render or a read neither waits for them nor holds them up.
        async with self._acting if tool.is_act else nullcontext():
            repeats = self._repeats.before(request.fingerprint) if session.agent else 0
            who = {"run": id, "project": session.project, "authority": session.authority(id)}
            asked = SessionCall(request=request, id=update.id, repeats=repeats, **who)
            while (reply := await _attempted(asked, tool, is_known=request.tool in opened.tools)) is None:
                await ask(AWAIT_TURN, RunId(run=id, project=session.project))
            if reply.entry and session.agent:
                self._repeats.changed_by(request.fingerprint)
            return reply

    @workflow.signal(name=CLOSE.name)
    def close(self, *_: Any) -> None:
        self._is_closed = True


async def _attempted(asked: SessionCall, tool: ToolTraits, *, is_known: bool) -> CallReply | None:
    request = asked.request
    summary = " ".join([request.tool, *(f"{name}={value}" for name, value in (request.args or {}).items())])
    options = {"attempts": tool.retries + CRASHES, "timeout_s": _ACTIVITY_TIMEOUT_S}
    try:
        answer = await execute(
            request.tool if is_known else "call", asked, CallAnswer, summary, heavy=tool.heavy, **options
        )
    except Refusal as refusal:
        raise Failed.of(refusal.problems) from None  # The engine's own refusals are replies.
    return answer.reply
