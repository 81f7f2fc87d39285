"""The job that each runtime runs: cut a recording, end it with a title card, and export it.

A runtime's checkpoint holds its own state, and neither the project nor the file. So each call has a key, which makes
a replay safe, and the state has a place in the journal, to which `take_back` returns the world.
"""

import argparse
import hashlib
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from studiobay_client import CallReply, Refusal, Report, Session, StudioBay


@dataclass
class Job:
    studio: StudioBay
    session: Session
    project: str
    recording: str
    pause: bool
    exported: Path | None = None

    async def cut(self) -> int:
        """It gives the journal's entry, for the runtime to keep in its state."""
        asset = (await self._call("start", "ingest", src=self.recording)).result["asset"]
        return (await self._call("start", "assemble", assets=[asset])).entry

    async def add_card(self, branch: str, title: str) -> str:
        return (await self._call(branch, "add_title_card", text=title, seconds=1)).result["clip"]

    async def export(self, branch: str) -> str:
        await self._call(branch, "render", preset="draft")
        self.exported = Path((await self._call(branch, "export", to=f"{self.project}.mp4")).result["path"])
        return self.exported.name

    async def _call(self, branch: str, tool: str, **args: object) -> CallReply:
        # The same for a replay, and new for a new branch. A job that called a tool twice would name its steps too.
        key = f"{self.session.id}/{branch}/{tool}"
        return succeeded(await self.session.call(tool, args, key=key))

    async def take_back(self, after: int) -> None:
        """Undo what this job did after an entry, latest first. Others' work stays."""
        for act in reversed(await self.studio.log(self.project, after=after)):
            if act.run == self.session.id and act.state == "applied":
                succeeded(await self.studio.undo(self.project, entry=act.entry))

    async def undo(self) -> None:
        succeeded(await self.studio.undo(self.project, run=self.session.id))

    async def show(self, stage: str, state: dict) -> None:
        """Print what the runtime believes, beside what is so. The file is seen only on the worker's machine."""
        clips = [clip.id for clip in (await self.studio.show(self.project)).clips]
        there = self.exported and self.exported.exists()
        file = f"{self.exported.name}, {hashlib.sha256(self.exported.read_bytes()).hexdigest()[:8]}" if there else None
        print(f"{stage}\n  state    {state}\n  clips    {clips}\n  file     {file}", flush=True)
        if self.pause:
            sys.stdin.readline()


def succeeded(reply: CallReply | Report) -> CallReply | Report:
    """A refusal is a reply, and the runtime must not checkpoint it as a success."""
    if reply.state not in ("done", "completed"):
        raise RuntimeError(" ".join(map(str, reply.problems)) or reply.summary)
    return reply


@asynccontextmanager
async def open_job(actor: str) -> AsyncIterator[Job]:
    parser = argparse.ArgumentParser(description="Run, rewind, replay, choose again, and undo.")
    parser.add_argument("project")
    parser.add_argument("recording", help="a path under the worker's media_roots, such as inbox/talk.mp4")
    parser.add_argument("--pause", action="store_true", help="wait for Enter after each stage")
    given = parser.parse_args()
    try:
        studio = await StudioBay.connect()
        async with studio.session(given.project, actor=actor) as session:
            yield Job(studio, session, given.project, given.recording, given.pause)
    except (Refusal, RuntimeError) as error:
        sys.exit(str(error))
