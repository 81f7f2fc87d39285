"""Media files are immutable and named by their content. Everything else holds references to them."""

from pathlib import Path
from typing import Annotated, Protocol

from pydantic import Field

from studiobay.model import Model


class MediaRef(Model):
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    suffix: Annotated[str, Field(pattern=r"^(\.[a-z0-9]{1,8})?$")] = ""
    """Only so that a player knows the file; nothing is decided by it."""

    @property
    def filename(self) -> str:
        return self.sha256 + self.suffix


class MediaStore(Protocol):
    async def add(self, file: Path, *, move: bool = False) -> MediaRef:
        """Store a copy of `file`. With `move`, the file is scratch and the store may take it."""

    async def add_bytes(self, content: bytes, suffix: str) -> MediaRef: ...

    async def has(self, ref: MediaRef) -> bool: ...

    async def path(self, ref: MediaRef) -> Path:
        """A file on this machine with that content, for reading only. Refuses if the store has none."""

    async def location(self, ref: MediaRef) -> str:
        """Where a person can open it: a path, or a link that expires."""
