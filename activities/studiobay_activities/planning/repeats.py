"""A request that is sent again makes the same episode: the edits that it made the first time are not made twice.

Two plans are the same request if their edits are the same. How they render and publish may differ, since that is
what a second attempt so often mends.
"""

from collections import defaultdict
from collections.abc import Sequence

from studiobay.authority import inside
from studiobay.compiler import place_of
from studiobay.journal import Entry
from studiobay.outline import Node, Outline, leaf_nodes
from studiobay.plan import ToolStep
from studiobay.problems import Refusal
from studiobay.rules import CLEAR_PROJECT
from studiobay.tool import Effect, Toolbox
from studiobay_activities.planning.given_files import tool_of
from studiobay_activities.planning.rerun import meaning
from studiobay_activities.store import cells, past, runs
from studiobay_activities.store.database import Tx
from studiobay_activities.tools.ingest import Ingest
from studiobay_activities.tools.render import RenderTool

_ALWAYS_RUN = (Ingest.name, RenderTool.name, CLEAR_PROJECT)


def done_before(tx: Tx, tools: Toolbox, outline: Outline, template: str | None, *, adds_files: bool) -> dict[str, str]:
    """Each step that an earlier run has done, with that run. A template may be given other files; a plan may not."""
    edits = _edits(tools, outline)
    if not edits or (adds_files and not template):
        return {}
    meant, acts_by_run = [meaning(tools, node) for node in edits], defaultdict(list)
    for entry in past.acts_in_effect(tx):
        acts_by_run[entry.run].append(entry)
    done: dict[str, str] = {}
    made_otherwise, names, now = None, set(map(tool_of, edits)), cells.project_at(tx).digest()
    for id, acts in acts_by_run.items():
        run = runs.find(tx.db, id) if None in names or any(entry.tool in names for entry in acts) else None
        if run is None or run.compiled_plan is None:
            continue
        theirs = _edits(tools, Outline.of(run.written_plan))
        if [meaning(tools, node) for node in theirs] != meant:
            made_once = (node for node in theirs if not _is_repeatable(tools, node) and _acts_of(node, acts))
            if template and run.compiled_plan.get("template") == template and any(made_once):
                made_otherwise = id
            continue
        as_it_was_left = not adds_files and cells.project_at(tx, run.seen_revision).digest() == now
        for mine, node in zip(edits, theirs, strict=True):
            if not _is_finished(node, acts):
                continue
            runs_again = _is_repeatable(tools, node) or (not template and _is_overridden(tx, node, acts))
            if as_it_was_left or not runs_again:
                done.setdefault(mine.id, id)
    if made_otherwise and not done:
        raise Refusal(
            f"{made_otherwise} made this episode from this template with other edits, which would stay.",
            "Give the recordings with --replace to make it anew, or change it with a plan.",
        )
    return done


def _edits(tools: Toolbox, outline: Outline) -> list[Node]:
    def is_an_edit(name: str | None) -> bool:
        return name is None or (name not in _ALWAYS_RUN and name in tools and tools[name].effect is Effect.EDIT)

    return [node for node in leaf_nodes(outline.nodes) if is_an_edit(tool_of(node))]


def _is_repeatable(tools: Toolbox, node: Node) -> bool:
    return (name := tool_of(node)) is not None and tools[name].repeatable


def _acts_of(node: Node, acts: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in acts if inside(entry.step, node.id)]


def _is_finished(node: Node, acts: Sequence[Entry]) -> bool:
    """Agents leave no act to say that they finished, but the step after theirs does."""
    if isinstance(node.step, ToolStep):
        return bool(_acts_of(node, acts))
    return any(place_of(entry.step) > place_of(node.id) and not inside(entry.step, node.id) for entry in acts)


def _is_overridden(tx: Tx, node: Node, acts: Sequence[Entry]) -> bool:
    """The step only set values, as a trim does, and someone has set them otherwise. The plan asks for its own again."""
    if not isinstance(node.step, ToolStep):
        return False
    entry = _acts_of(node, acts)[0]
    if not entry.changed or any(it.moved > entry.moved and {*it.changed} & {*entry.changed} for it in acts):
        return False
    changes = cells.changes_at(tx, [entry.revision or 0])[entry.revision or 0]
    now = cells.state_at(tx, tx.head.revision)
    only_set = all(before and after and key in now for key, before, after in changes)
    return only_set and any(now[key] != after for key, _, after in changes)
