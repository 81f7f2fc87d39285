"""Sending a file to the media store through presigned links."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator
from http.client import HTTPException
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from studiobay.base.problems import Refusal, parse
from studiobay.messages.upload import UploadPart, UploadReply, UploadRequest

_ROUNDS = 4
_BLOCK_BYTES = 1 << 20


async def upload(file: Path, ask: Callable[[UploadRequest], Awaitable[UploadReply]]) -> UploadReply:
    """The reply that has a `src`, or a refusal. The worker says which parts it lacks, so a lost one is sent again."""
    with file.open("rb") as content:
        sha256 = (await asyncio.to_thread(hashlib.file_digest, content, "sha256")).hexdigest()
        name = file.name.encode(errors="replace").decode()
        request = parse(UploadRequest, {"name": name, "size": content.tell(), "sha256": sha256})
    reply = await ask(request)
    failure: object = "the parts did not arrive"
    for attempt in range(_ROUNDS):
        if not reply.parts:
            return reply
        await asyncio.sleep(attempt)
        try:
            for part in reply.parts:
                await _send(file, part)
        except (OSError, HTTPException) as error:
            failure = error
        reply = await ask(request.model_copy(update={"ticket": reply.ticket}))
    if not reply.parts:
        return reply
    raise Refusal(
        f"Could not upload {name} to {urlsplit(reply.parts[0].url).netloc}: {failure}.",
        "Check that this machine reaches it. The workers' `s3_public_endpoint` sets that address.",
    )


async def _send(file: Path, part: UploadPart) -> None:
    given_up = Event()

    def blocks() -> Iterator[bytes]:
        with file.open("rb") as content:
            content.seek(part.offset)
            for sent in range(0, part.size, _BLOCK_BYTES):
                wanted = min(_BLOCK_BYTES, part.size - sent)
                if given_up.is_set() or len(block := content.read(wanted)) < wanted:
                    raise Refusal(f"{file} changed while it was being uploaded.", "Let it finish, then try again.")
                yield block

    headers = {"Content-Length": str(part.size), "Content-Type": "application/octet-stream"}
    try:
        await asyncio.to_thread(
            lambda: urlopen(Request(part.url, blocks(), headers, method="PUT"), timeout=120).close()
        )
    finally:
        given_up.set()  # Cancelling does not stop a thread.
