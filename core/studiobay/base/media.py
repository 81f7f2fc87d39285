"""Media files are immutable and named by their content. Everything else holds references to them."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Protocol

from pydantic import Field, ValidationError

from studiobay.base.model import Model
from studiobay.base.problems import Refusal

PICTURE_TYPES = {".jpg": "image/jpeg", ".png": "image/png"}


class MediaRef(Model):
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    suffix: Annotated[str, Field(pattern=r"^(\.[a-z0-9]{1,8})?$")] = ""
    """Only so that a player knows the file; nothing is decided by it."""

    @property
    def filename(self) -> str:
        return self.sha256 + self.suffix


class BadMedia(Refusal):
    """A stored file is not there, or no longer has the content that it is named for."""

    def __init__(self, ref: MediaRef, state: Literal["missing", "damaged"]) -> None:
        hint = "Ingest, transcribe or render it again, or restore it from a backup."
        super().__init__(f"The stored file {ref.filename} is {state}.", hint)
        self.ref = ref
        self.state = state

    def called(self, what: str, hint: str) -> Refusal:
        """The same, with the name by which a person knows the file."""
        return Refusal(f"The stored copy of {what} is {self.state} ({self.ref.filename}).", hint)


class MediaStore(Protocol):
    """A file that is added, or found by `has`, `check` or `path`, counts as just used, so that collection spares it."""

    async def add(self, file: Path, *, move: bool = False) -> MediaRef:
        """Store a copy of `file`, which mends a damaged one. With `move`, the store may take the file itself."""

    async def add_bytes(self, content: bytes, suffix: str) -> MediaRef: ...

    async def has(self, ref: MediaRef) -> bool:
        """Whether there is a file of that name. It reads nothing."""

    async def is_stored(self, ref: MediaRef) -> bool:
        """Like `has`, for one who only shows the file. That is no use of it."""

    async def check(self, ref: MediaRef) -> None:
        """Raises `BadMedia` unless the stored file has that content."""

    async def path(self, ref: MediaRef) -> Path:
        """A file on this machine, checked against its hash, for reading only. Raises `BadMedia` if there is none."""

    async def location(self, ref: MediaRef, *, lasting: bool = False) -> str:
        """Where a person can open it: a path, or a link that expires in minutes, or in a week if `lasting`."""


def pictures_in(result: object) -> list[MediaRef]:
    """The JPEG and PNG files that a tool's result refers to, in its order. A model that can see is shown them."""
    if isinstance(result, dict) and result.keys() == MediaRef.model_fields.keys():
        with suppress(ValidationError):
            return [ref] if (ref := MediaRef.model_validate(result)).suffix in PICTURE_TYPES else []
    parts = result.values() if isinstance(result, dict) else result if isinstance(result, list | tuple) else ()
    return list(dict.fromkeys(ref for part in parts for ref in pictures_in(part)))
