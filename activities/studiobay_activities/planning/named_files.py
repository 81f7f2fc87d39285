"""A template cannot know what a file's asset will be called, so it names the asset by the file."""

from typing import Any

from studiobay.acts.project import Project
from studiobay.acts.tool import Toolbox
from studiobay.base.model import Json
from studiobay.base.source import SOURCE_ARGUMENT
from studiobay.plans.outline import Outline, leaf_nodes
from studiobay.plans.plan import field_of, kind_of_step
from studiobay.video.bookends import ROLES
from studiobay_activities.planning.given_files import given_files, tool_of
from studiobay_activities.tools.ingest import Ingest, stem_of

_ASSET_ARGUMENTS = ("asset", "music", "cover", *ROLES)


def with_asset_names(tools: Toolbox, plan: Json, project: Project) -> Json:
    """Where an asset is wanted, the `src` of an earlier `ingest` becomes that one's asset. Blocks."""
    outline = Outline.of(plan)
    calls = [(node, field_of(node.step, "args") or {}) for node in leaf_nodes(outline.nodes)]
    sources = {node.place: str(field_of(args, SOURCE_ARGUMENT)) for node, args in calls if tool_of(node) == Ingest.name}
    wanted = {str(field_of(args, name)) for _, args in calls for name in _ASSET_ARGUMENTS if field_of(args, name)}
    if wanted.isdisjoint(sources.values()):
        return plan
    ids = {node.place: node.id for node, _ in calls}
    assets, latest = {file.step: file.asset for file in given_files(tools, outline, project)}, dict[str, str]()

    def named(step: Any, place: tuple[int, ...]) -> Any:
        if place in sources:
            latest[sources[place]] = assets.get(ids[place]) or stem_of(sources[place])  # Its step tells of any fault.
        elif isinstance(steps := field_of(step, "steps"), list):
            inner = [named(it, (*place, index)) for index, it in enumerate(it for it in steps if it is not None)]
            return {key: inner if value is steps else value for key, value in step.items()}
        elif kind_of_step(step) == "tool" and isinstance(args := field_of(step, "args"), dict):
            given = (name for name in args if str(name).strip().lower() in _ASSET_ARGUMENTS)
            names = {name: latest[args[name]] for name in given if isinstance(args[name], str) and args[name] in latest}
            return {key: args | names if value is args else value for key, value in step.items()}
        return step

    return dict(named(plan, ()))
