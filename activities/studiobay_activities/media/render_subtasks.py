"""The encoding that a render still needs, in stretches that any worker can do."""

from collections.abc import Iterator, Sequence
from typing import Literal

from studiobay.base.model import Model
from studiobay_activities.media.job import both
from studiobay_activities.media.presets import encoding_seconds
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.media.render import Renderer

_LEAST_SECONDS = 8
"""Of a core's work in one subtask, which makes what it costs to begin one a small share."""
_MOST_SUBTASKS = 64
_SOUND_SECONDS_A_SAMPLE = 1 / 60 / SAMPLE_RATE

Kind = Literal["sound", "picture"]


class RenderSubtask(Model):
    """A range of the soundtrack's pieces, or of the plan's chunks. Every worker lists them alike."""

    kind: Kind
    start: int
    end: int


async def render_subtasks(renderer: Renderer) -> list[RenderSubtask]:
    """None unless there is enough to do for two."""
    recipe, cache = renderer.recipe, renderer.job.cache
    a_frame = encoding_seconds(recipe.canvas.width * recipe.canvas.height, recipe.encoding.speed)
    at_most = a_frame * recipe.frames + _SOUND_SECONDS_A_SAMPLE * recipe.audio.length
    if at_most < 2 * _LEAST_SECONDS or cache.seems_to_have(await renderer.entry()):
        return []
    plan, sound = await both(renderer.picture_plan(), renderer.soundtrack())
    work: dict[Kind, list[tuple[str, float]]] = {
        "sound": [(piece.entry, _SOUND_SECONDS_A_SAMPLE * (piece.end - piece.start)) for piece in sound.pieces],
        "picture": [
            (await renderer.chunk_entry(chunk, plan.encoding), a_frame * chunk.frames) for chunk in plan.chunks
        ],
    }
    left = {kind: [0 if cache.seems_to_have(entry) else cost for entry, cost in work[kind]] for kind in work}
    if (total := sum(map(sum, left.values()))) < 2 * _LEAST_SECONDS:
        return []
    each = max(_LEAST_SECONDS, total / _MOST_SUBTASKS)
    return [RenderSubtask(kind=kind, start=a, end=b) for kind in left for a, b in _ranges(left[kind], each)]


async def run_render_subtask(renderer: Renderer, subtask: RenderSubtask) -> None:
    def progress(fraction: float) -> None:
        renderer.progress(fraction, "encoding")

    if subtask.kind == "picture":
        plan = await renderer.picture_plan()
        await renderer.chunk_files(plan.chunks[subtask.start : subtask.end], plan.encoding, progress)
    else:
        sound = await renderer.soundtrack()
        await sound.files(sound.pieces[subtask.start : subtask.end], progress)


def _ranges(costs: Sequence[float], each: float) -> Iterator[tuple[int, int]]:
    start, cost = 0, 0.0
    for index, more in enumerate(costs):
        start, cost = start if cost else index, cost + more
        if cost >= each or (cost and index == len(costs) - 1):
            yield start, index + 1
            cost = 0
