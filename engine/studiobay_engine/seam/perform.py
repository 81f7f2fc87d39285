"""Every call of every tool:  guards ─▶ journal the inverse ─▶ act ─▶ commit with audit.

Any number of attempts may pass through here, even side by side. They share the first one's inverse, and only one
of them commits.
"""

import asyncio
from dataclasses import replace

from pydantic_core import to_jsonable_python

from studiobay.acts.calls import Attempt, Call, Failed, Fenced, Outcome
from studiobay.acts.guards import Verdict
from studiobay.acts.journal import Entry, EntryState
from studiobay.acts.project import derived_kinds
from studiobay.acts.tool import Done, Effect, OutcomeUnknown, Postponed
from studiobay.base.problems import Problem, Refusal
from studiobay_engine.seam import faults
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.context import ActContext, LateContext
from studiobay_engine.seam.failures import failure, log
from studiobay_engine.seam.first_commit import first_commit
from studiobay_engine.seam.open_act import OpenAct, RedoCall, SingleCall, outcome_of
from studiobay_engine.seam.second_commit import abandon, count_failure, second_commit
from studiobay_engine.seam.verdicts import enforce
from studiobay_engine.store import journal, leases
from studiobay_engine.store.database import Tx


async def perform(engine: Components, call: Call, attempt: Attempt) -> Outcome:
    """One attempt. `Refusal` and `Stop` are final; after `Fenced` or `Busy` wait your turn; retry anything else."""
    faults.reach("before_inverse", call.step.tool)
    act = await _begin(engine, call, attempt, only_ask=False)
    if isinstance(act, Outcome):
        return act
    faults.reach("after_inverse", call.step.tool)
    try:
        with engine.renewer.renewing(act.lease):
            return await _carry_out(engine, act, attempt)
    except Refusal:
        if isinstance(call, SingleCall):  # Expired, and not freed, so that whatever is left gets recovered.
            await engine.store.write(call.lease.project, leases.renew, act.lease, 0)
        raise


async def ask_to_act(engine: Components, call: Call, attempt: Attempt) -> Outcome:
    """Only as far as the gate."""
    act = await _begin(engine, call, attempt, only_ask=True)
    return act if isinstance(act, Outcome) else Outcome(kind="cleared")


async def _begin(engine: Components, call: Call, attempt: Attempt, *, only_ask: bool) -> OpenAct | Outcome:
    draft = None
    while True:
        act = await engine.store.write(
            call.lease.project, first_commit, engine, call, draft, attempt, only_ask=only_ask
        )
        if isinstance(act, Verdict):
            enforce(act, call.step.id)
        elif isinstance(act, Outcome) or act.committed:
            return act
        else:
            with engine.renewer.renewing(act.lease):
                draft = await _with_subject_and_inverse(engine, act, attempt)


async def _with_subject_and_inverse(engine: Components, draft: OpenAct, attempt: Attempt) -> OpenAct:
    tool, outside = draft.tool, None
    try:
        ctx = ActContext.of(engine, draft, attempt)
        subject = to_jsonable_python(await tool.subject(draft.args, ctx)) if draft.gate else {}
        if tool.effect is Effect.OUTSIDE:
            outside = to_jsonable_python(await tool.prepare(draft.args, ctx))
            tool.load_inverse(outside)  # One that `undo` could not read must stop the act before it begins.
    except Exception as error:
        if isinstance(error, Refusal) or attempt.number <= draft.call.step.retries:
            raise
        log.exception("tool failed")
        raise Failed.of([failure(error)]) from error
    inverse = draft.entry.inverse.model_copy(update={"outside": outside})
    return replace(draft, entry=draft.entry.model_copy(update={"subject": subject, "inverse": inverse}))


async def _carry_out(engine: Components, act: OpenAct, attempt: Attempt) -> Outcome:
    call, tool, store, project = act.call, act.tool, engine.store, act.lease.project
    ctx = ActContext.of(engine, act, attempt)
    try:
        done = await _run(act, ctx)
    except Fenced:
        raise
    except Postponed as postponed:
        return Outcome(kind="postponed", summary=store.redactor.text(str(postponed)), until=postponed.until)
    except OutcomeUnknown as unknown:
        return await _abandon(engine, act, ctx, [Problem(message=str(unknown))], certain=False)
    except Refusal as refusal:
        return await _abandon(engine, act, ctx, refusal.problems, certain=True)
    except Exception as error:
        failures = await store.write(project, count_failure, ctx.entry) if tool.effect.is_act else attempt.number
        if failures <= call.step.retries:
            raise
        log.exception("tool failed")
        return await _abandon(engine, act, ctx, [failure(error)], certain=False)
    faults.reach("after_effect", tool.name)
    entry, kept = await store.write(project, second_commit, act, ctx.project, done)
    if tool.effect is Effect.OUTSIDE and entry.state is not EntryState.APPLIED:
        # This attempt was asleep while its act was compensated, so its effect may have landed after the inverse.
        late = LateContext.of(engine, act, attempt)
        await late.confirm()
        await tool.undo(late.inverse, late)
    faults.reach("after_commit", tool.name)
    return kept or outcome_of(call, entry)


async def _run(act: OpenAct, ctx: ActContext) -> Done:
    seconds = act.call.timeout_s if isinstance(act.call, SingleCall) else None  # A run's runtime keeps its time.
    try:
        async with asyncio.timeout(seconds) as limit:
            done = await act.tool.run(act.args, ctx)
    except TimeoutError:
        if limit.expired():
            raise TimeoutError(f"It took longer than {seconds} s") from None
        raise
    except Postponed as postponed:
        if isinstance(act.call, SingleCall | RedoCall):  # Only a run can wait.
            raise Refusal(str(postponed), f"Ask again after {postponed.until:%Y-%m-%d %H:%M %Z}.") from None
        raise
    if not isinstance(done, Done):
        raise OutcomeUnknown(f"`run` must return `Done(summary)`, and not {type(done).__name__}.")
    if act.tool.effect not in (Effect.EDIT, Effect.OUTSIDE) and ctx.project.changes.keys() - derived_kinds().keys():
        raise Refusal(f"`{act.tool.name}` changed the project, which only a reversible tool may.", "Mend the tool.")
    return done


async def _abandon(
    engine: Components, act: OpenAct, ctx: ActContext, problems: list[Problem], *, certain: bool
) -> Outcome:
    problems, ending = engine.store.redactor.problems(problems), Refusal if certain else Failed
    if not act.tool.effect.is_act:
        raise ending.of(problems)
    if act.tool.effect is Effect.OUTSIDE:
        await ctx.confirm()
        try:
            await act.tool.undo(ctx.inverse, ctx)
        except Exception as error:
            raise Failed.of(problems) from error  # The entry stays prepared, for an undo to take back.

    def commit(tx: Tx) -> Entry:
        return abandon(tx, journal.by_number(tx, ctx.entry), problems, certain=certain)

    return outcome_of(act.call, await engine.store.write(act.lease.project, commit))
