"""Fetching the pictures that a result refers to."""

import asyncio
import hashlib
from pathlib import Path
from urllib.request import urlopen

from temporalio.client import Client

from studiobay.base.media import PICTURE_TYPES, MediaRef
from studiobay.base.problems import Refusal
from studiobay.messages.operations import LOCATE_PICTURES
from studiobay.messages.toolbox import MOST_PICTURES, PicturesRequest
from studiobay_client._agents.replies import Picture
from studiobay_client._calling import call

_LARGEST_BYTES = 3_500_000
"""In base64, that is within what models' providers take."""
_TIMEOUT_S = 30


async def fetch_pictures(temporal: Client, refs: list[MediaRef]) -> list[Picture]:
    request = PicturesRequest(pictures=tuple(refs[:MOST_PICTURES]))
    found = await call(temporal, LOCATE_PICTURES, request)
    pairs = zip(request.pictures, found.locations, strict=True)
    return await asyncio.gather(*(asyncio.to_thread(_picture, ref, location) for ref, location in pairs))


def _picture(ref: MediaRef, location: str) -> Picture:
    is_link = location.startswith(("http://", "https://"))
    try:
        with urlopen(location, timeout=_TIMEOUT_S) if is_link else Path(location).open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError:
        hint = "Workers on another machine need `media_url`, and its links must be in reach from this one."
        raise Refusal("The pictures were made, but cannot be fetched from here.", hint) from None
    if len(data) > _LARGEST_BYTES or hashlib.sha256(data).hexdigest() != ref.sha256:
        raise Refusal(f"The picture {ref.filename} is too large to show, or damaged.")
    return Picture(data, PICTURE_TYPES[ref.suffix])
