"""Where each source is seen in one frame of the episode, so that a box on the one can be found on the other.

Boxes are shares of the episode's frame, unless they are said to be of the source.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from studiobay.base.media import MediaRef
from studiobay.video.clips import Picture, Region
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.regions.windowing import working_size
from studiobay_activities.media.regions.windows import WHOLE, Windows, window_at

_SLIVER = 0.004
"""What is thinner than this was not meant, and shows nothing that can be read."""
_ROUNDING_PIXELS = 2
"""By which a render may move a window, to put its edges on even ones."""


@dataclass(frozen=True)
class Seen:
    layer: Layer
    media: MediaRef
    pane: Region
    """The part of the frame that it has to itself, with any bars."""
    window: Region
    """The part of the source that fills the pane."""
    rounding: tuple[float, float]
    """How far from there a render may put it, as shares of the source."""
    covers: Region | None
    """Where nothing beneath it shows."""

    def in_frame(self, box: Region) -> Region | None:
        """Of a box of the source, if any of it is in view."""
        return shared(_out_of(_within(box, self.window), self.pane), self.pane)

    def in_source(self, box: Region) -> Region | None:
        part = shared(box, self.pane)
        return part and shared(_out_of(_within(part, self.pane), self.window), WHOLE)


def seen_in(
    frame: Chunk, canvas: Canvas, pictures: Mapping[MediaRef, Picture], transparent: Container[MediaRef]
) -> list[Seen]:
    """The lowest first."""
    found = []
    for layer in frame.layers:
        left, top, width, height = layer.box or (0, 0, canvas.width, canvas.height)
        for pane in layer.panes or (layer,):
            if not pane.media:
                continue
            x, y, *size = pane.box if pane.box and layer.panes else (0, 0, width, height)
            place = _within((left + x, top + y, size[0], size[1]), (0, 0, canvas.width, canvas.height))
            windows = Windows(pictures[pane.media], (size[0], size[1]), pane.fit or canvas.fit)
            window = (window_at(pane.path, 0, windows.usual) if pane.path else None) or windows.usual
            covers: Region | None = place
            if layer is not frame.base and (layer.fades or pane.media in transparent):
                covers = None
            elif pane is layer and layer in frame.overlays and pane.source_frame is None and pane.fit != "blur":
                covers = shared(_out_of(_within(WHOLE, window), place), place)  # A still's bars are clear.
            across, down = (_ROUNDING_PIXELS / pixels for pixels in working_size(windows, pane.path))
            found.append(Seen(pane, pane.media, place, window, (across, down), covers))
    return found


def showing_in(box: Region, seen: Sequence[Seen]) -> list[tuple[Seen, float]]:
    """Those that show in the box, each with the area that it has there."""
    found = []
    for index, one in enumerate(seen):
        picture = one.in_frame(WHOLE)
        parts = [part] if picture and (part := shared(box, picture)) else []
        for cover in filter(None, (above.covers for above in seen[index + 1 :])):
            parts = [rest for part in parts for rest in _without(part, cover)]
        if area := sum(width * height for _, _, width, height in parts if min(width, height) > _SLIVER):
            found.append((one, area))
    return found


def shared(one: Region, other: Region) -> Region | None:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[0] + one[2], other[0] + other[2]), min(one[1] + one[3], other[1] + other[3])
    return (left, top, right - left, bottom - top) if left < right and top < bottom else None


def _without(box: Region, hole: Region) -> Iterator[Region]:
    if not (gone := shared(box, hole)):
        yield box
        return
    (left, top, width, height), (x, y, wide, high) = box, gone
    yield left, top, width, y - top
    yield left, y + high, width, top + height - y - high
    yield left, y, x - left, high
    yield x + wide, y, left + width - x - wide, high


def _within(box: Region, frame: Region) -> Region:
    """As shares of that frame."""
    return (box[0] - frame[0]) / frame[2], (box[1] - frame[1]) / frame[3], box[2] / frame[2], box[3] / frame[3]


def _out_of(box: Region, frame: Region) -> Region:
    """The reverse of `_within`."""
    return frame[0] + box[0] * frame[2], frame[1] + box[1] * frame[3], box[2] * frame[2], box[3] * frame[3]
