"""One tool on an engine of its own, whose process can be made to die at any moment of an act."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal, Self
from unittest.mock import patch

from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.journal import STANDING
from studiobay.acts.project import Cells, Changes
from studiobay.acts.tool import Context, Done, Effect, Tool
from studiobay.base.model import Input, Json
from studiobay.base.problems import Refusal
from studiobay_engine import Engine
from studiobay_engine.store import journal
from studiobay_engine.store.database import Tx

Death = Literal["before run", "after run"] | int | None
"""A number is that of a `ctx.save`, counted from 0."""


class _Died(BaseException):
    """No `except Exception`, in the tool or in the engine, gets to tidy up."""


class _SetUp(Tool[Input]):
    name = "set_up_the_trial"
    effect = Effect.EDIT
    Args = Input

    def __init__(self, cells: Cells) -> None:
        self._cells = cells

    def footprint(self, args: Input) -> Footprint:
        return Footprint(writes=(EVERYTHING,))

    async def run(self, args: Input, ctx: Context) -> Done:
        for key, text in self._cells.items():
            ctx.project.write(key, text)
        return Done("set up the project")


class Trial:
    def __init__(self, engine: Engine, tool: Tool[Any, Any], args: Json, project: str) -> None:
        self.tool, self.session = tool, engine.session(project)
        self.changes: Changes = {}
        self.saves = 0
        """Both are of the latest attempt."""
        self.undo_fault: Exception | None = None
        self._engine, self._args = engine, args
        self._run, self._undo = tool.run, tool.undo
        self._dies: Death = None
        self._dies_after_undo = False
        self._key: str | None = None

    @classmethod
    @asynccontextmanager
    async def of(
        cls, tool: Tool[Any, Any], args: Json, project: str, cells: Cells, folder: str, media: Path | None
    ) -> AsyncIterator[Self]:
        async with Engine(f"sqlite:///{folder}/trial.db", tools=[tool, _SetUp(cells)], media=media) as engine:
            trial = cls(engine, tool, args, project)
            await trial.session.call(_SetUp.name)
            with patch.object(tool, "run", trial._watched_run), patch.object(tool, "undo", trial._watched_undo):
                yield trial

    async def call(self, key: str | None = None, *, dies: Death = None) -> str:
        """Gives the key, with which the same act is tried again."""
        key, self._dies = key or secrets.token_hex(8), dies
        async with self._dying():
            if problems := (await self.session.call(self.tool.name, self._args, key=key)).problems:
                raise AssertionError(f"The call did not succeed: {problems[0]}")
        return key

    async def another_act(self) -> bool:
        """A tool may well refuse to do the same thing twice."""
        return (await self.session.call(self.tool.name, self._args)).state == "done"

    async def repeat(self, key: str, inverse: Any) -> None:
        """An act that has the key and the inverse of an earlier one."""
        call = await self.call(dies="before run")

        def replace_them(tx: Tx) -> None:
            entry = journal.by_number(tx, tx.head.entries)
            journal.update(tx, entry, inverse=entry.inverse.model_copy(update={"outside": inverse}))

        await self._engine.store.write(self.session.project, replace_them)
        try:
            self.tool.load_inverse(inverse)
        except ValueError as error:
            raise AssertionError(f"The recorded inverse does not fit the tool's type: {error}") from None
        self._key = key
        await self.call(call)

    async def undo(self, *, dies: bool = False) -> None:
        self._dies_after_undo = dies
        async with self._dying():
            if (report := await self.session.undo()).state == "refused":
                raise AssertionError(
                    f"`conflict` objects, though nothing has changed since `run`: {report.problems[0]}"
                )

    async def redo(self) -> None:
        if problems := (await self.session.redo()).problems:
            raise AssertionError(f"A redo did not succeed: {problems[0]}")

    async def recover(self) -> None:
        await self._engine.recover(self.session.project)

    async def latest_entry(self) -> int:
        latest = await self._engine.store.read(
            self.session.project, lambda tx: next(journal.latest_first(tx, STANDING))
        )
        return latest.number

    @asynccontextmanager
    async def _dying(self) -> AsyncIterator[None]:
        try:
            yield
        except _Died:
            await self._engine.store.write(self.session.project, lambda tx: setattr(tx.head, "expires_at", None))
        self._dies, self._dies_after_undo = None, False

    async def _watched_run(self, args: Input, ctx: Context[Any]) -> Done:
        save, self.saves, ctx.key = ctx.save, 0, self._key or ctx.key

        async def counted_save(checkpoint: Json) -> None:
            self._die_if(self._dies == self.saves)
            self.saves += 1
            await save(checkpoint)

        self._die_if(self._dies == "before run")
        with patch.object(ctx, "save", counted_save):
            done = await self._run(args, ctx)
        self.changes = ctx.project.changes
        self._die_if(self._dies == "after run")
        return done

    async def _watched_undo(self, inverse: Any, ctx: Context[Any]) -> None:
        ctx.key = self._key or ctx.key
        try:
            await self._undo(inverse, ctx)
        except Exception as error:
            self.undo_fault = error
            raise Refusal(repr(error)) from error
        self._die_if(self._dies_after_undo)

    def _die_if(self, is_due: bool) -> None:
        if is_due:
            raise _Died
