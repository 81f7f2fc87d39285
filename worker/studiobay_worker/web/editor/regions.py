"""Blurs and zooms as they lie on the episode's picture. Nothing here changes the project."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Depends

from studiobay.acts.requests import Count
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds, nearest_frame
from studiobay.video.edits import filled_layout
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.tools.box_arguments import Box
from studiobay_activities.tools.drawn_regions import EpisodeFrame, Tool
from studiobay_activities.tools.render import canvas_for
from studiobay_worker.web.editor.dependencies import Body, TheRevision
from studiobay_worker.web.editor.revisions import Revision
from studiobay_worker.web.site import TheSite

router = APIRouter()


class Drawing(Body):
    tool: Tool
    box: Box
    """As shares of the episode's frame."""
    during: Literal["recording", "clip"] | tuple[Seconds, Seconds]
    """A range is in the episode's time."""


async def _frame(site: TheSite, revision: TheRevision, frame: Count) -> EpisodeFrame:
    video, canvas = await revision.once(VideoLayout, lambda: asyncio.to_thread(_video_of, revision))
    with site.jobs.use(revision.project.name) as job:
        return await EpisodeFrame.of(job, revision.project, video, canvas, frame)


TheFrame = Annotated[EpisodeFrame, Depends(_frame)]


@router.get("/regions")
def regions(frame: TheFrame) -> list[Json]:
    return [{"tool": tool, "id": id, "box": box} for tool, id, box in frame.regions()]


@router.post("/regions/arguments")
def arguments(frame: TheFrame, drawing: Drawing) -> Json:
    """Those that the page is to call the tool with."""
    left, top, width, height = drawing.box
    drawn = frame.drawn(drawing.tool, (left, top, width, height), _frames(drawing, frame))
    return {"calls": drawn.calls, "warnings": drawn.warnings}


def _frames(drawing: Drawing, frame: EpisodeFrame) -> range | None:
    if isinstance(drawing.during, str):
        return frame.clip if drawing.during == "clip" else None
    if frame.number not in (frames := range(*(nearest_frame(time, frame.canvas.rate) for time in drawing.during))):
        raise Refusal("The playhead is outside the marked range.", "Move it in there, to draw on that footage.")
    return frames


def _video_of(revision: Revision) -> tuple[VideoLayout, Canvas]:
    layout = revision.layout or filled_layout(revision.project)
    _, canvas = canvas_for(revision.project, layout, None, None)
    return VideoLayout.of(revision.project, layout, canvas, ()), canvas
