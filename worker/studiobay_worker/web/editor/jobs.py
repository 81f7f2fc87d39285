"""One media job for each project that is open. A job checks each cached file once, and an hour's sound is 700 MB."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from studiobay.base.media import MediaStore
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob, media_job

T = TypeVar("T")

_IDLE_S = 900


@dataclass
class _OpenJob:
    job: MediaJob
    stack: ExitStack
    users: int = 0
    closing: asyncio.TimerHandle | None = None


class ProjectJobs:
    def __init__(self, ffmpeg: Ffmpeg, cache: Cache, media: MediaStore) -> None:
        self._parts = (ffmpeg, cache, media)
        self._open: dict[str, _OpenJob] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @contextmanager
    def use(self, project: str) -> Iterator[MediaJob]:
        """Delete a scratch file once it is read: the folder lasts for as long as the project is in use."""
        if project not in self._open:
            stack = ExitStack()
            self._open[project] = _OpenJob(stack.enter_context(media_job(*self._parts)), stack)
        opened = self._open[project]
        opened.users += 1
        if opened.closing:
            opened.closing.cancel()
        try:
            yield opened.job
        finally:
            opened.users -= 1
            if not opened.users:
                opened.closing = asyncio.get_running_loop().call_later(_IDLE_S, self._close, project)

    def start(self, project: str, work: Callable[[MediaJob], Awaitable[T]]) -> asyncio.Task[T]:
        """For work that goes on when a request gives up waiting for it."""

        async def run() -> T:
            with self.use(project) as job:
                return await work(job)

        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # Whoever asks for it again is told.

    async def close(self) -> None:
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for project in list(self._open):
            self._close(project)

    def _close(self, project: str) -> None:
        if opened := self._open.pop(project, None):
            opened.stack.close()
