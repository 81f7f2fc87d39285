"""The conflicts that the journal alone cannot show: a cell that differs by now, or a file that someone changed."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import ValidationError

from studiobay.acts.calls import Attempt, Lease
from studiobay.acts.journal import Entry, EntryState, stale_redo
from studiobay.acts.project import Project, with_changes
from studiobay.base.problems import Problem, Refusal
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.context import ActContext
from studiobay_engine.seam.time_limits import in_time
from studiobay_engine.store import cells, journal
from studiobay_engine.store.database import Tx


def check_redo(tx: Tx, entries: Sequence[Entry], changes: Mapping[int, Sequence[cells.Change]]) -> None:
    """Each act is held against the project as those before it will leave it."""
    now = cells.state_at(tx, tx.head.revision)

    def changed_by(key: str) -> str:
        version = cells.version_at(tx, key, tx.head.revision)
        return journal.cause_of(tx, version) if version else "an act that is undone"

    for entry in entries:
        if any(key.endswith("*") for key in entry.reads):
            then = cells.state_at(tx, entry.inverse.revision)
        else:
            keys = {*entry.reads, *entry.changed}
            then = {key: text for key in keys if (text := cells.value_at(tx, key, entry.inverse.revision))}
        written = [(key, after) for key, _, after in changes[entry.number]]
        if conflict := stale_redo(entry, then, now, changed_by, removes=any(after is None for _, after in written)):
            raise Refusal.of([conflict])
        now = with_changes(now, written)


async def outside_conflicts(
    engine: Components, entries: Sequence[Entry], found: Mapping[int, Project]
) -> list[Problem]:
    """`found` has, for each act whose outside effect is to be undone, the project as the act found it."""
    problems = []
    for entry in _latest_of_each_target(entry for entry in entries if entry.number in found):
        # An inverse that has begun is the tool's to finish; if it cannot, the entry fails and can be skipped.
        if entry.state is EntryState.APPLIED and (conflict := await _conflict(engine, entry, found[entry.number])):
            hint = f"{conflict.hint} Or keep it: add `--skip {entry.number} --reason TEXT`."
            problems.append(Problem(message=f"Cannot undo {entry.label}: {conflict.message}", hint=hint))
    return problems


async def _conflict(engine: Components, entry: Entry, found: Project) -> Problem | None:
    tool, nobody = engine.tool_of(entry), Lease(run="", project=found.name, epoch=-1, since=0)
    try:
        ctx = ActContext(engine, nobody, entry, found, Attempt())
    except ValidationError:
        return Problem(
            message=f"this version of `{tool.name}` cannot read its inverse.", hint="Use the one that made it."
        )
    try:
        reason = await in_time(tool.name, tool.time_limit_s, tool.conflict(ctx.inverse, ctx))
    except Refusal as refusal:
        return refusal.problems[0]
    return Problem(message=reason, hint="Move it away or put it back as it was.") if reason else None


def _latest_of_each_target(entries: Iterable[Entry]) -> Iterable[Entry]:
    """An earlier act on the same target will find what the later one's inverse leaves, not what is there now."""
    seen: set[str] = set()
    for entry in entries:
        if seen.isdisjoint(entry.reached):
            yield entry
        seen.update(entry.reached)
