"""What the editor's requests name in their query, or send."""

from typing import Annotated

from fastapi import Depends
from pydantic import ConfigDict

from studiobay.acts.requests import Count, ProjectRequest
from studiobay.base.model import Input
from studiobay.base.problems import parse
from studiobay_worker.web.editor.revisions import Revision
from studiobay_worker.web.site import TheSite


class Body(Input):
    model_config = ConfigDict(defer_build=False)  # Built at the first request, FastAPI's field would print a warning.


async def _project_name(project: str) -> str:
    return parse(ProjectRequest, {"project": project}).project


ProjectName = Annotated[str, Depends(_project_name)]


async def _revision(site: TheSite, name: ProjectName, revision: Count) -> Revision:
    return await site.revisions.get(name, revision)


TheRevision = Annotated[Revision, Depends(_revision)]
