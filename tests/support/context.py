"""Runs one tool on an in-memory project, for tests of what the tool itself does."""

from dataclasses import dataclass, field

from pydantic_core import to_jsonable_python

from studiobay.acts.cell import Cell
from studiobay.acts.project import Derived, Project, derived_kinds, with_changes
from studiobay.acts.tool import Effect, Forecast
from studiobay.base.model import canonical
from studiobay.base.problems import parse
from studiobay_engine.files.folder import MediaFolder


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
    subtask_results: tuple = ()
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

    async def missed_by_fork(self):
        return []

    async def publications(self):
        return list(self.reported.values())

    async def report(self, publication):
        entry = publication.entry or self.entry
        self.reported[entry] = publication.model_copy(update={"entry": entry})


class Bench:
    def __init__(self, folder):
        self.media = MediaFolder(folder / "media")
        self.cells = {}
        self.derived = {}
        self.revision = 0
        self.reported = {}
        self.last = None

    @property
    def project(self):
        return Project("bench", self.revision, self.cells, derived=self.derived.get)

    def put(self, cell, id=""):
        if isinstance(cell, Derived):
            self.derived[cell.kind, cell.source_digest(self.project)] = cell.to_text()
        else:
            self.cells[cell.key(id)] = cell.to_text()

    def context(self, tool, args):
        project = Project("bench", self.revision, self.cells, tool.footprint(args), self.derived.get)
        return BenchContext(project, self.media, self.revision + 1, self.reported)

    async def do(self, tool, **given):
        forecast = Forecast(self.project, list(self.reported.values()))
        args = tool.foresee(parse(tool.Args, given), forecast)
        self.last = ctx = self.context(tool, args)
        if tool.effect is Effect.IRREVERSIBLE:
            ctx.subject = await tool.subject(args, ctx)
        if tool.effect is Effect.OUTSIDE:
            ctx.inverse = tool.load_inverse(to_jsonable_python(await tool.prepare(args, ctx)))
        done = await tool.run(args, ctx)
        if tool.Result:
            told = done.result | ({"warnings": list(done.warnings)} if done.warnings else {})
            tool.Result.model_validate_json(canonical(told), strict=True, extra="forbid")
        changes = ctx.project.changes
        for kind in changes.keys() & derived_kinds().keys():
            self.put(Cell.kinds[kind].from_text(changes.pop(kind)))
        self.cells = with_changes(self.cells, changes.items())
        self.revision += 1
        return done
