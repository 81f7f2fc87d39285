"""The timeline as tracks of blocks, placed in hundredths of its length."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile

from studiobay.acts.footprint import kind_of
from studiobay.base.times import clock
from studiobay.messages.replies import CellView, ProjectView
from studiobay.video.sound import Music, Narration
from studiobay.video.visuals import Overlay, Title

_TRACKS = ("Titles", "Overlays", "Clips", "Narration", "Music")
_TIMED = {Title.kind: "Titles", Overlay.kind: "Overlays", Narration.kind: "Narration"}
_SHADES = 4
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 18000, 72000)
_MOST_TICKS = 6
_ROUNDING = 0.002


@dataclass(frozen=True)
class Block:
    label: str
    summary: str
    at: float
    left: float
    width: float
    shade: int | None
    """Clips of one recording share it."""


def tracks(view: ProjectView) -> dict[str, list[list[Block]]]:
    """Each as its lanes. From the top down, and only those that hold something."""
    found: dict[str, list[Block]] = {name: [] for name in _TRACKS}
    shades = {name: n % _SHADES for n, name in enumerate(dict.fromkeys(c.asset for c in view.clips if c.asset))}

    def add(track: str, label: str, summary: str, at: float, seconds: float, shade: int | None = None) -> None:
        if at < view.seconds:
            left, width = (round(100 * time / view.seconds, 3) for time in (at, min(seconds, view.seconds - at)))
            found[track].append(Block(label, summary, at, left, width, shade))

    for clip in view.clips:
        summary = f"{clip.id}: {clip.asset or 'title card'} {clock(clip.start)}–{clock(clip.end)}"
        add("Clips", clip.id, summary, clip.at, clip.until - clip.at, shades.get(clip.asset))
    lengths = {asset.name: asset.seconds for asset in view.assets}
    for cell in view.others:
        for track, label, at, seconds in _span(cell, lengths, view.seconds):
            add(track, label, cell.summary, at, seconds)
    # Clips overlap only where one dissolves into the next.
    return {name: [blocks] if name == "Clips" else _lanes(blocks) for name, blocks in found.items() if blocks}


def _lanes(blocks: list[Block]) -> list[list[Block]]:
    """As few as it takes for no block to hide another."""
    lanes: list[list[Block]] = []
    for block in sorted(blocks, key=lambda block: block.at):
        lane = next((it for it in lanes if it[-1].left + it[-1].width <= block.left + _ROUNDING), None)
        if lane is None:
            lanes.append(lane := [])
        lane.append(block)
    return lanes


def ticks(seconds: float) -> list[tuple[str, float]]:
    step = next((step for step in _TICK_SECONDS if seconds / step <= _MOST_TICKS), seconds)
    times = takewhile(lambda time: time < seconds * 0.93, count(0, step))  # The last label needs room.
    return [(clock(time), round(100 * time / seconds, 3)) for time in times]


def _span(cell: CellView, lengths: dict[str, float], whole: float) -> Iterator[tuple[str, str, float, float]]:
    match kind_of(cell.key):
        case kind if track := _TIMED.get(kind):
            for start, end in cell.value["times"]:
                if start < end:
                    yield track, cell.value.get("text") or cell.value["asset"], start, end - start
        case Music.kind:
            music = Music.model_validate(cell.value)
            yield "Music", music.asset, float(music.at), whole if music.loop else lengths.get(music.asset, 0)
