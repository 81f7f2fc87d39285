"""What the journal answers. A reply whose state is `refused` has only its problems."""

from datetime import datetime
from typing import Literal

from studiobay.acts.audit import AuditRecord
from studiobay.acts.decision import Gate
from studiobay.acts.diff import Change
from studiobay.acts.journal import EntryState
from studiobay.acts.publication import Publication
from studiobay.acts.tool import Effect
from studiobay.base.model import Model
from studiobay.base.paging import Page
from studiobay.base.problems import Problem, Reply


class Act(Model):
    entry: int
    tool: str
    summary: str
    changes: tuple[str, ...] = ()
    """What reversing it changes, in words."""
    finished: bool = True
    """If it never did, there is nothing of it to redo."""


class Report(Reply):
    """What an operation did or, in a dry run, would do."""

    state: Literal["completed", "refused", "stopped", "undo_failed", "failed", "waiting"] = "completed"  # type: ignore[assignment]
    """`stopped` is an undo that met an irreversible act, and `waiting` a walkback that a guard has paused."""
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
    revision: int | None = None
    """The project's, as the operation left it. A dry run has none."""
    run: str | None = None
    """For a walkback that is `waiting`: the run to answer."""
    gate: Gate | None = None


class SnapshotView(Model):
    name: str
    revision: int
    at: datetime
    automatic: bool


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


class ProjectsPage(Page):
    projects: list[str]
