"""A template's recordings as one take."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from studiobay.acts.project import Project
from studiobay.acts.tool import Toolbox
from studiobay.base.media import MediaStore
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.source import file_name
from studiobay.messages.requests import PlanRequest
from studiobay.plans.outline import Outline, leaf_nodes
from studiobay.video import edits
from studiobay.video.clips import Asset
from studiobay.video.take_use import members_by_take, members_of_takes
from studiobay_activities.planning.given_files import GivenFile, given_files, tool_of
from studiobay_activities.tools.ingest import Ingest
from studiobay_activities.tools.sync import DEFAULT_NAME, Sync


async def recordings_to_sync(tools: Toolbox, media: MediaStore, request: PlanRequest) -> list[str]:
    """The sources but for stills, such as a podcast's cover."""
    ingest, recordings = tools[Ingest.name], list(request.sources if request.together else ())
    assert isinstance(ingest, Ingest)
    for src in list(recordings):
        with suppress(Refusal):  # Its step says what is wrong with it.
            if await ingest.kind(src, media) == "still":
                recordings.remove(src)
    return recordings


def with_sync(tools: Toolbox, plan: Json, request: PlanRequest, recordings: Sequence[str], project: Project) -> Json:
    """The template's plan, with a `sync` after its ingests, unless the project has that take already. Blocks."""
    files = given_files(tools, Outline.of(plan), project)
    members = [file for file in files[: len(request.sources)] if file.src in recordings]
    names = [file.asset for file in members]
    held = next((take for take, its in members_by_take(project).items() if its == set(names)), None)
    if len(members) < len(recordings) or (held and not request.offsets):
        return plan
    name = held or _free_name({*project.all(Asset), *(file.asset for file in files)})
    args: Json = {"assets": names, "name": name, "arrange": not held}
    if request.offsets:
        by_file = {file_name(file.src): file.asset for file in members}
        args["offsets"] = {by_file.get(given, given): float(at) for given, at in request.offsets.items()}
    steps, ingests = plan["steps"], len(request.sources)
    return plan | {"steps": [*steps[:ingests], {"tool": Sync.name, "args": args}, *steps[ingests:]]}


def _free_name(taken: set[str]) -> str:
    """Not `take-2`, which is the second piece of `take`."""
    return next(name for number in count(1) if (name := f"{DEFAULT_NAME}{number if number > 1 else ''}") not in taken)


def is_grouped_otherwise(request: PlanRequest, outline: Outline, files: Sequence[GivenFile], project: Project) -> bool:
    """Whether the episode has these recordings one after another and they are now to be a take, or the reverse."""
    played = {file.asset for file in files if file.src in request.sources} & edits.assets_played(project)
    in_takes = played & members_of_takes(project)
    if request.together or any(tool_of(node) == Sync.name for node in leaf_nodes(outline.nodes)):
        return any(not project.get(Asset, name).is_still for name in played - in_takes)
    return bool(in_takes)
