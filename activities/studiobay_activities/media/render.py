"""A render: chunks of picture and the sound, each taken from the cache or made, and then copied into one file."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.media import BadMedia, MediaRef
from studiobay.base.model import Model
from studiobay_activities.media import chunks
from studiobay_activities.media.picture import Painter
from studiobay_activities.media.presets import Canvas, Encoding
from studiobay_activities.media.score import Score
from studiobay_activities.media.soundtrack import Codec, Soundtrack, soundtrack
from studiobay_activities.media.storyboard import Chunk
from studiobay_activities.media.workshop import Workshop, together


@dataclass(frozen=True)
class Recipe:
    """All that the bytes of a render depend on, besides the build of ffmpeg."""

    canvas: Canvas
    encoding: Encoding
    chunks: Sequence[Chunk]
    score: Score
    codec: Codec


class Finished(Model):
    media: MediaRef
    loudness: float | None


class Renderer:
    def __init__(
        self, shop: Workshop, recipe: Recipe, names: Mapping[MediaRef, str], progress: Callable[[float, str], None]
    ) -> None:
        self.encoded = 0
        """How many chunks had to be encoded."""
        self._shop = shop
        self._recipe = recipe
        self._names = names
        self._progress = progress
        self._painter = Painter(shop, recipe.canvas, names)
        self._files: dict[Chunk, Path] = {}
        self._frames_done = 0
        self._frames = sum(chunk.frames for chunk in set(recipe.chunks))

    async def render(self) -> Finished:
        shop = self._shop
        name, note = await shop.entry("renders/*.json", self._recipe), shop.scratch()
        if await shop.cache.take(name, note, shared=True):
            finished = Finished.model_validate_json(note.read_text())
            with suppress(BadMedia):
                await shop.media.check(finished.media)
                return finished
        finished = await self._make()
        (note := shop.scratch()).write_text(finished.model_dump_json())
        await shop.cache.keep(name, note, shared=True)
        return finished

    async def _make(self) -> Finished:
        shop, recipe = self._shop, self._recipe
        made: list[Soundtrack] = []

        async def make_sound() -> None:
            made.append(await soundtrack(shop, recipe.score, self._names, recipe.codec))

        await together(shop.each(self._chunk, dict.fromkeys(recipe.chunks)), make_sound())
        self._progress(0.98, "joining")
        [sound] = made
        files = [(self._files[chunk], chunk.frames) for chunk in recipe.chunks]
        picture_input, picture_output = chunks.joined(shop, files, recipe.canvas.rate)
        copied = ["-map", "0:v", "-map", "1:a", "-c", "copy", *picture_output, *sound.output]
        container = ("-map_metadata", "-1", "-bitexact", "-movflags", "+faststart", episode := shop.scratch(".mp4"))
        await shop.ffmpeg.run(["-copyts", *picture_input, *sound.input, *copied, *container])
        return Finished(media=await shop.media.add(episode, move=True), loudness=sound.loudness)

    async def _chunk(self, chunk: Chunk) -> None:
        canvas, encoding, encoded = self._recipe.canvas, self._recipe.encoding, False

        async def encode(to: Path) -> None:
            nonlocal encoded
            await chunks.encode(self._shop, self._painter, chunk, canvas, encoding, to, self._advance)
            self.encoded += 1
            encoded = True

        self._files[chunk] = await self._shop.cached("chunks/*.mp4", [chunk, canvas, encoding], encode, shared=True)
        if not encoded:
            self._advance(chunk.frames)

    def _advance(self, frames: int) -> None:
        self._frames_done += frames
        self._progress(0.97 * self._frames_done / self._frames, "encoding")
