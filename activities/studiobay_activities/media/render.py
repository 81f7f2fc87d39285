"""A render: frames copied from the recordings, and chunks and sound from the cache or the encoder, in one file."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from studiobay.base.media import BadMedia, MediaRef
from studiobay.base.model import Model
from studiobay_activities.media import chunks
from studiobay_activities.media.audio_layout import AudioLayout
from studiobay_activities.media.copying.planner import Copy, NotCopied, PicturePlan, plan_picture
from studiobay_activities.media.job import MediaJob, both
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.mp4.picture_track import Frames, picture_track
from studiobay_activities.media.mp4.writing import Track, write_mp4
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas, Encoding
from studiobay_activities.media.shown import as_shown_by
from studiobay_activities.media.soundtrack import Codec, Soundtrack, soundtrack

_ENCODING_SHARE = 0.95
"""Of the progress. The rest is joining."""


@dataclass(frozen=True)
class Recipe:
    """All that the bytes of a render depend on, besides the build of ffmpeg."""

    canvas: Canvas
    encoding: Encoding
    may_copy: bool
    chunks: Sequence[Chunk]
    """Of every frame, as if none were copied."""
    audio: AudioLayout
    codec: Codec

    @property
    def frames(self) -> int:
        return sum(chunk.frames for chunk in self.chunks)


class Finished(Model):
    media: MediaRef
    loudness: float | None
    choices: tuple[str, ...]
    """What was decided for the user about the recordings' sound."""
    chunks: int
    not_copied: tuple[NotCopied, ...]


class Renderer:
    def __init__(
        self, job: MediaJob, recipe: Recipe, names: Mapping[MediaRef, str], progress: Callable[[float, str], None]
    ) -> None:
        self.chunks_encoded = 0
        self.job = job
        self.recipe = recipe
        self.names = names
        self.progress = progress
        self._graphs = GraphBuilder(job, recipe.canvas, names)

    async def render(self) -> Finished:
        job = self.job
        name, note = await self.entry(), job.scratch()
        if await job.cache.take(name, note, shared=True):
            finished = Finished.model_validate_json(note.read_text())
            with suppress(BadMedia):
                await job.media.check(finished.media)
                return finished
        finished = await self._make()
        (note := job.scratch()).write_text(finished.model_dump_json())
        await job.cache.keep(name, note, shared=True)
        return finished

    async def entry(self) -> str:
        """The cache's name for its note of the whole render."""
        return await self.job.entry("renders/*.json", self.recipe)

    async def chunk_entry(self, chunk: Chunk, encoding: Encoding) -> str:
        return await self.job.entry("chunks/*.mp4", [chunk, as_shown_by(chunk, self.recipe.canvas), encoding])

    async def picture_plan(self) -> PicturePlan:
        it = self.recipe
        return await plan_picture(self.job, it.chunks, it.canvas, it.encoding, self.names, may_copy=it.may_copy)

    async def soundtrack(self) -> Soundtrack:
        return await soundtrack(self.job, self.recipe.audio, self.names, self.recipe.codec)

    async def chunk_files(
        self, wanted: Sequence[Chunk], encoding: Encoding, progress: Callable[[float], None]
    ) -> dict[Chunk, Path]:
        job, canvas = self.job, self.recipe.canvas
        entries = {chunk: await self.chunk_entry(chunk, encoding) for chunk in wanted}
        files, missing = await job.take_all(entries)
        done, frames = 0, sum(chunk.frames for chunk in missing)

        def advance(more: int) -> None:
            nonlocal done
            progress((done := done + more) / frames)

        async def encode(batch: Sequence[Chunk]) -> None:
            await chunks.encode(job, self._graphs, {it: files[it] for it in batch}, canvas, encoding, advance)
            for chunk in batch:
                await job.cache.keep(entries[chunk], files[chunk], shared=True)
            self.chunks_encoded += len(batch)

        await job.each(encode, chunks.batches(missing, canvas, job.ffmpeg.cores))
        progress(1)
        return files

    async def _make(self) -> Finished:
        fractions = [0.0, 0.0]

        def encoding(which: int, fraction: float) -> None:
            fractions[which] = fraction
            self.progress(_ENCODING_SHARE * min(fractions), "encoding")

        (plan, picture), (sound, heard) = await both(
            self._picture(partial(encoding, 0)), self._sound(partial(encoding, 1))
        )

        def joining(fraction: float) -> None:
            self.progress(_ENCODING_SHARE + (1 - _ENCODING_SHARE) * fraction, "joining")

        await write_mp4(episode := self.job.scratch(".mp4"), [picture, heard], joining)
        return Finished(
            media=await self.job.media.add(episode, move=True),
            loudness=sound.loudness,
            choices=sound.choices,
            chunks=sum(isinstance(piece, Chunk) for piece in plan.pieces),
            not_copied=plan.not_copied,
        )

    async def _picture(self, progress: Callable[[float], None]) -> tuple[PicturePlan, Track]:
        plan = await self.picture_plan()
        files = await self.chunk_files(plan.chunks, plan.encoding, progress)
        runs = [
            piece.index.frames(piece.packet, piece.frames) if isinstance(piece, Copy) else Frames.of_chunk(files[piece])
            for piece in plan.pieces
        ]
        return plan, picture_track(runs, self.recipe.canvas)

    async def _sound(self, progress: Callable[[float], None]) -> tuple[Soundtrack, Track]:
        sound = await self.soundtrack()
        return sound, sound.track(await sound.files(sound.pieces, progress))
