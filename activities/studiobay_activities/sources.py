"""How a tool's `src` argument becomes a file in the media store."""

from collections.abc import Sequence
from pathlib import Path

from studiobay.media import MediaRef, MediaStore
from studiobay.problems import Refusal
from studiobay.source import file_name, staged_media
from studiobay_activities.roots import within


class Sources:
    def __init__(self, media: MediaStore, home: Path, roots: Sequence[str]) -> None:
        self._media = media
        self._home = home
        self._roots = [home / root for root in roots]

    def check(self, src: str) -> Path | None:
        """Refuse a source that is missing or out of bounds. Gives its path, unless it is already in the store."""
        if staged_media(src):
            return None
        path = within(self._roots, self._home / src, "media_roots")
        if not path.is_file():
            raise Refusal(f"There is no file {src}.", f"Check the name; relative paths start in {self._home}.")
        return path

    async def fetch(self, src: str) -> MediaRef:
        if path := self.check(src):
            return await self._media.add(path)
        ref = staged_media(src)
        if ref is None or not await self._media.has(ref):
            raise Refusal(f"{file_name(src)} is not in the media store.", "Stage or upload it again.")
        return ref
