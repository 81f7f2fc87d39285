"""Puts a tool through what retries, crashes and undo will do to it."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from studiobay.acts.cell import Cell
from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.project import Changes, Project
from studiobay.acts.tool import Effect, Forecast, Tool, toolbox
from studiobay.base.media import MediaStore
from studiobay.base.model import Input, Json
from studiobay.base.problems import Refusal, parse
from studiobay_activities.media.folder import MediaFolder
from studiobay_worker.testing._context import Died, MemoryContext, as_stored
from studiobay_worker.testing._recorded import RecordedAct


def check_inverse(
    tool: Tool[Any],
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
    if isinstance(act, RecordedAct):
        if act.tool != tool.name:
            raise AssertionError(f"The act was recorded from `{act.tool}`, not `{tool.name}`.")
        recorded, project, args = act, Project(act.project, 0, act.cells), parse(tool.Args, act.args)
    else:
        recorded, project = None, Project("test", 0, {key: cell.to_text() for key, cell in (cells or {}).items()})
        args = tool.foresee(parse(tool.Args, act), Forecast.of(project))
    with TemporaryDirectory() as scratch:
        trial = _Trial(tool, args, project, MediaFolder(media or Path(scratch)), lambda: deepcopy(world()))
        asyncio.run(trial.of_outside_effect(recorded) if tool.effect is Effect.OUTSIDE else trial.of_edit())


@dataclass
class _Trial:
    tool: Tool[Any]
    args: Input
    project: Project
    media: MediaStore
    world: Callable[[], object]

    async def of_edit(self) -> None:
        """The seam restores cells itself, which is exact provided that cells are all that the tool changes."""
        before, act = self.world(), self._new_act()
        changes = await self._run(act)
        self._expect(before, "It changed the world, so its effect must be `Effect.OUTSIDE`")
        if changes and self.tool.effect is Effect.READ:
            raise AssertionError("It changed the project, so its effect must be `Effect.EDIT`.")
        if changes != (again := await self._run(act)):
            raise AssertionError(f"A retry wrote something else.\nfirst: {changes!r}\nthen:  {again!r}")

    async def of_outside_effect(self, recorded: RecordedAct | None) -> None:
        before = self.world()
        await self._undo(await self._prepared(), before, "of an act that never happened")

        act = await self._prepared()
        await self._run(act)
        after, saves = self.world(), act.saves
        if after == before:
            raise AssertionError("`world` shows no effect of `run`, so nothing can be checked against it.")
        await self._run(act)
        self._expect(after, "A retry of `run` had a second effect: use `ctx.key`")

        with suppress(Refusal):  # A tool may well refuse to do the same thing twice.
            other = await self._prepared()
            await self._run(other)
            await self._undo(other, after, "of one act among others")
        if conflict := await self.tool.conflict(act.inverse, self._attempt(act, undoing=True)):
            raise AssertionError(f"`conflict` objects, though nothing has changed since `run`: {conflict}")
        await self._undo(act, before, "of a finished act")
        await self._undo(act, before, "for a second time")

        for save in range(saves):
            act = replace(await self._prepared(), dies_at_save=save)
            with suppress(Died):
                await self._run(act)
            await self._undo(act, before, f"after the worker died before `ctx.save` number {save + 1}")

        if recorded:
            act = replace(self._new_act(), key=recorded.key, inverse=recorded.inverse)
            await self._run(act)
            await self._undo(act, before, "with the recorded inverse")

    def _new_act(self) -> MemoryContext:
        return MemoryContext(self.project, self.media, secrets.token_hex(32))

    def _attempt(self, act: MemoryContext, *, undoing: bool = False) -> MemoryContext:
        """As in the seam, each attempt sees the project as the act found it."""
        footprint = Footprint(reads=(EVERYTHING,)) if undoing else self.tool.footprint(self.args)
        act.project = Project(self.project.name, 0, self.project.cells, footprint)
        return act

    async def _prepared(self) -> MemoryContext:
        before, act = self.world(), self._new_act()
        act.inverse = as_stored(await self.tool.prepare(self.args, self._attempt(act)))
        self._expect(before, "`prepare` changed the world, before any inverse was on record")
        return act

    async def _run(self, act: MemoryContext) -> Changes:
        await self.tool.run(self.args, self._attempt(act))
        return act.project.changes

    async def _undo(self, act: MemoryContext, expected: object, when: str) -> None:
        act.dies_at_save = None
        try:
            await self.tool.undo(deepcopy(act.inverse), self._attempt(act, undoing=True))
        except Exception as error:
            raise AssertionError(f"`undo` {when} raised {error!r}.") from error
        self._expect(expected, f"`undo` {when} did not leave the world as the act found it")

    def _expect(self, expected: object, fault: str) -> None:
        if (found := self.world()) != expected:
            raise AssertionError(f"{fault}.\nexpected: {expected!r}\nfound:    {found!r}")
