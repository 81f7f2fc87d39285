"""The runs whose work is in a project, and which steps of a plan they have done already."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from studiobay.acts.authority import inside
from studiobay.acts.footprint import ORDER, Footprint, id_of, kind_of, overlap
from studiobay.acts.journal import Entry
from studiobay.acts.rules import CLEAR_PROJECT
from studiobay.acts.tool import Effect, Toolbox
from studiobay.base.problems import Refusal, parse
from studiobay.base.source import SOURCE_ARGUMENT
from studiobay.messages.internal import ConditionAnswer
from studiobay.plans.compiled import CompiledPlan, CompiledTool, leaves
from studiobay.plans.outline import Node, Outline, all_nodes, leaf_nodes
from studiobay.plans.plan import field_of
from studiobay.video.clips import Clip
from studiobay.video.mixdown import delivers_episode
from studiobay_activities.models.earlier_attempts import CUT_SHORT
from studiobay_activities.planning.given_files import bookends_of, tool_of
from studiobay_activities.planning.rerun import meaning
from studiobay_activities.tools.ingest import Ingest
from studiobay_activities.tools.sync import Sync
from studiobay_engine.store import cells, derived, gates, memos, past, replies, runs
from studiobay_engine.store.database import Tx

_ALWAYS_RUN = (Ingest.name, Sync.name, CLEAR_PROJECT)


def edits_of(tools: Toolbox, outline: Outline) -> list[Node]:
    """The steps by which two requests are told apart. One that reads a file always runs, as that may be mended.

    So does one that sets the intro or the outro, which makes no other episode of it.
    """

    def is_an_edit(node: Node) -> bool:
        if (name := tool_of(node)) is None:
            return True
        if name in _ALWAYS_RUN or name not in tools or tools[name].effect is not Effect.EDIT or bookends_of(node):
            return False
        return not (tools[name].repeatable and field_of(field_of(node.step, "args"), SOURCE_ARGUMENT))

    return list(filter(is_an_edit, leaf_nodes(outline.nodes)))


def adds_each_time(tools: Toolbox, node: Node) -> bool:
    """Whether running it twice could leave two of something, as `add_title` does."""
    if (name := tool_of(node)) is None or tools[name].repeatable:
        return False
    return any(id_of(key) == "*" for key in _footprint(tools, node).writes)


@dataclass(frozen=True)
class EarlierRun:
    row: runs.Run
    plan: CompiledPlan
    outline: Outline
    edits: list[Node]
    answered: set[str]
    """The steps that finished with no entry, as a render does."""
    acts: dict[str, Entry | None]
    """By step. Those made before a fork have no entry."""

    @property
    def assets(self) -> list[str]:
        """Those that its plan brought, in order."""
        calls = (step for step in leaves(self.plan.steps) if isinstance(step, CompiledTool))
        return [step.args["name"] for step in calls if step.tool == Ingest.name]

    @property
    def delivers(self) -> bool:
        return any(delivers_episode(step.footprint) for step in leaves(self.plan.steps))

    def did(self, node: Node) -> bool:
        """Agents leave no act to say that they finished, but the step after theirs does."""
        if tool_of(node):
            return node.id in self.acts
        later = [other.id for other in leaf_nodes(self.outline.nodes) if other.place > node.place]
        finished = {*self.acts, *(self.answered if any(inside(step, node.id) for step in self.acts) else ())}
        return any(inside(step, id) for step in finished for id in later)

    def skipped(self, tx: Tx, node: Node) -> bool:
        """By its condition, or that of a group around it."""
        around = (it.id for it in all_nodes(self.outline.nodes) if node.place[: len(it.place)] == it.place)
        answers = (memos.find(tx.db, self.row.id, step, ConditionAnswer) for step in around)
        return any(answer and not answer.holds for answer in answers)


class Past:
    def __init__(self, tx: Tx, tools: Toolbox, *, every_run: bool = False) -> None:
        self._tx, self._tools, self._every_run = tx, tools, every_run
        self._steps = past.steps_in_effect(tx)
        self.runs = list(self._requests())
        """Latest first."""

    def changed_only_by(self, these: Sequence[EarlierRun]) -> bool:
        ids = {run.row.id for run in these}
        others = (entry for run, acts in self._steps.items() if run not in ids for entry in acts.values())
        return all(entry and not entry.changed for entry in others)

    def with_the_same(self, edits: Sequence[Node]) -> list[EarlierRun]:
        """What is asked of agents that were cut short may differ, as by the answer to their question."""
        meant = [meaning(self._tools, node) for node in edits]

        def is_the_same(run: EarlierRun, theirs: Node, mine: Node, my_meaning: object) -> bool:
            were_cut_short = tool_of(theirs) is None and run.row.state in CUT_SHORT and not run.did(theirs)
            return (were_cut_short and tool_of(mine) is None) or meaning(self._tools, theirs) == my_meaning

        alike = (run for run in self.runs if len(run.edits) == len(edits))
        return [run for run in alike if all(map(partial(is_the_same, run), run.edits, edits, meant))]

    def done(
        self, edits: Sequence[Node], same: Sequence[EarlierRun], *, by_plan: bool, adds_files: bool
    ) -> dict[str, str]:
        """Each of `edits` that need not run, with the run that did it."""
        tx, done = self._tx, dict[str, str]()
        digest = cells.project_at(tx).digest()
        for run in same:
            is_as_left = not adds_files and run.row.project == tx.project
            is_as_left = is_as_left and cells.project_at(tx, run.row.seen_revision).digest() == digest
            for mine, node in zip(edits, run.edits, strict=True):
                if run.did(node):
                    if is_as_left or not self._runs_again(run, node, by_plan=by_plan, adds_files=adds_files):
                        done.setdefault(mine.id, run.row.id)
                elif not adds_files and run.skipped(tx, node):
                    done.setdefault(mine.id, run.row.id)
        return done

    def _requests(self) -> Iterator[EarlierRun]:
        """A run that only edited is passed over, unless it is the latest, which may have been cut short."""
        asked = (it.run for it in gates.listed(self._tx.db, project=self._tx.project) if it.gate.publishes_to)
        went_further = {*derived.makers(self._tx), *asked}
        for place, (id, acts) in enumerate(self._steps.items()):
            only_edited = all(it and it.effect is Effect.EDIT and it.tool not in _ALWAYS_RUN for it in acts.values())
            is_wanted = self._every_run or place == 0 or id in went_further or not only_edited
            if is_wanted and (row := runs.find(self._tx.db, id)) and row.compiled_plan:
                plan, outline = CompiledPlan.model_validate(row.compiled_plan), Outline.of(row.written_plan)
                answered = replies.steps_of(self._tx.db, row.project, id)
                yield EarlierRun(row, plan, outline, edits_of(self._tools, outline), answered, acts)

    def _runs_again(self, run: EarlierRun, node: Node, *, by_plan: bool, adds_files: bool) -> bool:
        """In a project that has changed: what works on all of it, and a value that a plan asks for by name."""
        if (name := tool_of(node)) is None:
            return adds_files
        if self._tools[name].repeatable:
            return True
        footprint, entry = _footprint(self._tools, node), run.acts[node.id]
        if entry is None or ORDER in footprint.writes or not self._only_set_values(entry, footprint):
            return False
        if adds_files and not any(kind_of(key) == Clip.kind for key in footprint.needs):
            return True
        later = (it for it in run.acts.values() if it and it.moved > entry.moved)
        return by_plan and not any(overlap(footprint.writes, it.changed) for it in later)

    def _only_set_values(self, entry: Entry, footprint: Footprint) -> bool:
        """It named nothing itself, and all that it set is there to be set again."""
        revision, now = entry.revision or 0, cells.state_at(self._tx, self._tx.head.revision)
        changes = cells.changes_at(self._tx, [revision])[revision] if entry.changed else []
        return all(
            (before or key in footprint.writes) and (key in now or (after and not id_of(key)))
            for key, before, after in changes
        )


def _footprint(tools: Toolbox, node: Node) -> Footprint:
    tool = tools[tool_of(node) or ""]
    try:
        return tool.footprint(parse(tool.Args, field_of(node.step, "args") or {}))
    except Refusal:
        return Footprint()  # The compiler says what is wrong with it.
