"""Titles that are shown at once make way for each other."""

from collections.abc import Sequence
from dataclasses import replace

from studiobay_activities.media.lettering.design import Block, Design
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.marks import Mark, Words

_TITLES = ("top", "centre", "lower_third")
_GAP = 0.012
"""A share of the frame's shorter side."""


def arranged(items: Sequence[TextItem], design: Design) -> list[Mark]:
    """The first to appear keeps its place. What would be pushed out of the frame is left out."""
    marks: list[Mark] = []
    shown: list[tuple[TextItem, Block]] = []
    for item in sorted(items, key=lambda item: (item.start, item.after is not None)):
        block: Block | None = design.block(item)
        if block and item.style in _TITLES:
            shown = [(other, taken) for other, taken in shown if other.end > item.start]
            earlier = [design.block(item.after)] if item.after else []
            if block := _clear_of([*earlier, *(taken for _, taken in shown)], block, item, design):
                shown.append((item, block))
        elif block and item.style == "watermark" and design.places.width <= design.places.height:
            shown.append((item, block))  # There is no room for a title beside it.
        if block and block.top >= 0:
            marks += block.marks
    return marks


def _clear_of(taken: Sequence[Block], block: Block, item: TextItem, design: Design) -> Block | None:
    """At the nearest height that is free."""
    places = design.places
    gap, lowest = _GAP * places.unit, places.bottom - item.clear
    moves = [0, *(move for it in taken for move in (it.top - gap - block.bottom, it.bottom + gap - block.top))]
    for move in sorted(moves, key=abs):
        top, bottom = block.top + move, block.bottom + move
        is_inside = not move or (top >= places.top / 2 and bottom <= lowest)
        if is_inside and all(bottom <= other.top or other.bottom <= top for other in taken):
            return Block([_moved(mark, move) for mark in block.marks], top, bottom)
    return None


def _moved(mark: Mark, down: float) -> Mark:
    if isinstance(mark, Words):
        return replace(mark, top=mark.top + down)
    return replace(mark, area=mark.area._replace(top=mark.area.top + down))
