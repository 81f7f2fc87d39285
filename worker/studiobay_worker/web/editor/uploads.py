"""Files that are dropped on the editor. They come through this server, since the page may connect to no other."""

import asyncio
import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import Field
from starlette.requests import ClientDisconnect

from studiobay.base.media import MediaRef
from studiobay.base.model import Input, Json, digest
from studiobay.base.problems import Refusal, parse
from studiobay.base.source import staged_source
from studiobay.messages.upload import LARGEST_UPLOAD_BYTES
from studiobay_activities.transfer.parts import PART_BYTES, MissingPart, Parts
from studiobay_worker.web.editor.dependencies import ProjectName
from studiobay_worker.web.editor.shared import per_server
from studiobay_worker.web.site import TheSite

router = APIRouter(prefix="/upload")

_ANSWER_WITHIN_S = 1
"""The page then shows how far the joining is, and asks again."""


@dataclass(frozen=True)
class Upload:
    name: str
    size: int
    ticket: str
    parts: Parts

    @property
    def offsets(self) -> range:
        return range(0, self.size, PART_BYTES)


async def _upload(
    site: TheSite,
    project: ProjectName,
    name: Annotated[str, Query(min_length=1, max_length=255, pattern=r"^[^/\x00]+$")],
    size: Annotated[int, Query(ge=0)],
    modified: int,
) -> Upload:
    """Known by what a browser can tell of a file unread, so that the same file finds its parts again."""
    if size > LARGEST_UPLOAD_BYTES:
        raise Refusal(f"{name} is larger than {LARGEST_UPLOAD_BYTES >> 30} GiB.", "Split it, or encode it smaller.")
    ticket = digest([project, name, size, modified])[:32]
    return Upload(name, size, ticket, Parts.of(site.media, ticket))


TheUpload = Annotated[Upload, Depends(_upload)]


class Listed(Input):
    parts: tuple[Annotated[str, Field(pattern=r"^[0-9]{1,6}-[0-9a-f]{32}$")], ...]


async def _body(request: Request) -> bytes:
    """FastAPI would read one that is declared before it asks who sent it, and these may be large."""
    try:
        return await request.body()
    except ClientDisconnect:
        raise Refusal("It was cut off.", "Send it again.") from None


Body = Annotated[bytes, Depends(_body)]


async def _listed(body: Body) -> Listed:
    return parse(Listed, {"parts": body.decode(errors="replace").split()})


@dataclass
class Joining:
    """It outlives the request that began it."""

    parts: tuple[str, ...]
    fraction: float = 0
    stored: asyncio.Task[MediaRef] = field(init=False)

    def note(self, fraction: float) -> None:
        self.fraction = fraction


class Joinings(dict[str, Joining]):
    """By ticket."""

    def stop(self, ticket: str) -> None:
        if joining := self.pop(ticket, None):
            joining.stored.cancel()


TheJoinings = Annotated[Joinings, per_server(Joinings)]


@router.get("")
async def begin(upload: TheUpload, joinings: TheJoinings) -> Json:
    if upload.ticket not in joinings:  # One that is being joined has taken some of its room already.
        await upload.parts.check_room(upload.name, upload.size)
    return {"partBytes": PART_BYTES, "arrived": await upload.parts.arrived()}


@router.put("")
async def take_part(upload: TheUpload, content: Body, number: Annotated[int, Query(ge=0)]) -> Json:
    if number >= len(upload.offsets) or len(content) != min(PART_BYTES, upload.size - upload.offsets[number]):
        raise Refusal(f"That is not part {number} of {upload.name}.", "Add the file again.")
    with _minding_the_disk():
        return {"part": await upload.parts.put(number, content)}


@router.post("")
async def join(upload: TheUpload, joinings: TheJoinings, listed: Annotated[Listed, Depends(_listed)]) -> Json:
    """The body names the parts. Gives the `src`, or the `fraction` that is done; a 409 asks for what is missing."""
    if len(listed.parts) != len(upload.offsets):
        raise Refusal(f"Those are not all the parts of {upload.name}.", "Add the file again.")
    joining = joinings.get(upload.ticket)
    if joining and joining.parts != listed.parts and not joining.stored.done():
        await asyncio.wait([joining.stored], timeout=_ANSWER_WITHIN_S)  # Another file of the same name, size and time.
        return {"fraction": 0}
    if joining is None or joining.parts != listed.parts:
        joining = joinings[upload.ticket] = Joining(listed.parts)
        joining.stored = asyncio.create_task(upload.parts.join(listed.parts, upload.name, joining.note))
    await asyncio.wait([joining.stored], timeout=_ANSWER_WITHIN_S)
    if not joining.stored.done():
        return {"fraction": joining.fraction}
    if joinings.get(upload.ticket) is joining:
        del joinings[upload.ticket]
    try:
        with _minding_the_disk():
            return {"src": staged_source(joining.stored.result(), upload.name)}
    except (MissingPart, asyncio.CancelledError):
        raise HTTPException(409, f"A part of {upload.name} is not here. Send it again.") from None


@router.delete("", status_code=204)
async def discard(upload: TheUpload, joinings: TheJoinings) -> None:
    joinings.stop(upload.ticket)
    await asyncio.shield(upload.parts.discard())  # Thousands of parts in a bucket take longer than a request may.


@contextmanager
def _minding_the_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        hint = "Make room" if is_full else "Check the media folder's owner and mode"
        raise Refusal(f"The server cannot store it: {error.strerror}.", f"{hint}, then add the file again.") from None
