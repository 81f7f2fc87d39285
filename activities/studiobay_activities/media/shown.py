"""What a chunk shows, which is all that its place in the cache may depend on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.lettering.design import shows_logo
from studiobay_activities.media.lettering.look import Look
from studiobay_activities.media.presets import Canvas


def layers_in(chunk: Chunk) -> list[Layer]:
    """With their panes."""
    return list(_with_panes(chunk.layers))


def as_shown_by(chunk: Chunk, canvas: Canvas) -> Canvas:
    """With only the parts of its look that the chunk shows, so that a change to the others encodes nothing again."""
    look, layers = canvas.look, layers_in(chunk)
    items = [*chunk.words, *(item for layer in layers for item in layer.words)]
    logo = look.logo if any(map(shows_logo, items)) else None
    if any(item.text for item in items):
        return replace(canvas, look=replace(look, logo=logo))
    is_plain = any(not layer.media and not layer.panes for layer in layers)
    return replace(canvas, look=Look(background=look.background if is_plain else Look.background, logo=logo))


def _with_panes(layers: Iterable[Layer]) -> Iterator[Layer]:
    for layer in layers:
        yield from (layer, *_with_panes(layer.panes))
