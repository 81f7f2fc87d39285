"""Where a folder channel's files are now. A publication's URL says where they were put, and a home can move."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from studiobay.acts.publication import Publication
from studiobay.base.model import Input, Json
from studiobay.base.problems import Refusal, parse
from studiobay_activities.channels.settings import ChannelSettings, with_built_in


class _Options(Input):
    path: str = "published"
    """The folder. A relative path starts in the home. With several hosts, it is a full path that they all share."""


class FolderLocation:
    def __init__(self, options: Json, home: Path) -> None:
        self.as_set = Path(parse(_Options, options).path)
        self.folder = (home / os.path.expanduser(self.as_set)).absolute()  # noqa: PTH111 (an unknown `~name` stays)
        # Outside the folder, since whatever serves or synchronises it would carry a subfolder along.
        self.private = home / "retracted"

    def video_of(self, publication: Publication) -> Path:
        """In this folder, unless the publication was left behind in another."""
        was = file_at(publication.url)
        if was.parent == self.folder or not was.is_absolute():
            return was
        is_here = any(os.path.lexists(folder / was.name) for folder in (self.folder, self.private))
        is_there = os.path.lexists(was) and os.path.realpath(was.parent) != os.path.realpath(self.folder)
        # A file in both places is this home's own only if the home was copied. If only the folder was, both are live.
        has_moved = (is_here or not is_there) if self._is_in_another_home(was.parent) else (is_here and not is_there)
        return self.folder / was.name if has_moved else was

    def _is_in_another_home(self, folder: Path) -> bool:
        """Whether the same setting would lead there from another home."""
        return not self.as_set.is_absolute() and folder.parts[::-1][: len(self.as_set.parts)] == self.as_set.parts[::-1]


def file_at(url: str) -> Path:
    """A person who confirms a publication may give a path."""
    return Path(unquote(url.removeprefix("file://"), errors="surrogateescape"))


def located(channels: Mapping[str, ChannelSettings], home: Path, publication: Publication) -> Publication:
    """With the URL that it has now."""
    table = with_built_in(channels).get(publication.channel)
    if table and table.kind.strip().lower() == "folder":
        with suppress(Refusal):  # A faulty table stops a worker, and need not stop a reader.
            if (video := FolderLocation(table.options, home).video_of(publication)) != file_at(publication.url):
                return publication.model_copy(update={"url": video.as_uri()})
    return publication
