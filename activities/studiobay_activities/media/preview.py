"""The picture with no render: short chunks around a playhead, drawn as a render's are, only smaller."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from studiobay.acts.project import Project
from studiobay.base.media import MediaRef, MediaStore
from studiobay.video.clips import Asset
from studiobay.video.layout import Placed
from studiobay_activities.media import chunks
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.lettering.fonts import replace_missing_glyphs
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas, Encoding, scaled_size
from studiobay_activities.media.reading.footage import Footage
from studiobay_activities.media.shown import as_shown_by
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.speech.burned import burned_cues

BOX = (960, 960)
"""The picture fits inside it."""
_ENCODING = Encoding(25.0, "ultrafast")
"""Constrained Baseline, which every browser decodes, with no frame out of order."""
_CHUNK_SECONDS = 2
_CACHED_AS = "previews/*.h264"


@dataclass(frozen=True)
class PreviewPicture:
    canvas: Canvas
    video: VideoLayout
    names: Mapping[MediaRef, str]

    @classmethod
    async def of(cls, project: Project, layout: Sequence[Placed], full: Canvas, media: MediaStore) -> Self:
        width, height = scaled_size(full.width, full.height, BOX, "fit")
        canvas, cues = replace(full, width=width, height=height), await burned_cues(project, media)
        video = await asyncio.to_thread(VideoLayout.of, project, layout, canvas, cues)
        return cls(canvas, video, {asset.media: name for name, asset in project.all(Asset).items()})

    def chunks_from(self, frame: int) -> Iterator[tuple[int, Chunk]]:
        return self.video.chunks_from(frame, round(_CHUNK_SECONDS * self.canvas.rate))

    async def encoded(self, job: MediaJob, chunk: Chunk, proxies: Mapping[MediaRef, Footage]) -> bytes:
        """A bare H.264 stream. An edit elsewhere leaves it in the cache."""
        [drawn], _ = await replace_missing_glyphs(job, [chunk], self.canvas.look)

        async def encode(to: Path) -> None:
            # Chunks are drawn side by side, but somebody is waiting for a single frame.
            threads = job.ffmpeg.cores if chunk.frames == 1 else 1
            graphs = GraphBuilder(job, self.canvas, self.names, proxies=proxies, decoding_threads=threads)
            await chunks.encode(job, graphs, {drawn: to}, self.canvas, _ENCODING)

        file = await job.cached(_CACHED_AS, self._key(drawn), encode)
        stream = file.read_bytes()
        file.unlink()  # The job lasts for hours, and would keep all that it has shown from being trimmed.
        return stream

    async def is_cached(self, job: MediaJob, chunk: Chunk) -> bool:
        return job.cache.seems_to_have(await job.entry(_CACHED_AS, self._key(chunk)))

    def _key(self, chunk: Chunk) -> object:
        return [chunk, as_shown_by(chunk, self.canvas), _ENCODING]
