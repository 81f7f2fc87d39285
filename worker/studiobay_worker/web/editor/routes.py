"""The editor's page, and all that it asks for. Only the operator gets any of it."""

from fastapi import APIRouter, Depends, Request, Response

from studiobay_worker.web.access import operator_only
from studiobay_worker.web.editor import (
    calls,
    cut,
    frames,
    history,
    playback,
    publishing,
    regions,
    starting,
    status,
    tools,
    tracks,
    transcript,
    transcript_suggestions,
    uploads,
    waveforms,
)
from studiobay_worker.web.editor.dependencies import ProjectName
from studiobay_worker.web.rendering import page

router = APIRouter(dependencies=[Depends(operator_only)])

for module in (
    calls,
    cut,
    frames,
    history,
    playback,
    publishing,
    regions,
    starting,
    status,
    tools,
    tracks,
    transcript,
    transcript_suggestions,
    uploads,
    waveforms,
):
    router.include_router(module.router, prefix="/editor")


@router.get("/editor")
async def editor(request: Request, name: ProjectName) -> Response:
    return page(request, "editor", name=name)
