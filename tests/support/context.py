"""Runs one tool on an in-memory project, for tests of what the tool itself does."""

from dataclasses import dataclass, field

from studiobay.acts.project import Project
from studiobay.acts.tool import Effect, Forecast
from studiobay.base.problems import parse
from studiobay_activities.media.folder import MediaFolder


@dataclass
class BenchContext:
    project: Project
    media: MediaFolder
    entry: int
    reported: dict
    run: str = "bench"
    inverse: dict = field(default_factory=dict)
    subject: dict = field(default_factory=dict)
    approval: dict = field(default_factory=dict)
    checkpoint: dict = field(default_factory=dict)
    fractions: list = field(default_factory=list)

    @property
    def key(self):
        return f"{self.entry:064x}"

    @property
    def position(self):
        return (0, self.entry)

    def progress(self, fraction, note=""):
        self.fractions.append(fraction)

    async def save(self, checkpoint):
        self.checkpoint = checkpoint

    async def confirm(self):
        pass

    async def taken_out(self):
        return set()

    async def publications(self):
        return list(self.reported.values())

    async def report(self, publication):
        entry = publication.entry or self.entry
        self.reported[entry] = publication.model_copy(update={"entry": entry})


class Bench:
    def __init__(self, folder):
        self.media = MediaFolder(folder / "media")
        self.cells = {}
        self.revision = 0
        self.reported = {}
        self.last = None

    @property
    def project(self):
        return Project("bench", self.revision, self.cells)

    def context(self, tool, args):
        project = Project("bench", self.revision, self.cells, tool.footprint(args))
        return BenchContext(project, self.media, self.revision + 1, self.reported)

    async def do(self, tool, **given):
        forecast = Forecast.of(self.project, list(self.reported.values()))
        args = tool.foresee(parse(tool.Args, given), forecast)
        self.last = ctx = self.context(tool, args)
        if tool.effect is Effect.IRREVERSIBLE:
            ctx.subject = await tool.subject(args, ctx)
        if tool.effect is Effect.OUTSIDE:
            ctx.inverse = await tool.prepare(args, ctx)
        done = await tool.run(args, ctx)
        self.cells = {key: text for key, text in (self.cells | ctx.project.changes).items() if text is not None}
        self.revision += 1
        return done
