"""Calling one of the workflows that end by themselves."""

import json
import re
import secrets
from functools import partial

from pydantic import BaseModel
from temporalio.client import Client
from temporalio.service import RPCStatusCode

from studiobay.base.model import Json
from studiobay.base.paging import In, Out, whole
from studiobay.base.problems import Refusal, Reply, parse
from studiobay.messages.operations import READ_RESULT
from studiobay.messages.port import Port
from studiobay.messages.requests import TASK_QUEUE, ResultRequest

NO_WORKER = (RPCStatusCode.FAILED_PRECONDITION, RPCStatusCode.DEADLINE_EXCEEDED, RPCStatusCode.CANCELLED)
PASSING = (*NO_WORKER, RPCStatusCode.UNAVAILABLE, RPCStatusCode.RESOURCE_EXHAUSTED, RPCStatusCode.UNKNOWN)


def plain(message: BaseModel) -> Json:
    """Only what was given, as JSON's own types, so that it needs no particular data converter."""
    return message.model_dump(mode="json", exclude_unset=True)


async def answer(temporal: Client, port: Port[In, Out], request: In) -> Json:
    id = f"{re.sub(r'(?<=.)(?=[A-Z])', '-', port.name).lower()}-{secrets.token_hex(6)}"
    reply: Json = await temporal.execute_workflow(
        port.name, plain(request), id=id, task_queue=TASK_QUEUE, static_summary=port.summary
    )
    return reply


async def call(temporal: Client, port: Port[In, Out], request: In) -> Out:
    reply = await answer(temporal, port, request)
    if reply["state"] == "refused":
        raise Refusal.of(list(Reply.model_validate(reply).problems))
    return port.gives.model_validate(reply)


async def whole_result(temporal: Client, run: str, step: str) -> Json:
    page = await whole(partial(call, temporal, READ_RESULT), parse(ResultRequest, {"run": run, "step": step}))
    result: Json = json.loads("".join(page.parts))
    return result
