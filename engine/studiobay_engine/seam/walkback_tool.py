"""Walkback is one more act: it writes an earlier state over the present one, and so can itself be undone."""

from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.rules import WALKBACK
from studiobay.acts.tool import Context, Done, Effect, Tool
from studiobay.base.model import Input
from studiobay_engine.store import cells
from studiobay_engine.store.database import Store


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
        then = await self._store.read(ctx.project.name, cells.state_at, args.revision)
        for key in then.keys() | ctx.project.cells.keys():
            ctx.project.write(key, then.get(key))
        return Done(f"walked back to {args.label}")
