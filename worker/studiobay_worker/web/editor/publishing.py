"""Whether the cut has a render, what is live, and the downloads of renders and exports."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import FileResponse, StreamingResponse

from studiobay.acts.journal import EntryState
from studiobay.acts.publication import Publication
from studiobay.acts.requests import Number
from studiobay.base.media import MediaRef
from studiobay.base.model import Json
from studiobay.base.spelling import one_line
from studiobay.messages.requests import PlanRequest
from studiobay.video.render import Render
from studiobay.video.timeline import Timeline
from studiobay_activities.media.bucket import MediaBucket
from studiobay_activities.media.presets import SIZES
from studiobay_activities.projects.view import with_render
from studiobay_activities.tools.export import Export
from studiobay_activities.tools.exported_file import ExportedFile
from studiobay_activities.tools.render import canvas_for
from studiobay_engine.store import derived, journal, publications
from studiobay_engine.store.database import NoProject, Tx
from studiobay_worker.web.editor.dependencies import ProjectName
from studiobay_worker.web.media import render_file
from studiobay_worker.web.site import Site, TheSite

router = APIRouter(prefix="/publishing")

_LONGEST_NAME_BYTES = 200


@router.get("")
async def publishing(site: TheSite, name: ProjectName) -> Json:
    """`Output` in static/editor/publishing/render.js names the fields."""
    try:
        revision, usual, render, earlier, live = await site.store.read(name, _stored)
    except NoProject:
        revision, usual, render, earlier, live = 0, None, None, None, ()
    return {
        "revision": revision,
        "presets": SIZES,
        "usualPreset": usual,
        "render": await _render(site, render),
        "earlier": await _render(site, earlier),
        "live": [it.model_dump(include={"channel", "url", "title", "visibility", "notes"}) for it in live],
    }


def _stored(tx: Tx) -> tuple[int, str | None, Render | None, Render | None, tuple[Publication, ...]]:
    project, render = with_render(tx)
    layout = Timeline(project).layout()
    usual = canvas_for(project, layout, None, None)[0] if layout else None
    return project.revision, usual, render, None if render else _last_render(tx), publications.latest_live(tx)


def _last_render(tx: Tx) -> Render | None:
    text = derived.last_made(tx, Render.kind)
    return Render.from_text(text) if text else None


async def _render(site: Site, render: Render | None) -> Json | None:
    if render is None or not await site.media.is_stored(render.media):
        return None
    told = {"sha256": render.media.sha256, "seconds": float(render.seconds), "part": render.which_part()}
    return told | render.model_dump(include={"preset", "width", "height"})


@router.post("/check", status_code=204)
async def check(site: TheSite, name: ProjectName, listing: Json) -> None:
    """Refuses what `publish` would, with no need for a render."""
    steps = [{"tool": "render"}, {"tool": "publish", "args": listing}]
    await site.studio.check(PlanRequest(project=name, plan={"steps": steps}))


@router.get("/download")
async def download(site: TheSite, sha256: Annotated[str, Query(pattern=r"^[0-9a-f]{64}$")], title: str) -> Response:
    ref = render_file(sha256)
    return await _attachment(site, ref, _file_name(title, ref.suffix), "video/mp4")


@router.get("/exported")
async def exported(site: TheSite, name: ProjectName, entry: Number) -> Response:
    """The store's copy of what that act wrote, so no path is ever opened."""
    act = await site.store.read(name, lambda tx: journal.by_number(tx, entry))
    if act.tool != Export.name or act.state != EntryState.APPLIED:
        raise HTTPException(404, "That is no export, or it was undone. Export it again.")
    file = ExportedFile.model_validate(act.inverse.outside)
    return await _attachment(
        site, file.written, _file_name(file.path.stem, file.path.suffix), "application/octet-stream"
    )


async def _attachment(site: Site, ref: MediaRef, file_name: str, media_type: str) -> Response:
    """It passes through here even from S3, whose own link would expire, and would name the file by its hash."""
    if not await site.media.is_stored(ref):
        raise HTTPException(404, "That file is no longer in the media store. Make it again.")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file_name, safe='')}"}
    if isinstance(site.media, MediaBucket):
        size, blocks = await site.media.stream(ref)
        return StreamingResponse(blocks, headers=headers | {"Content-Length": str(size)}, media_type=media_type)
    return FileResponse(await site.media.path(ref), headers=headers, media_type=media_type)


def _file_name(title: str, suffix: str) -> str:
    """One that every system takes."""
    stem = one_line(re.sub(r'[<>:"/\\|?*]', " ", title)).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return (stem.strip(". ") or "episode") + suffix
