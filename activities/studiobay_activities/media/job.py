"""What one media job works with: ffmpeg, the cache, the media store and a folder of its own."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from studiobay.base.media import MediaRef, MediaStore
from studiobay.base.model import digest
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_engine.seam.cancellation import ended

T = TypeVar("T")
U = TypeVar("U")

RECIPES = 4
"""Raise it when the same inputs come to give other bytes, which retires everything cached."""


class MediaJob:
    def __init__(self, ffmpeg: Ffmpeg, cache: Cache, media: MediaStore, folder: Path) -> None:
        self.ffmpeg = ffmpeg
        self.cache = cache
        self.media = media
        self.folder = folder
        self._locks = WeakValueDictionary[Hashable, asyncio.Lock]()
        self._results: dict[Hashable, Any] = {}
        self._numbers = count()

    def scratch(self, suffix: str = "") -> Path:
        return self.folder / f"scratch-{next(self._numbers)}{suffix}"

    async def once(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """What `work` gives. It is done once for the job, not once for each chunk that asks."""
        async with self._making(key):
            if key not in self._results:
                self._results[key] = await work()
        return cast(T, self._results[key])

    async def original(self, ref: MediaRef) -> Path:
        """A stored file under a name with no suffix, so that only its content decides how ffmpeg reads it."""

        async def link() -> Path:
            (file := self.folder / ref.sha256).symlink_to((await self.media.path(ref)).absolute())
            return file

        return await self.once(ref.sha256, link)

    async def entry(self, pattern: str, key: object) -> str:
        """The cache's name for what this build makes from `key`. `pattern` is like `chunks/*.mp4`."""
        return pattern.replace("*", digest([RECIPES, await self.ffmpeg.build(), pattern, key])[:40])

    async def cached(
        self, pattern: str, key: object, make: Callable[[Path], Awaitable[object]], *, shared: bool = False
    ) -> Path:
        """The file that `make` writes, made only if the cache has none. It stays until the job ends."""
        name = await self.entry(pattern, key)
        file = self.folder / PurePosixPath(name).name
        async with self._making(file):
            if not file.exists() and not await self.cache.take(name, file, shared=shared):
                async with self.cache.making(name) as has_waited:
                    if not (has_waited and await self.cache.take(name, file)):
                        await make(unfinished := self.scratch(file.suffix))
                        await self.cache.keep(name, unfinished, shared=shared)
                        unfinished.replace(file)
        return file

    async def take_all(self, entries: Mapping[T, str]) -> tuple[dict[T, Path], list[T]]:
        """A file for each of those shared entries, and those that the cache lacks, for the caller to make and keep."""
        files = {item: self.scratch(PurePosixPath(name).suffix) for item, name in entries.items()}
        missing = dict.fromkeys(entries)

        async def take(item: T) -> None:
            if await self.cache.take(entries[item], files[item], shared=True):
                del missing[item]

        await self.each(take, entries)
        return files, list(missing)

    async def cached_with_report(
        self, pattern: str, key: object, make: Callable[[Path], Awaitable[T]]
    ) -> tuple[Path, T]:
        """The same, with what `make` returns, which is kept as JSON."""
        reports: list[T] = []

        async def make_file(to: Path) -> None:
            reports.append(await make(to))

        async def write_report(to: Path) -> None:
            if not reports:  # The cache has lost it, but not the file.
                await make_file(again := self.scratch(file.suffix))
                again.unlink()
            to.write_text(json.dumps(reports[0]))

        async with self._making(digest([pattern, key])):
            file = await self.cached(pattern, key, make_file)
            return file, json.loads((await self.cached("reports/*.json", file.name, write_report)).read_text())

    async def each(self, task: Callable[[T], Awaitable[object]], items: Iterable[T]) -> None:
        """Do a task for each item, one to a core."""
        waiting = iter(items)

        async def work() -> None:
            for item in waiting:
                await task(item)

        await together(*(work() for _ in range(self.ffmpeg.cores)))

    def _making(self, key: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())


@contextmanager
def media_job(ffmpeg: Ffmpeg, cache: Cache, media: MediaStore) -> Iterator[MediaJob]:
    with cache.workspace() as folder:
        yield MediaJob(ffmpeg, cache, media, folder)


async def together(*work: Awaitable[T]) -> list[T]:
    """Run work side by side. The first failure ends the others, and is raised as itself once they have ended."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await ended(tasks)


async def both(first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    """`together`, for work of two kinds."""
    return cast(tuple[T, U], tuple(await together(cast(Awaitable[Any], first), second)))
