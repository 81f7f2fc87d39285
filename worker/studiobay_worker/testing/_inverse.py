"""Puts a tool through what retries, crashes, undo and redo will do to it, on the real engine."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from studiobay.acts.cell import Cell
from studiobay.acts.project import derived_kinds
from studiobay.acts.tool import Effect, Tool, toolbox
from studiobay.base.model import Json
from studiobay_worker.testing._recorded import RecordedAct
from studiobay_worker.testing._trial import Trial


def check_inverse(
    tool: Tool[Any, Any],
    act: Json | RecordedAct,
    *,
    world: Callable[[], object] = lambda: None,
    cells: Mapping[str, Cell] | None = None,
    media: Path | None = None,
) -> None:
    """Raises AssertionError unless the tool can be retried, and its inverse is exact and safe at any moment.

    `act` is the tool's arguments, or a recorded act. `world` gives all that the tool could change outside the project,
    as a value to compare. `cells` is the project by key, and `media` a media folder, for a tool that reads them.
    The tool really runs, several times: point it at a service that is the test's own.
    """
    toolbox([tool])
    if tool.effect is Effect.IRREVERSIBLE:
        raise AssertionError(f"`{tool.name}` is irreversible, so it has no inverse to check.")
    recorded = act if isinstance(act, RecordedAct) else None
    if recorded and recorded.tool != tool.name:
        raise AssertionError(f"The act was recorded from `{recorded.tool}`, not `{tool.name}`.")
    found = recorded.cells if recorded else {key: type(cell).to_text(cell) for key, cell in (cells or {}).items()}
    args = act.args if isinstance(act, RecordedAct) else act

    async def check(folder: str) -> None:
        async with Trial.of(tool, args, recorded.project if recorded else "test", found, folder, media) as trial:
            await (_OutsideEffect if tool.effect is Effect.OUTSIDE else _Edit)(trial, world).check(recorded)

    with TemporaryDirectory() as scratch:
        asyncio.run(check(scratch))


@dataclass
class _Check:
    trial: Trial
    look: Callable[[], object]

    def world(self) -> object:
        return deepcopy(self.look())

    def expect(self, expected: object, fault: str) -> None:
        if (found := self.world()) != expected:
            raise AssertionError(f"{fault}.\nexpected: {expected!r}\nfound:    {found!r}")


class _Edit(_Check):
    async def check(self, _: RecordedAct | None) -> None:
        """The engine restores cells itself, which is exact provided that cells are all that the tool changes."""
        trial, before = self.trial, self.world()
        key = await trial.call(dies="after run")
        changes = trial.changes
        self.expect(before, "It changed the world, so its effect must be `Effect.OUTSIDE`")
        if changes.keys() - derived_kinds().keys() and not trial.tool.effect.is_act:
            raise AssertionError("It changed the project, so its effect must be `Effect.EDIT`.")
        await trial.call(key)
        if changes != trial.changes:
            raise AssertionError(f"A retry wrote something else.\nfirst: {changes!r}\nthen:  {trial.changes!r}")


class _OutsideEffect(_Check):
    async def check(self, recorded: RecordedAct | None) -> None:
        trial, before = self.trial, self.world()
        await trial.call(dies="before run")
        self.expect(before, "`prepare` changed the world, before any inverse was on record")
        await self._undone(trial.recover(), before, "of an act that never happened")

        key = await trial.call(dies="after run")
        after, saves = self.world(), trial.saves
        if after == before:
            raise AssertionError("`world` shows no effect of `run`, so nothing can be checked against it.")
        await trial.call(key)
        self.expect(after, "A retry of `run` had a second effect: use `ctx.key`")
        if await trial.another_act():
            await self._undone(trial.undo(), after, "of one act among others")
        await self._undone(trial.undo(dies=True), before, "of a finished act")
        await self._undone(trial.recover(), before, "for a second time")

        await trial.redo()
        if self.world() == before:
            raise AssertionError("A redo had no effect: it comes with a new `ctx.key`, and must act anew.")
        await self._beneath_a_later_act(before)
        for save in range(saves):
            await trial.call(dies=save)
            await self._undone(trial.recover(), before, f"after the worker died before `ctx.save` number {save + 1}")
        if recorded:
            await trial.repeat(recorded.key, recorded.inverse)
            await self._undone(trial.undo(), before, "with the recorded inverse")

    async def _beneath_a_later_act(self, before: object) -> None:
        trial, earlier = self.trial, await self.trial.latest_entry()
        if await trial.another_act():
            if (await trial.session.undo(entry=earlier)).state == "refused":
                await trial.undo()
            elif self.world() == before:
                raise AssertionError(
                    "`undo` of an earlier act took a later one's effect with it: "
                    "name what they share in the footprint's `outside`."
                )
        await self._undone(trial.undo(), before, "of an act that was redone, or came later")

    async def _undone(self, undo: Awaitable[None], expected: object, when: str) -> None:
        self.trial.undo_fault = None
        await undo
        if fault := self.trial.undo_fault:
            raise AssertionError(f"`undo` {when} raised {fault!r}.") from fault
        self.expect(expected, f"`undo` {when} did not leave the world as the act found it")
