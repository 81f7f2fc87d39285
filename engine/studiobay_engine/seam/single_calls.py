"""A session's call: its key, its arguments, the act, and the reply that is kept."""

import asyncio
from contextlib import suppress
from itertools import count
from typing import Any

from studiobay.acts.calls import Attempt, Busy, CallStep, Fenced, Lease, Stop
from studiobay.acts.journal import Entry, EntryState
from studiobay.acts.project import Project
from studiobay.acts.sessions import CallReply, CallRequest, SessionCall
from studiobay.acts.tool import Effect, Forecast, Tool
from studiobay.base.model import Input, digest
from studiobay.base.problems import Refusal, parse
from studiobay.base.source import without_folders
from studiobay.base.spelling import did_you_mean
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.failures import not_retried
from studiobay_engine.seam.open_act import SingleCall
from studiobay_engine.seam.perform import perform
from studiobay_engine.seam.recovery import recover
from studiobay_engine.seam.time_limits import LOOKING_AHEAD_S, in_time
from studiobay_engine.store import cells, journal, leases, publications, replies
from studiobay_engine.store.database import NoProject, Tx, create_project, project_exists, project_names


async def call(engine: Components, asked: SessionCall, attempt: Attempt) -> CallReply:
    """One attempt, as for `perform`. But a refusal is a reply, and only `Busy` and `SubtasksFirst` say to ask again."""
    try:
        planned = await in_time(asked.request.tool, LOOKING_AHEAD_S, asyncio.to_thread(_planned, engine, asked))
        if isinstance(planned, CallReply):
            return planned
        outcome = await perform(engine, planned, attempt)
        return CallReply.of(outcome)
    except Fenced:
        raise Busy from None
    except (Refusal, Stop) as error:
        reply = CallReply.of_error(error)
        reply = reply.model_copy(update={"problems": tuple(engine.store.redactor.problems(reply.problems))})
    with suppress(NoProject):
        if await engine.store.read(asked.project, lambda tx: tx.head.holder == asked.run):
            await recover(engine, asked.project)
        return await engine.store.write(asked.project, _keep, asked, _fingerprint(engine, asked.request), reply)
    return reply


def step_id(asked: SessionCall) -> str:
    return f"call-{asked.key[:12]}"


def _keep(tx: Tx, asked: SessionCall, fingerprint: str, reply: CallReply) -> CallReply:
    reply = reply.model_copy(update={"revision": tx.head.revision})
    return replies.first(tx, asked.key, fingerprint, asked.run, step_id(asked), reply)


def _planned(engine: Components, asked: SessionCall) -> SingleCall | CallReply:
    """The tool's `foresee` may be slow, so it runs outside any transaction, and the first commit checks `as_of`."""
    request, fingerprint = asked.request, _fingerprint(engine, asked.request)
    try:
        with engine.store.reading(asked.project) as tx:
            if reply := replies.find(tx, asked.key, fingerprint):
                return reply
            tool, head = _tool(engine, request.tool), tx.head
            key, begun = _act_key(tx, asked.key, fingerprint)
            if tool.effect.is_act and not begun:
                leases.check_free(tx)
            looks_ahead = type(tool).foresee is not Tool.foresee
            # What is no act goes on with the project as it was asked about, whatever was done during its subtasks.
            revision = head.revision if tool.effect.is_act or asked.split_at is None else asked.split_at
            forecast = Forecast(cells.project_at(tx, revision), publications.listed(tx) if looks_ahead else ())
    except NoProject:
        if not _made_project(engine, asked):
            raise
        return _planned(engine, asked)
    if not begun and request.expected_revision not in (None, revision):
        # It is not kept: revisions only rise, so a repeat is refused again, and one that has caught up may go on.
        message = f"{head.name} is at revision {head.revision}, not {request.expected_revision}."
        return CallReply.of_error(Refusal(message, "Look at it again, and send the call anew."), head.revision)
    args = begun.args if begun else _settled(engine, asked, forecast).model_dump(mode="json", exclude_unset=True)
    return SingleCall(
        lease=Lease(run=asked.run, project=asked.project, epoch=-1, since=head.revision),
        step=CallStep(
            id=step_id(asked), place=(0,), tool=tool.name, version=tool.version, args=args, retries=tool.retries
        ),
        authority=asked.authority,
        repeats=asked.repeats if asked.repeats_at in (None, head.revision) else 0,
        act_key=key,
        reply_key=asked.key,
        fingerprint=fingerprint,
        revision=revision,
        as_of=head.moves,
        may_split=asked.may_split,
        subtask_results=asked.subtask_results,
    )


def _fingerprint(engine: Components, request: CallRequest) -> str:
    """The same for every spelling of a call: 90, "90" and "1:30" are one time."""
    with suppress(KeyError, Refusal):
        args = parse(engine.tools[request.tool].Args, request.args or {})
        return digest([request.tool, without_folders(args.model_dump(mode="json", exclude_defaults=True))])
    return request.fingerprint


def _act_key(tx: Tx, key: str, fingerprint: str) -> tuple[str, Entry | None]:
    """An act that recovery took back is made anew, under a key that no outside service has seen."""
    for tries in count():
        act_key = digest([tx.project, tx.head.created_at, key, fingerprint, tries])
        entry = journal.by_key(tx, act_key)
        if entry is None or entry.state is not EntryState.ABORTED or entry.problems:
            break
    return act_key, entry


def _tool(engine: Components, name: str) -> Tool[Any, Any]:
    offered = [name for name, tool in engine.tools.items() if not tool.agents_only]
    if name not in offered:
        is_an_operation = name in ("undo", "redo", "walkback", "fork", "snapshot")
        hint = f"`{name}` is a command of its own, and no tool." if is_an_operation else did_you_mean(name, offered)
        raise Refusal(f"There is no tool `{name}`.", hint)
    return engine.tools[name]


def _settled(engine: Components, asked: SessionCall, forecast: Forecast) -> Input:
    """A call that lacks a permission goes to the guards as it is, and never learns whether a file is there."""
    tool = engine.tools[asked.request.tool]
    args = parse(tool.Args, asked.request.args or {})
    with not_retried():
        is_denied = asked.authority.narrowed(may=engine.limits.agents_may).lacks(tool.permissions_needed(args))
        settled: Input = args if is_denied else tool.foresee(args, forecast)
        tool.footprint(settled)
    return settled


def _made_project(engine: Components, asked: SessionCall) -> bool:
    """Only a call that could work on an empty project makes one, so that a misspelt name seldom does."""
    tool = _tool(engine, asked.request.tool)
    args = _settled(engine, asked, Forecast(Project(asked.project, 0, {})))
    if tool.effect is Effect.DERIVE or tool.footprint(args).needs:
        return False
    with engine.store.catalogue() as db:
        if any(name != asked.project and name.casefold() == asked.project.casefold() for name in project_names(db)):
            return False
        if not project_exists(db, asked.project):
            create_project(db, asked.project, asked.run)
    return True
