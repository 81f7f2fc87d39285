"""One caller's calls on one project."""

import secrets
from contextlib import suppress
from functools import partial
from typing import Any

from studiobay.acts.calls import Fenced, Stop
from studiobay.acts.project import Project
from studiobay.acts.reports import LogLine, Report
from studiobay.acts.requests import CompensationRequest, ProjectPage
from studiobay.acts.reversal import Direction, MoveRequest, SelectionRequest
from studiobay.acts.sessions import CallReply, CallRequest, SessionCall, SessionRepeats, SessionRequest
from studiobay.base.model import Json
from studiobay.base.paging import whole
from studiobay.base.problems import Problem, Refusal, parse
from studiobay_engine.operations.history import read_log
from studiobay_engine.operations.run_records import open_session
from studiobay_engine.operations.selection import select_acts
from studiobay_engine.seam import single_calls
from studiobay_engine.seam.attempts import retried
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.reverse import redo_act, undo_act
from studiobay_engine.sessions.retries import holding, in_turn, outwaiting
from studiobay_engine.store import cells
from studiobay_engine.store.database import NoProject, in_a_thread


class Session:
    """Get one from `Engine.session`. Its methods wait for their turn at the project, and give a refusal as a reply."""

    def __init__(self, engine: Components, request: SessionRequest, id: str) -> None:
        self.id = id
        """A run id: `undo(run=session.id)` takes back all of its acts."""
        self.project = request.project
        self.is_open = False
        self._engine = engine
        self._authority = request.authority(id)
        self._repeats = SessionRepeats()

    @outwaiting
    async def call(
        self, tool: str, args: Json | None = None, *, key: str | None = None, expected_revision: int | None = None
    ) -> CallReply:
        try:
            request = parse(
                CallRequest, {"tool": tool, "args": args, "key": key, "expected_revision": expected_revision}
            )
            await self._open()
            who = {"run": self.id, "project": self.project, "authority": self._authority}
            asked = SessionCall(request=request, id=secrets.token_hex(16), **who, **self._repeats.before(request))
            reply = await in_turn(self._engine, self.project, partial(single_calls.call, self._engine, asked))
        except Refusal as refusal:
            return CallReply.of_error(refusal)
        self._repeats.after(request, reply)
        return reply

    async def undo(
        self,
        *,
        steps: int | None = None,
        entry: int | None = None,
        run: str | None = None,
        dry_run: bool = False,
        skip: int | None = None,
        reason: str | None = None,
    ) -> Report:
        """By default the project's latest act, whoever made it."""
        return await self._reverse("undo", steps=steps, entry=entry, run=run, dry_run=dry_run, skip=skip, reason=reason)

    async def redo(
        self, *, steps: int | None = None, entry: int | None = None, run: str | None = None, dry_run: bool = False
    ) -> Report:
        return await self._reverse("redo", steps=steps, entry=entry, run=run, dry_run=dry_run)

    @outwaiting
    async def read(self) -> Project:
        """The project as it is now."""
        try:
            return await self._engine.store.read(self.project, cells.project_at)
        except NoProject:
            return Project(self.project, 0, {})

    @outwaiting
    async def log(self) -> list[LogLine]:
        with suppress(NoProject):
            store, first = self._engine.store, ProjectPage(project=self.project)
            return (await whole(lambda page: in_a_thread(read_log, store, page), first)).entries
        return []

    async def _open(self) -> None:
        if not self.is_open:
            await in_a_thread(open_session, self._engine.store, self.id, self.project)
            self.is_open = True

    @outwaiting
    async def _reverse(self, direction: Direction, **choice: Any) -> Report:
        engine, move_one = self._engine, undo_act if direction == "undo" else redo_act
        try:
            request = parse(CompensationRequest, {"project": self.project, "by": self._authority.actor, **choice})
            asked = SelectionRequest(direction=direction, request=request, authority=self._authority)
            if request.dry_run:
                return (await retried(lambda _: select_acts(engine, asked))).report
            await self._open()
            async with holding(engine, self.project, self.id) as lease:
                selection = await retried(lambda _: select_acts(engine, asked))
                for done, move in enumerate(selection.moves):
                    skip = request.skipping(move.entry)
                    one = MoveRequest(lease=lease, entry=move.entry, skip=skip, authority=self._authority)
                    try:
                        await in_turn(engine, self.project, partial(move_one, engine, one))
                    except (Refusal, Stop) as error:
                        return selection.stopped_after(done, direction, error)
                return selection.report
        except Refusal as refusal:
            return Report(state="refused", project=self.project, problems=tuple(refusal.problems))
        except Fenced:
            problem = Problem(
                message=f"The {direction} was taken for dead part-way.", hint="The log says how far it got."
            )
            return Report(state="failed", project=self.project, problems=(problem,))
