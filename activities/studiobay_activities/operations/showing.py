"""A project as `show` gives it."""

import asyncio
import json
from typing import Any

from studiobay.acts.diff import describe
from studiobay.acts.footprint import RENDER, kind_of
from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.messages import replies, requests
from studiobay.messages.status import RenderStatus
from studiobay.video import captions, chapters, sound, transcript, visuals
from studiobay.video.anchors import Placement, Timing
from studiobay.video.timeline import Asset, Clip
from studiobay_activities.store import cells, points, publications
from studiobay_activities.store.database import Store

_CELL_MODULES = (captions, chapters, sound, transcript, visuals)
"""Loaded so that their cells are described in words."""

_MOST_TIMES = 100


async def show_project(store: Store, media: MediaStore, request: requests.ShowRequest) -> replies.ProjectView:
    def look() -> tuple[Project, dict[str, list[Any]]]:
        with store.reading(request.project) as tx:
            project = cells.project_at(tx, points.resolve(tx, request.at).revision)
            return project, {"publications": publications.listed(tx), "snapshots": points.listed(tx)}

    project, lists = await asyncio.to_thread(look)
    lists |= _contents(project)
    end = request.after + request.limit
    return replies.ProjectView(
        project=project.name,
        revision=project.revision,
        digest=project.digest(),
        seconds=float(project.seconds),
        frame_rate=float(project.rate) if project.rate else None,
        render=await render_status(media, project),
        next=end if any(len(items) > end for items in lists.values()) else None,
        **{name: items[request.after : end] for name, items in lists.items()},
    )


async def render_status(media: MediaStore, project: Project) -> RenderStatus | None:
    render = project.current_render()
    if render is None or not await media.has(render.media):
        return None
    path = await media.location(render.media)
    return RenderStatus(sha256=render.media.sha256, seconds=round(float(render.seconds), 3), path=path)


def _contents(project: Project) -> dict[str, list[Any]]:
    timings = Placement(project).timings
    return {
        "assets": [
            replies.AssetView(name=name, sha256=asset.media.sha256, seconds=asset.seconds, summary=asset.describe())
            for name, asset in project.all(Asset).items()
        ],
        "clips": [
            replies.ClipView(id=p.id, asset=p.clip.asset, start=p.clip.start, end=p.clip.end, at=p.starts, until=p.ends)
            for p in project.layout()
        ],
        "others": [
            _cell_view(key, text, timings.get(key))
            for key, text in sorted(project.cells.items())
            if kind_of(key) not in (Asset.kind, Clip.kind, RENDER)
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
