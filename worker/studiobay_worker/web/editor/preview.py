"""What is being drawn for the preview: for each open editor, the chunk that it waits for and the next few."""

import asyncio
from functools import partial
from itertools import islice
from typing import Literal
from weakref import WeakKeyDictionary

from fastapi import HTTPException

from studiobay.base.media import MediaRef
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.preview import BOX, PreviewPicture
from studiobay_activities.media.proxies import proxy
from studiobay_activities.media.reading.footage import Footage, footage
from studiobay_worker.web.editor.jobs import ProjectJobs

_AHEAD = 3

Want = Literal["frame", "chunk", "run"]
"""That one frame will do; its chunk; or its chunk, with the next ones drawn beside it, for playing."""


class Preview:
    def __init__(self, jobs: ProjectJobs, proxy_encoder: Ffmpeg) -> None:
        self._jobs = jobs
        self._proxy_encoder = proxy_encoder
        self._drawing: dict[str, dict[tuple[Chunk, Canvas], asyncio.Task[bytes]]] = {}
        self._proxies = WeakKeyDictionary[MediaJob, dict[MediaRef, asyncio.Task[Footage | None]]]()

    async def chunk_at(
        self, project: str, picture: PreviewPicture, frame: int, *, viewer: str, want: Want
    ) -> tuple[int, bytes]:
        """Its first frame, and its stream. What else was being drawn for that viewer is given up."""
        wanted = list(islice(picture.chunks_from(frame), 1 + _AHEAD * (want == "run")))
        with self._jobs.use(project) as job:
            if want == "frame" and not await picture.is_cached(job, wanted[0][1]):
                wanted = [(frame, picture.video.frame(frame))]
        keys = [(chunk, picture.canvas) for _, chunk in wanted]
        self._drawing = {
            other: tasks for other, tasks in self._drawing.items() if not all(task.done() for task in tasks.values())
        }
        tasks = self._drawing.setdefault(viewer, {})
        for key in [key for key, task in tasks.items() if task.done() or key not in keys]:
            tasks.pop(key).cancel()
        for key in keys:
            if key not in tasks:
                tasks[key] = self._jobs.start(project, partial(self._draw, project, picture, key[0]))
        await asyncio.wait([asked := tasks[keys[0]]])
        if asked.cancelled():
            raise HTTPException(503, "Another part of the preview was asked for since.")
        return wanted[0][0], asked.result()

    async def close(self) -> None:
        await self._jobs.close()

    async def _draw(self, project: str, picture: PreviewPicture, chunk: Chunk, job: MediaJob) -> bytes:
        proxies = self._proxies.setdefault(job, {})
        for ref in {source for layer in chunk.layers for source in layer.sources}:
            name = picture.names[ref]
            # Fetching a recording can take minutes, and a seek must not start that over.
            await asyncio.shield(self._jobs.start(project, partial(footage, ref=ref, name=name)))
            if ref not in proxies:
                make = partial(proxy, ref=ref, name=name, box=BOX, encoder=self._proxy_encoder)
                proxies[ref] = self._jobs.start(project, make)
        # Until a proxy is made, or if it cannot be, the recording itself is read.
        made = {ref: task.result() for ref, task in proxies.items() if task.done() and not task.exception()}
        return await picture.encoded(job, chunk, {ref: small for ref, small in made.items() if small})
