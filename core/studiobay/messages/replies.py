"""What every workflow but `Production` returns. A reply whose state is `refused` has only its problems."""

from datetime import datetime
from typing import Literal

from studiobay.acts.audit import AuditRecord
from studiobay.acts.decision import Gate
from studiobay.acts.diff import Change
from studiobay.acts.journal import EntryState
from studiobay.acts.publication import Publication
from studiobay.acts.tool import Effect
from studiobay.base.model import Json, Model
from studiobay.base.problems import Problem
from studiobay.messages.status import RenderStatus, Status
from studiobay.plans.compiled import CompiledPlan


class Reply(Model):
    state: Literal["completed", "refused", "stopped", "undo_failed", "failed"] = "completed"
    """`stopped` is an undo that took back what it could before it met an irreversible act."""
    problems: tuple[Problem, ...] = ()


class Page(Reply):
    """Its lists go on in the next page."""

    next: int | None = None
    """Ask again with this as `after`. The last page has null."""


class Act(Model):
    entry: int
    tool: str
    summary: str
    changes: tuple[str, ...] = ()
    """What reversing it changes, in words."""


class Report(Reply):
    """What an operation did or, in a dry run, would do."""

    project: str = ""
    summary: str = ""
    dry_run: bool = False
    acts: tuple[Act, ...] = ()
    changes: tuple[Change, ...] = ()
    live: tuple[Publication, ...] = ()
    not_reversed: tuple[str, ...] = ()
    """Outside effects that stay as they are."""
    as_of: int | None = None
    """Where the journal stood. Send it back after a dry run, to get exactly what was shown or nothing."""


class AssetView(Model):
    name: str
    sha256: str
    seconds: float
    summary: str


class ClipView(Model):
    id: str
    asset: str
    start: float
    end: float
    at: float
    until: float
    """Where it falls in the episode."""


class CellView(Model):
    key: str
    summary: str
    value: Json


class SnapshotView(Model):
    name: str
    revision: int
    at: datetime
    automatic: bool


class ProjectView(Page):
    project: str
    revision: int
    digest: str
    seconds: float
    frame_rate: float | None
    render: RenderStatus | None
    assets: list[AssetView]
    clips: list[ClipView]
    others: list[CellView]
    """Titles, music, captions and whatever else the project holds."""
    publications: list[Publication]
    snapshots: list[SnapshotView]


class LogLine(Model):
    entry: int
    tool: str
    state: EntryState
    summary: str
    run: str
    step: str
    actor: str
    effect: Effect
    at: datetime
    revision: int | None
    changes: tuple[str, ...]
    inverse: tuple[str, ...]
    problems: tuple[Problem, ...]


class LogPage(Page):
    entries: list[LogLine]


class DiffPage(Page):
    changes: list[Change]


class AuditPage(Page):
    records: list[AuditRecord]


class AuditVerdict(Reply):
    """`failed` names the first record that is changed, missing or out of order."""

    records: int
    head: str


class RunLine(Model):
    run: str
    project: str
    state: str
    started_at: datetime
    gates: tuple[Gate, ...] = ()


class RunsPage(Page):
    runs: list[RunLine]


class ProjectsPage(Page):
    projects: list[str]


class RunRecord(Reply):
    """What the store keeps of a run, for good. Its render, publications and gates are as they are now."""

    project: str
    status: Status | None
    """None until it ends."""
    plan: CompiledPlan | None
    render: RenderStatus | None = None
    publications: tuple[Publication, ...] = ()
    live: tuple[Publication, ...] = ()
    gates: tuple[Gate, ...] = ()
    """Those that are open."""

    def update(self, status: Status) -> Status:
        """A status from the run's history, with what has changed in the store since."""
        now = {gate.id: gate for gate in self.gates}
        changes = {name: getattr(self, name) for name in ("render", "publications", "live")}
        return status.model_copy(update=changes | {"gates": tuple(now.get(gate.id, gate) for gate in status.gates)})


class CheckedPlan(Reply):
    plan: CompiledPlan


class Collection(Reply):
    dry_run: bool
    media_files: int
    media_bytes: int
    cache_files: int
    cache_bytes: int
    recent_files: int
    """Media that nothing names, spared for being newer than the grace period or than a run at work."""
