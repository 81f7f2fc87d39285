"""Every change that the editor makes: a call on a `Session`, or the journal's undo or redo."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from studiobay.acts.decision import Line
from studiobay.acts.reports import Report
from studiobay.acts.requests import Count, Number
from studiobay.acts.sessions import CallReply
from studiobay.base.model import Json, digest
from studiobay.base.problems import Problem, Refusal
from studiobay_client import Session
from studiobay_worker.web.editor.dependencies import Body, ProjectName
from studiobay_worker.web.site import Site, TheSite

router = APIRouter()

_ANSWER_WITHIN_S = 10
"""Well inside any proxy's time limit. The page then asks again with the same key."""

_STALE = Problem(
    message="The project changed before that arrived, so it was not done.", hint="Look at it now, and do it again."
)

Token = Annotated[str, Field(pattern=r"^[0-9a-f]{8,32}$")]


class Keyed(Body):
    key: Token


class Sent(Keyed):
    tab: Token
    """Each open editor has a session of its own."""
    by: Line


class Call(Sent):
    tool: str
    args: Json
    expected_revision: Count


class Move(Sent):
    move: Literal["undo", "redo"]
    as_of: Count
    entry: Number | None = None


@router.post("/call", response_model=None)
async def call(site: TheSite, name: ProjectName, sent: Call) -> CallReply | Response:
    session = _session(site, name, sent)
    pending = site.calls.join(
        session,
        sent.key,
        sent.tool,
        lambda: session.call(sent.tool, sent.args, key=sent.key, expected_revision=sent.expected_revision),
    )
    done, _ = await asyncio.wait([pending.reply], timeout=_ANSWER_WITHIN_S)
    if not done:
        return Response(status_code=202)
    reply = pending.reply.result()
    is_stale = reply.state == "refused" and reply.revision not in (None, sent.expected_revision)
    return reply.model_copy(update={"problems": (_STALE,)}) if is_stale else reply


@router.post("/stop", status_code=204)
async def stop(site: TheSite, name: ProjectName, sent: Keyed) -> None:
    for pending in site.calls.of(name):
        if pending.key == sent.key:
            await pending.session.stop_calls(sent.key)


@router.post("/move")
async def move(site: TheSite, name: ProjectName, sent: Move) -> Report:
    send = site.studio.undo if sent.move == "undo" else site.studio.redo
    try:
        report = await send(name, entry=sent.entry, as_of=sent.as_of, by=sent.by, id=_run_id(sent, sent.key))
    except Refusal as refusal:
        is_stale = await site.store.read(name, lambda tx: tx.head.moves != sent.as_of)
        return Report(state="refused", problems=(_STALE,) if is_stale else tuple(refusal.problems))
    moved = "; ".join(act.summary for act in report.acts)
    return report.model_copy(update={"summary": f"{'undid' if sent.move == 'undo' else 'redid'}: {moved}"})


def _session(site: Site, project: str, sent: Sent) -> Session:
    return site.studio.session(project, actor=sent.by, id=_run_id(sent, project, sent.by))


def _run_id(sent: Sent, *parts: str) -> str:
    """By its start, a page knows its own work in the journal."""
    return f"editor-{sent.tab}-{digest(parts)[:8]}"
