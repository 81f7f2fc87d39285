"""How a caller with no store credentials gets a file into the media store: `Upload`, send the parts, `Upload` again."""

from typing import Annotated

from pydantic import Field

from studiobay.base.model import Input, Model
from studiobay.base.problems import Reply

LARGEST_UPLOAD_BYTES = 200 << 30


class UploadRequest(Input):
    name: Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^/\x00]+$")]
    """The file's name, without its folder."""
    size: Annotated[int, Field(ge=0, le=LARGEST_UPLOAD_BYTES)]
    """In bytes, up to 200 GiB."""
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]
    """The SHA-256 of its content, in hexadecimal."""
    ticket: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")] | None = None
    """That of the first reply, once the parts are sent."""


class UploadPart(Model):
    url: str
    """PUT the part here, within a day."""
    offset: int
    size: int


class UploadReply(Reply):
    """It has a `src` or, while there is more to send, a `ticket` and `parts`."""

    src: str | None = None
    """What to call the file in `sources` or in a plan."""
    ticket: str | None = None
    parts: tuple[UploadPart, ...] = ()
    """Those that have not arrived."""
    takes_uploads: bool = True
    """False, in a refusal, where the workers keep their media in a folder."""
