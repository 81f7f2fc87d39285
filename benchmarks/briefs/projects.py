"""The briefs' projects in a home of their own: making them, and reading what became of them."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from benchmarks.briefs.brief import Brief
from benchmarks.briefs.checks import Result
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.video.transcript import text_of
from studiobay_activities.services import Services
from studiobay_activities.speech import stored
from studiobay_client import StudioBay
from studiobay_engine.store import cells
from studiobay_worker.connection import connect
from studiobay_worker.embedded.server import embedded_server
from studiobay_worker.logs import start_logging
from studiobay_worker.serving import serving
from studiobay_worker.settings import Settings
from studiobay_worker.wiring import wire

_CREATOR = "creator"


@dataclass(frozen=True)
class Projects:
    client: StudioBay
    settings: Settings
    services: Services

    async def prepare(self, briefs: Sequence[Brief]) -> None:
        """Each project is named after its brief."""
        inbox = self.settings.home / "inbox"
        inbox.mkdir(exist_ok=True)
        recordings = {brief.recording.name: brief.recording for brief in briefs}.values()
        await asyncio.gather(*(asyncio.to_thread(recording.write, inbox) for recording in recordings))
        await asyncio.gather(*(self.call(brief, _setup(brief), actor=_CREATOR) for brief in briefs))
        for file in inbox.iterdir():  # An agent would be shown the other briefs' files.
            file.unlink()

    async def call(self, brief: Brief, calls: Iterable[Json], *, actor: str) -> None:
        async with self.client.session(brief.name, actor=actor) as session:
            for call in calls:
                reply = await session.call(call["tool"], {name: it for name, it in call.items() if name != "tool"})
                if reply.state != "done":
                    raise Refusal(f"{brief.name}: `{call['tool']}` was {reply.state}. {reply.problems[0].message}")

    async def result(self, brief: Brief, questions: tuple[str, ...] = (), spent_usd: float = 0) -> Result:
        engine = self.services.engine
        edits = [line for line in await self.client.log(brief.name) if line.actor != _CREATOR and line.changes]
        project = await engine.store.read(brief.name, cells.project_at)
        transcripts = await stored.load(stored.references(project), engine.media)
        text = " ".join(text_of(transcript.words) for transcript in transcripts.values())
        return Result(project, text, len(edits), spent_usd, questions)


@asynccontextmanager
async def opened(settings: Settings, *, shared: bool = False) -> AsyncIterator[Projects]:
    """On the home's own server. If it is `shared`, commands on that home use this worker and start none."""
    start_logging(settings.redactor(), settings.home / "worker.log")
    async with AsyncExitStack() as stack:
        server = await stack.enter_async_context(embedded_server(settings.home, dev=shared))
        temporal, services = await connect(server.address), wire(settings)
        stack.enter_context(closing(services.engine.store))
        if shared or not server.has_dev:
            await stack.enter_async_context(serving(temporal, settings, services))
        yield Projects(StudioBay(temporal), settings, services)


def _setup(brief: Brief) -> list[Json]:
    recording = brief.recording
    usual = [{"tool": "transcribe", "src": f"inbox/{recording.name}.srt", "language": "en"}, {"tool": "assemble"}]
    ingests = [{"tool": "ingest", "src": f"inbox/{name}.mov"} for name in recording.files]
    return [*ingests, *(usual if brief.setup is None else brief.setup), *brief.already]
