"""A source is a path under the media roots, or `media:<hash>/<file name>` for a file already in the media store."""

import re
from pathlib import PurePosixPath

from studiobay.base.media import MediaRef

SOURCE_ARGUMENT = "src"
"""Every tool that takes a file calls it this, which is how the command line knows what to stage."""

MISSING = "missing:"
"""How the command line passes on a file that it did not find, so that policy lists it with all other problems."""

_STAGED = re.compile(r"media:(?P<sha256>[0-9a-f]{64})(?P<suffix>\.[a-z0-9]{1,8})?/.+", re.DOTALL)


def staged_source(ref: MediaRef, name: str) -> str:
    return f"media:{ref.filename}/{name.encode(errors='replace').decode()}"


def staged_media(src: str) -> MediaRef | None:
    parts = _STAGED.fullmatch(src)
    return MediaRef(sha256=parts["sha256"], suffix=parts["suffix"] or "") if parts else None


def file_name(src: str) -> str:
    return PurePosixPath(src).name
