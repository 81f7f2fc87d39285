"""Where pictures go in a frame. All edges are even, as 4:2:0 needs."""

import math
from collections.abc import Sequence

from studiobay.video.clips import Fit, Picture, View
from studiobay_activities.media.layers import Box
from studiobay_activities.media.presets import scaled_size

Size = tuple[int, int]

_MARGIN = 0.04


def inset(picture: Picture, frame: Size, share: float, place: str) -> Box:
    """A picture in the picture. `place` names its sides, as `top_left` does."""
    width, height = scaled_size(picture.width, picture.height, (frame[0] * share, frame[1] * share), "fit")

    def offset(spare: int, near: str, far: str) -> int:
        margin = min(round(min(frame) * _MARGIN), spare // 2)
        return _even(margin if near in place else spare - margin if far in place else spare // 2)

    return offset(frame[0] - width, "left", "right"), offset(frame[1] - height, "top", "bottom"), width, height


def boxes_of(view: View, pictures: Sequence[Picture], frame: Size, fit: Fit) -> list[Box | None]:
    """For the members of a shot that has several. None is the whole frame."""
    if view.layout == "picture_in_picture" and frame[0] >= frame[1]:
        return [None, *_stacked_insets(view, pictures[1:], frame)]
    count, across = len(pictures), math.ceil(math.sqrt(len(pictures)))
    columns = across if frame[0] > frame[1] else math.ceil(count / across)
    rows = math.ceil(count / columns)
    cell = (_even(frame[0] / columns), _even(frame[1] / rows))
    sizes = [cell if fit == "crop" else scaled_size(one.width, one.height, cell, "fit") for one in pictures]
    # The cells close up around their pictures, which leaves the bars at the frame's edges and not between them.
    width, height = (max(size[side] for size in sizes) for side in (0, 1))
    boxes: list[Box | None] = []
    for index, size in enumerate(sizes):
        row, column = divmod(index, columns)
        left = (frame[0] - min(columns, count - row * columns) * width) / 2 + column * width
        top = (frame[1] - rows * height) / 2 + row * height
        boxes.append((_even(left + (width - size[0]) / 2), _even(top + (height - size[1]) / 2), *size))
    return boxes


def halves(frame: Size) -> list[Box]:
    """The upper one and the lower one."""
    middle = _even(frame[1] / 2)
    return [(0, 0, frame[0], middle), (0, middle, frame[0], frame[1] - middle)]


def _stacked_insets(view: View, pictures: Sequence[Picture], frame: Size) -> list[Box]:
    """Along the frame's side, from the corner on."""
    gap, share = _even(min(frame) * _MARGIN / 2), min(view.size, (1 - 1.5 * _MARGIN) / len(pictures) - _MARGIN / 2)
    boxes, moved = [], 0
    for picture in pictures:
        left, top, width, height = inset(picture, frame, share, view.place)
        boxes.append((left, top + (moved if "top" in view.place else -moved), width, height))
        moved += height + gap
    return boxes


def _even(pixels: float) -> int:
    return int(pixels) // 2 * 2
