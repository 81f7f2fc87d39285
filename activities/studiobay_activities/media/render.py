"""A render: chunks of picture and the sound, each taken from the cache or made, and then copied into one file."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.media import BadMedia, MediaRef
from studiobay.base.model import Model
from studiobay_activities.media import chunks
from studiobay_activities.media.audio_layout import AudioLayout
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas, Encoding
from studiobay_activities.media.shown import as_shown_by
from studiobay_activities.media.soundtrack import Codec, Soundtrack, soundtrack

_UNTHREADED = ("-thread_queue_size", 0)
"""ffmpeg 5 gives each of several inputs a thread, and handing packets over takes a quarter of a copy's time."""


@dataclass(frozen=True)
class Recipe:
    """All that the bytes of a render depend on, besides the build of ffmpeg."""

    canvas: Canvas
    encoding: Encoding
    chunks: Sequence[Chunk]
    audio: AudioLayout
    codec: Codec


class Finished(Model):
    media: MediaRef
    loudness: float | None
    choices: tuple[str, ...]
    """What was decided for the user about the recordings' sound."""


class Renderer:
    def __init__(
        self, job: MediaJob, recipe: Recipe, names: Mapping[MediaRef, str], progress: Callable[[float, str], None]
    ) -> None:
        self.encoded = 0
        """How many chunks had to be encoded."""
        self._job = job
        self._recipe = recipe
        self._names = names
        self._progress = progress
        self._graphs = GraphBuilder(job, recipe.canvas, names)
        self._files: dict[Chunk, Path] = {}
        self._frames_done = 0
        self._frames = sum(chunk.frames for chunk in set(recipe.chunks))

    async def render(self) -> Finished:
        job = self._job
        name, note = await job.entry("renders/*.json", self._recipe), job.scratch()
        if await job.cache.take(name, note, shared=True):
            finished = Finished.model_validate_json(note.read_text())
            with suppress(BadMedia):
                await job.media.check(finished.media)
                return finished
        finished = await self._make()
        (note := job.scratch()).write_text(finished.model_dump_json())
        await job.cache.keep(name, note, shared=True)
        return finished

    async def _make(self) -> Finished:
        job, recipe = self._job, self._recipe
        made: list[Soundtrack] = []

        async def make_sound() -> None:
            made.append(await soundtrack(job, recipe.audio, self._names, recipe.codec))

        await together(job.each(self._chunk, dict.fromkeys(recipe.chunks)), make_sound())
        self._progress(0.98, "joining")
        [sound] = made
        files = [(self._files[chunk], chunk.frames) for chunk in recipe.chunks]
        picture_input, picture_output = chunks.joined(job, files, recipe.canvas.rate)
        copied = ["-map", "0:v", "-map", "1:a", "-c", "copy", *picture_output, *sound.output]
        container = ("-map_metadata", "-1", "-bitexact", "-movflags", "+faststart", episode := job.scratch(".mp4"))
        inputs = (*_UNTHREADED, *picture_input, *_UNTHREADED, *sound.input)
        await job.ffmpeg.run(["-copyts", *inputs, *copied, *container], cwd=job.folder)
        return Finished(media=await job.media.add(episode, move=True), loudness=sound.loudness, choices=sound.choices)

    async def _chunk(self, chunk: Chunk) -> None:
        canvas, encoding, encoded = self._recipe.canvas, self._recipe.encoding, False

        async def encode(to: Path) -> None:
            nonlocal encoded
            await chunks.encode(self._job, self._graphs, chunk, canvas, encoding, to, self._advance)
            self.encoded += 1
            encoded = True

        key = [chunk, as_shown_by(chunk, canvas), encoding]
        self._files[chunk] = await self._job.cached("chunks/*.mp4", key, encode, shared=True)
        if not encoded:
            self._advance(chunk.frames)

    def _advance(self, frames: int) -> None:
        self._frames_done += frames
        self._progress(0.97 * self._frames_done / self._frames, "encoding")
