"""The encoding that a render still needs, in stretches that any worker can do."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from studiobay.base.model import Model
from studiobay_activities.media.presets import encoding_seconds
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.media.render import Renderer

_LEAST_SECONDS = 8
"""Of a core's work in one subtask, which makes what it costs to begin one a small share."""
_MOST_SUBTASKS = 64
_SOUND_SECONDS_A_SAMPLE = 1 / 60 / SAMPLE_RATE


class RenderSubtask(Model):
    """Those of the plan's chunks, or the pieces of sound that begin among those samples."""

    kind: Literal["sound", "picture"]
    start: int
    end: int


class _Work(NamedTuple):
    start: int
    end: int
    seconds: float


async def render_subtasks(renderer: Renderer) -> list[RenderSubtask]:
    """None unless there is enough to do for two."""
    recipe, has = renderer.recipe, renderer.job.cache.seems_to_have
    a_frame = encoding_seconds(recipe.canvas.width * recipe.canvas.height, recipe.encoding.speed)
    sound = [_sound(at, at + SAMPLE_RATE) for at in range(0, recipe.audio.length, SAMPLE_RATE)]
    if a_frame * recipe.frames + _seconds(sound) < 2 * _LEAST_SECONDS or has(await renderer.entry()):
        return []
    plan = await renderer.picture_plan()
    numbered = [(n, chunk, await renderer.chunk_entry(chunk, plan.encoding)) for n, chunk in enumerate(plan.chunks)]
    picture = [_Work(n, n + 1, a_frame * chunk.frames) for n, chunk, entry in numbered if not has(entry)]
    # Measuring the sound would keep the picture waiting, so all of it counts as missing unless that decides the matter.
    if _seconds(picture) < 2 * _LEAST_SECONDS <= _seconds(picture) + _seconds(sound):
        sound = [_sound(it.start, it.end) for it in (await renderer.soundtrack()).pieces if not has(it.entry)]
    if (total := _seconds(picture) + _seconds(sound)) < 2 * _LEAST_SECONDS:
        return []
    each = max(_LEAST_SECONDS, total / _MOST_SUBTASKS)
    heard = [RenderSubtask(kind="sound", start=start, end=end) for start, end in _ranges(sound, each)]
    seen = [RenderSubtask(kind="picture", start=start, end=end) for start, end in _ranges(picture, each)]
    # The first of the sound measures it for the others. They end in short steps, so that all cores finish together.
    return [*heard[:1], *seen, *heard[1:]]


async def run_render_subtask(renderer: Renderer, subtask: RenderSubtask) -> None:
    def progress(fraction: float) -> None:
        renderer.progress(fraction, "encoding")

    if subtask.kind == "picture":
        plan = await renderer.picture_plan()
        await renderer.chunk_files(plan.chunks[subtask.start : subtask.end], plan.encoding, progress)
    else:
        sound = await renderer.soundtrack()
        await sound.files([piece for piece in sound.pieces if subtask.start <= piece.start < subtask.end], progress)


def _sound(start: int, end: int) -> _Work:
    return _Work(start, end, _SOUND_SECONDS_A_SAMPLE * (end - start))


def _seconds(work: Iterable[_Work]) -> float:
    return sum(it.seconds for it in work)


def _ranges(work: list[_Work], each: float) -> Iterator[tuple[int, int]]:
    start, seconds = None, 0.0
    for it in work:
        start, seconds = it.start if start is None else start, seconds + it.seconds
        if seconds >= each or it is work[-1]:
            yield start, it.end
            start, seconds = None, 0
