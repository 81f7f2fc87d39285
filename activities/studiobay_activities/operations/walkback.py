"""Walkback is one more act: it writes an earlier state over the present one, and so can itself be undone."""

import asyncio

from studiobay.acts.diff import diff
from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.journal import STANDING, EntryState
from studiobay.acts.project import Cells
from studiobay.acts.rules import WALKBACK
from studiobay.acts.tool import Context, Done, Effect, Tool
from studiobay.base.model import Input
from studiobay.base.problems import Problem
from studiobay.base.spelling import counted
from studiobay.messages.internal import WalkbackPlan
from studiobay.messages.replies import Report
from studiobay.messages.requests import WalkbackRequest
from studiobay.plans.compiler import compile_tool
from studiobay_activities.store import cells, journal, points, publications
from studiobay_activities.store.database import Store

_MOST_LISTED = 500


class WalkbackArgs(Input):
    revision: int
    label: str


class Walkback(Tool[WalkbackArgs]):
    """Not in the toolbox: only the `Walkback` workflow calls it."""

    name = WALKBACK
    effect = Effect.EDIT
    Args = WalkbackArgs

    def __init__(self, store: Store) -> None:
        self._store = store

    def footprint(self, args: WalkbackArgs) -> Footprint:
        return Footprint(writes=(EVERYTHING,))

    def describe(self, args: WalkbackArgs) -> str:
        return f"walk back to {args.label}"

    async def run(self, args: WalkbackArgs, ctx: Context) -> Done:
        def look() -> Cells:
            with self._store.reading(ctx.project.name) as tx:
                return cells.state_at(tx, args.revision)

        then = await asyncio.to_thread(look)
        for key in then.keys() | ctx.project.cells.keys():
            ctx.project.write(key, then.get(key))
        return Done(f"walked back to {args.label}")


def plan_walkback(store: Store, request: WalkbackRequest) -> WalkbackPlan:
    with store.reading(request.project) as tx:
        as_of = journal.unmoved(tx, request.as_of)
        point = points.resolve(tx, request.to)
        changes = diff(cells.project_at(tx), cells.project_at(tx, point.revision))
        passed = journal.latest_first(tx, (*STANDING, EntryState.SKIPPED), since=point.moved + 1)
        beyond = [entry for entry in passed if entry.effect is not Effect.EDIT]
        live = publications.live(tx)
    verb = "would walk" if request.dry_run else "walked"
    report = Report(
        project=request.project,
        summary=f"{verb} back to {point.label}: {counted(len(changes), 'change')}",
        dry_run=request.dry_run,
        changes=tuple(changes[:_MOST_LISTED]),
        live=live,
        as_of=as_of,
        not_reversed=tuple(f"{entry.label}, {entry.state}" for entry in beyond[:_MOST_LISTED]),
    )
    irreversible = next((entry for entry in beyond if entry.effect is Effect.IRREVERSIBLE), None)
    if irreversible and not request.yes:
        message = f"That goes back past {irreversible.label}, which stays as it is."
        problems = (Problem(message=message, hint="Add --yes to restore the project all the same."),)
        refused = {} if request.dry_run else {"state": "refused", "summary": "", "changes": ()}
        return WalkbackPlan(step=None, report=report.model_copy(update={"problems": problems, **refused}))
    tool, args = Walkback(store), WalkbackArgs(revision=point.revision, label=point.label)
    step = None if request.dry_run else compile_tool(tool, WALKBACK, args.model_dump(), tool.describe(args))
    return WalkbackPlan(step=step, report=report)
