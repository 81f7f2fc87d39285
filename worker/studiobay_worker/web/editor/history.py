"""The journal, for the editor's history."""

from contextlib import suppress

from fastapi import APIRouter

from studiobay.acts.requests import Number
from studiobay.base.model import Json
from studiobay_engine.store.database import NoProject
from studiobay_worker.web.editor.dependencies import ProjectName
from studiobay_worker.web.journal import journal_page
from studiobay_worker.web.site import TheSite

router = APIRouter()

_SHOWN = {"entry", "state", "summary", "actor", "effect", "at"}


@router.get("/history")
def history(site: TheSite, name: ProjectName, before: Number | None = None) -> Json:
    """Newest first. A call that was refused changed nothing, and is left out."""
    with suppress(NoProject):
        page = journal_page(site.store, name, before)
        lines = (line for line in reversed(page.lines) if line.state != "aborted")
        return {"acts": [line.model_dump(mode="json", include=_SHOWN) for line in lines], "older": page.older}
    return {"acts": [], "older": None}
