"""Every call of every tool:  guards ─▶ journal the inverse ─▶ act ─▶ commit with audit.

Any number of attempts may pass through here, even side by side. They share the first one's inverse, and only one
of them commits.
"""

import asyncio
from dataclasses import replace
from typing import Any

import structlog
from temporalio import activity

from studiobay.acts.guards import Verdict
from studiobay.acts.journal import Entry, EntryState, Inverse
from studiobay.acts.rules import WALKBACK
from studiobay.acts.tool import Effect, OutcomeUnknown, Postponed, Tool
from studiobay.base.problems import Problem, Refusal
from studiobay.messages.internal import Call, Fenced, Outcome, superseded
from studiobay_activities import faults
from studiobay_activities.operations.walkback import Walkback
from studiobay_activities.seam.context import ActContext, LateContext
from studiobay_activities.seam.facts import run_facts
from studiobay_activities.seam.first_commit import Act, first_commit
from studiobay_activities.seam.guarding import enforce
from studiobay_activities.seam.second_commit import count_failure, give_up, second_commit
from studiobay_activities.services import Services
from studiobay_activities.store import journal

log = structlog.get_logger()


async def perform(services: Services, call: Call) -> Outcome:
    tool = installed(services, call.step.tool, call.step.version)
    faults.reach("before_inverse", tool.name)
    act = await _begin(services, call, tool, only_ask=False)
    if isinstance(act, Outcome):
        outcome = act
    elif act.entry.state is EntryState.PREPARED:
        faults.reach("after_inverse", tool.name)
        outcome = await _carry_out(services, call, tool, act)
    else:
        outcome = _outcome(services, call, act.entry)
    quick_edit = outcome.kind == "done" and tool.effect is Effect.EDIT and not tool.heavy and not call.step.cost
    return outcome if quick_edit else await _with_facts(services, call, outcome)


async def ask_to_act(services: Services, call: Call) -> Outcome:
    """As far as the gate, so that a tool's own activity appears in history only once it may act."""
    act = await _begin(services, call, installed(services, call.step.tool, call.step.version), only_ask=True)
    return await _with_facts(services, call, act if isinstance(act, Outcome) else Outcome(kind="cleared"))


def installed(services: Services, name: str, version: int | None = None) -> Tool[Any]:
    tool = Walkback(services.store) if name == WALKBACK else services.tools.get(name)
    if tool is None:
        raise Refusal(f"This worker has no tool `{name}`.", "Install it, or list it under `plugins` in the settings.")
    if version not in (None, tool.version):
        message = f"This step is pinned to version {version} of `{name}`, and this worker has version {tool.version}."
        raise Refusal(message, "Start a new run, or a worker with that version.")
    return tool


async def _begin(services: Services, call: Call, tool: Tool[Any], *, only_ask: bool) -> Act | Outcome:
    draft = None
    while True:
        act = await asyncio.to_thread(first_commit, services, call, tool, draft, only_ask=only_ask)
        if isinstance(act, Verdict):
            enforce(act, call.step.id)
        elif isinstance(act, Outcome) or act.committed:
            return act
        else:
            draft = await _with_groundwork(services, call, tool, act)


async def _with_groundwork(services: Services, call: Call, tool: Tool[Any], draft: Act) -> Act:
    ctx = ActContext(services, call.lease, draft.entry, draft.cells, draft.footprint)
    try:
        subject = await tool.subject(draft.args, ctx) if draft.gate else {}
        outside = await tool.prepare(draft.args, ctx) if tool.effect is Effect.OUTSIDE else None
    except Exception as error:
        if isinstance(error, Refusal) or activity.info().attempt <= call.step.retries:
            raise
        raise Refusal.of([failure(error)]) from error
    inverse = Inverse(revision=draft.entry.inverse.revision, outside=outside)
    return replace(draft, entry=draft.entry.model_copy(update={"subject": subject, "inverse": inverse}))


async def _carry_out(services: Services, call: Call, tool: Tool[Any], act: Act) -> Outcome:
    ctx = ActContext(services, call.lease, act.entry, act.cells, act.footprint)
    try:
        try:
            done = await tool.run(act.args, ctx)
        except (Fenced, Refusal, Postponed, OutcomeUnknown):
            raise
        except Exception as error:
            if await _failures(services, call, act) <= call.step.retries:
                raise
            log.exception("tool failed")
            return await _give_up(services, call, tool, ctx, act, [failure(error)], certain=False)
        faults.reach("after_effect", tool.name)
        entry = await asyncio.to_thread(second_commit, services.store, call.lease, act, ctx.project, done)
    except Postponed as postponed:
        return Outcome(kind="postponed", summary=services.store.redactor.text(str(postponed)), until=postponed.until)
    except OutcomeUnknown as unknown:
        return await _give_up(services, call, tool, ctx, act, [Problem(message=str(unknown))], certain=False)
    except Refusal as refusal:
        return await _give_up(services, call, tool, ctx, act, refusal.problems, certain=True)
    if tool.effect is Effect.OUTSIDE and entry.state is not EntryState.APPLIED:
        # This attempt was asleep while its act was compensated, so its effect may have landed after the inverse.
        late = LateContext(services, call.lease, act.entry, act.cells, act.footprint)
        await late.confirm()
        await tool.undo(late.inverse, late)
    faults.reach("after_commit", tool.name)
    log.info(entry.summary, entry=entry.number)
    return _outcome(services, call, entry)


async def _failures(services: Services, call: Call, act: Act) -> int:
    if act.entry.effect is Effect.READ:
        return activity.info().attempt
    return await asyncio.to_thread(count_failure, services.store, call.lease, act)


async def _give_up(
    services: Services, call: Call, tool: Tool[Any], ctx: ActContext, act: Act, problems: list[Problem], certain: bool
) -> Outcome:
    problems = [Problem.model_validate(services.store.redactor.data(dict(problem))) for problem in problems]
    if tool.effect is Effect.READ:
        raise Refusal.of(problems)
    if tool.effect is Effect.OUTSIDE:
        await ctx.confirm()
        try:
            await tool.undo(ctx.inverse, ctx)
        except Exception as error:
            raise Refusal.of(problems) from error  # The entry stays prepared, for compensation to take back.

    def commit() -> Entry:
        with services.store.writing(call.lease.project) as tx:
            return give_up(tx, journal.by_number(tx, act.entry.number), problems, certain=certain)

    return _outcome(services, call, await asyncio.to_thread(commit))


def _outcome(services: Services, call: Call, entry: Entry) -> Outcome:
    """The same entry always gives the same answer, to the first attempt and to any other."""
    if entry.state is EntryState.UNKNOWN:
        return Outcome(kind="unknown", entry=entry.number, summary=" ".join(map(str, entry.problems)))
    if entry.problems and entry.state in (EntryState.ABORTED, EntryState.APPLIED):
        raise Refusal.of(list(entry.problems))
    if entry.state is not EntryState.APPLIED and not call.authority.is_agent:
        raise superseded(call.lease.project)
    number = None if entry.effect is Effect.READ else entry.number
    return Outcome(kind="done", summary=entry.summary, entry=number, result=entry.result, changed=bool(entry.changed))


async def _with_facts(services: Services, call: Call, outcome: Outcome) -> Outcome:
    facts = await run_facts(services.store, services.media, call.lease, with_live=call.step.gate is not None)
    return outcome.model_copy(update={"facts": facts})


def failure(error: Exception) -> Problem:
    if isinstance(error, OSError) and error.strerror:
        return Problem(message=f"{error.strerror}.", hint="Mend that on the worker's machine, then try again.")
    return Problem(message=f"{type(error).__name__}: {error}", hint="The worker's log has more.")
