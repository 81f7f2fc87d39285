"""A project as `show` gives it."""

import asyncio
import json
from typing import Any, NamedTuple

from studiobay.acts.diff import describe
from studiobay.acts.footprint import kind_of
from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.messages import replies
from studiobay.messages.requests import ViewRequest
from studiobay.messages.status import RenderStatus
from studiobay.video import captions, chapters, excerpts, sound, transcript, visuals
from studiobay.video.anchors import Placement, Timing
from studiobay.video.clips import Asset, Clip
from studiobay.video.render import Render
from studiobay.video.timeline import Timeline
from studiobay_engine.store import cells, halts, points, publications
from studiobay_engine.store.database import Store, Tx

_CELL_MODULES = (captions, chapters, excerpts, sound, transcript, visuals)
"""Loaded so that their cells are described in words."""

_MOST_TIMES = 100
_MOST_BEING_PAGED = 8


class _Whole(NamedTuple):
    """What takes as long to work out for one page as for all."""

    facts: dict[str, Any]
    lists: dict[str, list[Any]]
    render: Render | None


_being_paged: dict[tuple[Store, str, int, str | None], _Whole] = {}
"""By project and revision, from a first page until the last."""


async def show_project(store: Store, media: MediaStore, request: ViewRequest) -> replies.ProjectView:
    def look(tx: Tx) -> tuple[Project, dict[str, list[Any]], str | None]:
        lists: dict[str, list[Any]] = {"publications": publications.listed(tx), "snapshots": points.listed(tx)}
        project = cells.project_at(tx, points.resolve(tx, request.at).revision, request.run)
        return project, lists, halts.reason(tx.db, tx.project)

    project, lists, halted = await store.read(request.project, look)
    key, end = (store, project.name, project.revision, request.run), request.after + request.limit
    known = _being_paged.pop(key, None) if request.after else None
    whole = known or await asyncio.to_thread(_whole, project)
    lists |= whole.lists
    if goes_on := any(len(items) > end for items in lists.values()):
        _being_paged[key] = whole
        for abandoned in list(_being_paged)[:-_MOST_BEING_PAGED]:
            _being_paged.pop(abandoned, None)
    return replies.ProjectView(
        **whole.facts,
        render=await render_status(media, whole.render),
        halted=halted,
        next=end if goes_on else None,
        **{name: items[request.after : end] for name, items in lists.items()},
    )


def with_render(tx: Tx, revision: int | None = None, run: str | None = None) -> tuple[Project, Render | None]:
    project = cells.project_at(tx, revision, run)
    return project, project.find(Render)


async def render_status(media: MediaStore, render: Render | None) -> RenderStatus | None:
    if render is None or not await media.is_stored(render.media):
        return None
    path = await media.location(render.media)
    seconds = round(float(render.seconds), 3)
    return RenderStatus(sha256=render.media.sha256, seconds=seconds, path=path, part=render.which_part())


def _whole(project: Project) -> _Whole:
    facts = {
        "project": project.name,
        "revision": project.revision,
        "digest": project.digest(),
        "seconds": float(Timeline(project).seconds),
        "frame_rate": float(rate) if (rate := Timeline(project).rate) else None,
    }
    return _Whole(facts, _contents(project), project.find(Render))


def _contents(project: Project) -> dict[str, list[Any]]:
    timings = Placement(project).timings
    return {
        "assets": [
            replies.AssetView(name=name, sha256=asset.media.sha256, seconds=asset.seconds, summary=asset.describe())
            for name, asset in project.all(Asset).items()
        ],
        "clips": [
            replies.ClipView(id=p.id, asset=p.clip.asset, start=p.clip.start, end=p.clip.end, at=p.starts, until=p.ends)
            for p in Timeline(project).layout()
        ],
        "others": [
            _cell_view(key, text, timings.get(key))
            for key, text in sorted(project.cells.items())
            if kind_of(key) not in (Asset.kind, Clip.kind)
        ],
    }


def _cell_view(key: str, text: str, timing: Timing | None) -> replies.CellView:
    value = json.loads(text)
    if timing is None:
        return replies.CellView(key=key, summary=describe(key, text), value=value)
    # Anchors are as many as the clips beneath, and a reply must stay small.
    value["pinned"] = not value.pop("anchors", None)
    value["times"] = [[float(start), float(end)] for start, end in timing.intervals[:_MOST_TIMES]]
    if timing.intervals:
        value["at"] = str(timing.intervals[0][0])
    return replies.CellView(key=key, summary=timing.describe(), value=value)
