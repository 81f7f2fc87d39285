"""Calling one of the workflows that end by themselves."""

import re
import secrets

from pydantic import BaseModel
from temporalio.client import Client

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.messages.port import In, Out, Port
from studiobay.messages.replies import Reply
from studiobay.messages.requests import TASK_QUEUE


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
