"""What the workers can do, for the editor's forms, and the pictures that their results hold."""

import time
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from studiobay.base.media import PICTURE_TYPES
from studiobay.base.model import Json
from studiobay.base.source import is_source
from studiobay.messages.toolbox import Setup, ToolManual
from studiobay_engine.files.inventory import ref_named
from studiobay_worker.web.editor.shared import per_server
from studiobay_worker.web.site import TheSite

router = APIRouter()

_TOOLS_KEPT_S = 60
"""They change only when the workers are restarted."""


@dataclass
class KnownTools:
    listed: list[Json] = field(default_factory=list)
    good_until: float = 0


@router.get("/tools")
async def tools(site: TheSite, known: Annotated[KnownTools, per_server(KnownTools)]) -> list[Json]:
    """`Tool` in static/editor/tools/catalogue.js names the fields."""
    if time.monotonic() >= known.good_until:
        known.listed = [_tool(manual) for manual in await site.studio.tools()]
        known.good_until = time.monotonic() + _TOOLS_KEPT_S
    return known.listed


def _tool(manual: ToolManual) -> Json:
    files = [name for name in manual.args["properties"] if is_source(manual.name, name, "a/file")]
    offered = {name: it for name, it in manual.args["properties"].items() if not _changes_nothing(it)}
    told = manual.model_dump(mode="json", include={"name", "effect", "description"})
    return told | {"args": manual.args | {"properties": offered}, "files": files}


def _changes_nothing(argument: Json) -> bool:
    """Such an argument is there only so that old plans still run."""
    return str(argument.get("description")).startswith("Changes nothing")


@router.get("/setup", response_model_include={"channels", "channel_facts", "voices", "templates", "model_problem"})
async def setup(site: TheSite) -> Setup:
    return await site.studio.setup()


@router.get("/tools/picture")
async def picture(site: TheSite, file: str) -> Response:
    ref = ref_named(file)
    if ref is None or ref.suffix not in PICTURE_TYPES:
        raise HTTPException(404, "That is no picture.")
    return FileResponse(await site.media.path(ref), media_type=PICTURE_TYPES[ref.suffix])
