"""Every workflow that is one activity: snapshots, forks, the kill switch, and all that can be read."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from temporalio import workflow
from temporalio.common import RawValue

from studiobay.base.problems import Refusal, Reply
from studiobay.base.spelling import did_you_mean
from studiobay.messages.operations import SINGLE_STEP, WORKFLOWS
from studiobay_workflows.activity_calls import ask
from studiobay_workflows.inputs import one_object
from studiobay_workflows.waits import Waits


@workflow.defn(dynamic=True)
class SingleStep(Waits):
    """It also takes any misspelt workflow type, which would otherwise wait for a worker for ever."""

    @workflow.run
    async def run(self, raw: Sequence[RawValue]) -> BaseModel:
        name = workflow.info().workflow_type
        args: list[Any] = workflow.payload_converter().from_payloads([value.payload for value in raw])
        try:
            if (port := next((port for port in SINGLE_STEP if port.name == name), None)) is None:
                raise Refusal(f"There is no workflow `{name}`.", did_you_mean(name, (port.name for port in WORKFLOWS)))
            reply: BaseModel = await ask(port, one_object(port.takes, args or [{}]))
        except Refusal as refusal:
            return Reply(state="refused", problems=tuple(refusal.problems))
        return reply
