"""One agent's calls, on one project or on any."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from temporalio.client import Client

from studiobay.acts.requests import ForkRequest, ProjectRequest
from studiobay.acts.rules import CLEAR_PROJECT, halted
from studiobay.acts.sessions import CallReply
from studiobay.base.media import pictures_in
from studiobay.base.model import Json
from studiobay.base.problems import Refusal, parse
from studiobay.base.source import refuse_staged
from studiobay.base.spelling import did_you_mean, one_line, shortened
from studiobay.base.times import clock
from studiobay.messages.operations import FORK
from studiobay_client._agents import overview, replies
from studiobay_client._agents.calls import Calls, OnProgress
from studiobay_client._agents.definitions import Definition
from studiobay_client._agents.own_tools import OWN_TOOLS, ForkArgs, MoveArgs, StatusArgs
from studiobay_client._agents.pages import Pages
from studiobay_client._agents.pictures import fetch_pictures
from studiobay_client._agents.replies import AgentReply
from studiobay_client._calling import call
from studiobay_client._session import Session
from studiobay_client._studio import StudioBay

_MOST_PROJECTS = 100


class AgentTools:
    def __init__(
        self,
        temporal: Client,
        tools: Mapping[str, Definition],
        open_session: Callable[[str], Session],
        project: str | None,
    ) -> None:
        """With no `project`, each call names its own."""
        self.sessions: dict[str, Session] = {}
        self._temporal, self._studio = temporal, StudioBay(temporal)
        self._tools = tools
        self._open_session = open_session
        self._project = project
        self._calls, self._pages = Calls(), Pages()
        self._gated: dict[str, str] = {}
        """The project of each run that a call became."""

    async def call(
        self, name: str, args: Json, *, key: str | None = None, on_progress: OnProgress | None = None
    ) -> AgentReply:
        """Whatever the model sent, it gets a reply."""
        next_page = None
        try:
            tool = self._tool(name)
            # Models write null for what they mean to leave out.
            needed = tool.manual.args.get("required", ())
            args = {field: value for field, value in args.items() if value is not None or field in needed}
            project = args.pop(tool.project_argument, None) if tool.project_argument else self._project
            own = parse(OWN_TOOLS[name].args, args) if tool.is_own else None
            if isinstance(own, StatusArgs) and own.page:
                reply, next_page = self._page(own.page)
            elif isinstance(own, StatusArgs):
                reply = await self._status(project, own)
            elif isinstance(own, MoveArgs):
                session = await self.session(project, must_exist=True)
                reply = await self._calls.make(session, name, partial(_moved, session, name, own), key, on_progress)
            elif isinstance(own, ForkArgs):
                reply = await self._fork(await self.session(project, must_exist=True), own.new)
            elif own:
                reply = replies.of_log(await self._studio.log(_named(project)))
            else:
                reply = await self._of_the_toolbox(tool, project, args, key, on_progress)
        except Refusal as refusal:
            reply = CallReply.of_error(refusal)
        return await self._told(name, reply, next_page)

    async def session(self, project: object, *, must_exist: bool) -> Session:
        """Only an edit makes a project, so that a misspelt name in a read does not."""
        if (name := _named(project)) not in self.sessions:
            if must_exist and not self._project and name not in (known := await self._studio.projects()):
                raise Refusal(
                    f"There is no project `{name}`.", f"{did_you_mean(name, known)} `ingest` starts a new one."
                )
            if len(self.sessions) >= _MOST_PROJECTS:
                raise Refusal(
                    f"One connection works on at most {_MOST_PROJECTS} projects.", "Have the user restart it."
                )
            if name not in self.sessions:
                self.sessions[name] = self._open_session(name)
        return self.sessions[name]

    async def stopped(self) -> None:
        """Returns once the calls that were cancelled have ended."""
        await self._calls.stopped()

    def _tool(self, name: str) -> Definition:
        if name not in self._tools:
            offered = (name for name, tool in self._tools.items() if tool.is_offered and name != CLEAR_PROJECT)
            raise Refusal(f"There is no tool `{shortened(one_line(name), 100)}`.", did_you_mean(name, offered))
        return self._tools[name]

    async def _of_the_toolbox(
        self, tool: Definition, project: object, args: Json, key: str | None, on_progress: OnProgress | None
    ) -> CallReply:
        refuse_staged(tool.manual.name, args)
        session = await self.session(project, must_exist=not tool.effect.is_act)
        name = tool.manual.name
        reply = await self._calls.make(session, name, lambda key: session.call(name, args, key=key), key, on_progress)
        if reply.run:
            self._gated[reply.run] = session.project
        return reply

    async def _fork(self, session: Session, new: str) -> CallReply:
        """A fork is outside its original's halt, so it is no way on for an agent that has been stopped."""
        if reason := (await self._studio.show(session.project)).halted:
            raise Refusal.of([halted(reason, session.request.authority(session.id)).problem()])
        id = f"{session.id[:150]}-fork-{secrets.token_hex(4)}"
        report = await call(self._temporal, FORK, ForkRequest(project=session.project, new=new), id=id)
        return CallReply(state="done", summary=report.summary, result={"project": new})

    async def _told(self, name: str, reply: CallReply, next_page: str | None) -> AgentReply:
        refs = pictures_in(reply.result)
        if next_page is None:
            result, next_page = self._pages.first(reply.result)
            reply = reply.model_copy(update={"result": result})
        content = replies.content_of(reply, f'`status` with {{"tool": "{name}"}} says what it takes.')
        if next_page:
            content |= {"next_page": next_page, "note": f'For more, call `status` with {{"page": "{next_page}"}}.'}
        try:
            return AgentReply(content, await fetch_pictures(self._temporal, refs) if refs else ())
        except Refusal as refusal:  # The call was done all the same.
            return AgentReply(content | {"note": str(refusal)})

    def _page(self, name: str) -> tuple[CallReply, str]:
        if (found := self._pages.find(name)) is None:
            raise Refusal(f"There is no page `{name}`, or no longer.", "Make the call again, and give its `next_page`.")
        return CallReply(state="done", summary=f"page {name}", result=found[0]), found[1] or ""

    async def _status(self, project: object, args: StatusArgs) -> CallReply:
        if args.tool:
            manual = self._tool(args.tool.strip().lower()).manual.model_dump(
                mode="json", include={"description", "args", "result"}
            )
            return CallReply(state="done", summary=f"the manual of {args.tool}", result=manual)
        if own := next((it for it in self.sessions.values() if it.id == args.run), None):
            project = own.project
        elif args.run:
            status = await self._studio.run(args.run).status()
            if self._project not in (None, status.project):
                raise Refusal(f"`{args.run}` is no run of {self._project}.", "Give the `run` of a `waiting` reply.")
            return replies.of_run(status)
        setup, known = await asyncio.gather(self._studio.setup(), self._studio.projects())
        has_footage = bool(known) if project is None else _named(project) in known
        studio = overview.of_setup(setup, has_footage=has_footage) | ({} if self._project else {"projects": known})
        if project is None:
            return CallReply(
                state="done", summary="give `project` for more on one; a new name starts one", result=studio
            )
        if (name := _named(project)) not in known:
            others = f" {did_you_mean(name, known)}" if known and not self._project else ""
            summary = f"{name} has not been started: `ingest` a file to start it.{others}"
            return CallReply(state="done", summary=summary, result={"project": name} | studio)
        session = await self.session(name, must_exist=False)
        view, asked = await self._studio.show(name, run=session.id), []
        for run in [run for run, of in self._gated.items() if of == name][-5:]:
            with suppress(Refusal):
                asked.append(replies.of_run(await self._studio.run(run).status()).summary)
        yours = {"project": name, "your_run": session.id, "you_asked": asked, **session.limits}
        summary = "; ".join([f"{name} lasts {clock(view.seconds)}", *asked[-1:], *filter(None, [view.halted])])
        result = yours | overview.of_project(view) | studio
        return CallReply(state="done", summary=summary, revision=view.revision, result=result)


async def _moved(session: Session, direction: str, args: MoveArgs, key: str) -> CallReply:
    move = session.undo if direction == "undo" else session.redo
    return replies.of_report(await move(steps=args.steps, entry=args.entry, key=key))


def _named(project: object) -> str:
    if project is None:
        raise Refusal("`project` is missing.", "Give its name. `status` lists them, and a new name starts one.")
    return parse(ProjectRequest, {"project": project}).project
