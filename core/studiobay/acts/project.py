"""A project at one revision, as a tool sees it."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeVar

from studiobay.acts.cell import Cell
from studiobay.acts.footprint import BURNED_CAPTIONS, EVERYTHING, RENDER, SHOWN_KINDS, Footprint, covers, id_of, kind_of
from studiobay.base.model import digest
from studiobay.base.ordering import Position, between
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean, unused_name
from studiobay.video.intervals import Interval
from studiobay.video.layout import Placed, held_until, lay_out
from studiobay.video.resolver import Resolver
from studiobay.video.sound import CHARACTERS_A_SECOND, Narration
from studiobay.video.timeline import Asset, Clip, Format, Render
from studiobay.video.transcript import Transcribed
from studiobay.video.visuals import Overlay, Title

C = TypeVar("C", bound=Cell)

Cells = Mapping[str, str]
"""Each key's cell, as canonical JSON."""

Changes = dict[str, str | None]
"""None removes the cell."""

_READ_ONLY = Footprint(reads=(EVERYTHING,))


class Project:
    """A private draft, held to a footprint. It notes what was really read, and `changes` is all that was written.

    Order, frame rate, length, anchors and free names can be asked without counting as reads: they are recomputed from
    whatever clips there are, so no undo can leave them dangling.
    """

    def __init__(self, name: str, revision: int, cells: Cells, footprint: Footprint = _READ_ONLY) -> None:
        self.name = name
        self.revision = revision
        self.reads: set[str] = set()
        self._footprint = footprint
        self._original = cells
        self._cells = dict(cells)
        self._written: set[str] = set()

    @property
    def cells(self) -> Cells:
        self._read(EVERYTHING)
        return self._cells

    @property
    def changes(self) -> Changes:
        now = {key: self._cells.get(key) for key in sorted(self._written)}
        return {key: text for key, text in now.items() if text != self._original.get(key)}

    def find(self, kind: type[C], id: str = "") -> C | None:
        self._read(kind.key(id))
        text = self._cells.get(kind.key(id))
        return None if text is None else kind.from_text(text)

    def get(self, kind: type[C], id: str = "") -> C:
        """Like `find`, but refuses with the nearest name."""
        if (cell := self.find(kind, id)) is None:
            raise Refusal(f"{self.name} has no {kind.kind} `{id}`.", did_you_mean(id, self._all(kind)))
        return cell

    def all(self, kind: type[C]) -> dict[str, C]:
        """By id: in order of `position` where the kind has one."""
        self._read(kind.key("*"))
        return self._all(kind)

    def put(self, cell: Cell, id: str = "") -> None:
        self.write(cell.key(id), cell.to_text())

    def remove(self, kind: type[Cell], id: str = "") -> None:
        self.write(kind.key(id), None)

    def write(self, key: str, text: str | None) -> None:
        if not covers(self._footprint.writes, key):
            raise Refusal(f"The tool wrote `{key}`, which it did not declare.", "Add it to the footprint's writes.")
        self._written.add(key)
        if text is None:
            self._cells.pop(key, None)
        else:
            self._cells[key] = text

    def free_id(self, kind: type[Cell], stem: str) -> str:
        return id_of(unused_name(kind.key(stem), self._cells))

    def new_origin(self, clip: str) -> str:
        """One that no clip has and no anchor passes over, which would leave the clip bare. Empty if its id will do."""
        cells = (cell for kind in (Title, Overlay, Narration) for cell in self._all(kind).values())
        taken = {origin for cell in cells for anchor in cell.anchors for origin in anchor.others}
        origin = unused_name(clip, taken | {one.origin or id for id, one in self._all(Clip).items()})
        return "" if origin == clip else origin

    def position_before(self, clip: str | None) -> Position:
        """A new position just before that clip, or at the end."""
        clips = self._all(Clip)
        if clip is not None and clip not in clips:
            raise Refusal(f"{self.name} has no clip `{clip}`.", did_you_mean(clip, clips))
        high = clips[clip].position if clip else None
        earlier = (other.position for other in clips.values() if high is None or other.position < high)
        return self.position_between(max(earlier, default=None), high)

    def position_after(self, position: Position) -> Position:
        later = (other.position for other in self._all(Clip).values() if other.position > position)
        return self.position_between(position, next(later, None))

    def position_between(self, low: Position | None, high: Position | None) -> Position:
        return between(low, high, stamp=self.revision)

    @property
    def rate(self) -> Fraction | None:
        """Frames a second. None until it is set or a clip is placed."""
        if text := self._cells.get(Format.key()):
            return Format.from_text(text).rate
        return next((clip.rate for clip in self._all(Clip).values()), None)

    @property
    def seconds(self) -> Fraction:
        """The episode runs on after its footage until the narration has ended."""
        return layout[-1].ends if (layout := self._layout()) else Fraction(0)

    def layout(self) -> list[Placed]:
        self._read(Clip.key("*"))
        return self._layout()

    def unnoted(self) -> "Project":
        """All the same cells, to be read without that standing in the way of an undo."""
        return Project(self.name, self.revision, self._cells)

    def resolver(self) -> Resolver:
        """For making anchors. They name footage, and so hold whichever edit of the clips is undone."""
        return Resolver(self._layout())

    def picture_rate(self, asset: str) -> Fraction | None:
        found = self._asset(asset)
        return found.picture.rate if found and found.picture else None

    def narration_seconds(self, narration: Narration) -> Fraction:
        """How long it is, or will be about once it is spoken."""
        spoken = self._asset(narration.asset or "")
        return spoken.seconds if spoken else Fraction(len(narration.text), CHARACTERS_A_SECOND)

    def narration_times(self, resolver: Resolver) -> dict[str, Interval]:
        """By id, for those whose footage is not all cut. Text takes no time until it is spoken."""
        times = {}
        for id, narration in self._all(Narration).items():
            seconds = self.narration_seconds(narration)
            if (start := resolver.start_of(narration, seconds)) is not None:
                times[id] = (start, start + seconds if narration.asset else start)
        return times

    def current_render(self) -> Render | None:
        """The last render, if it still shows the timeline."""
        render = self.find(Render)
        if render is None or render.timeline != self.timeline_digest():
            return None
        # One of the first format may stop before its narration does.
        is_cut_off = any(last.held and render.seconds < last.ends for last in self._layout()[-1:])
        return None if is_cut_off else render

    def digest(self) -> str:
        """Equal for equal content, however it came about."""
        return digest(self._content({key for key in self._cells if key != RENDER}))

    def timeline_digest(self) -> str:
        """Covers all that a render shows, down to the bytes behind each asset's name, and nothing else."""
        content = self._content({key for key in self._cells if kind_of(key) in SHOWN_KINDS})
        if (burned := content["cells"].get(BURNED_CAPTIONS)) is not None:
            burned["transcripts"] = self._burned_transcripts(burned.get("transcripts", {}))
        assets = self._all(Asset)
        used = {cell.get("asset") for cell in content["cells"].values()}
        return digest([content, {name: asset.media.sha256 for name, asset in assets.items() if name in used}])

    def _burned_transcripts(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Those of all that may speak. A cell of the first format lists others too, which its digest must keep."""
        heard = {
            *(clip.asset for clip in self._all(Clip).values() if not clip.muted),
            *(overlay.asset for overlay in self._all(Overlay).values() if overlay.sound),
            *(narration.asset for narration in self._all(Narration).values()),
        }
        now = {asset: content_of(self._cells[Transcribed.key(asset)])["media"] for asset in self._all(Transcribed)}
        return {asset: media for asset, media in stored.items() if asset not in heard} | {
            asset: media for asset, media in now.items() if asset in heard
        }

    def _content(self, keys: set[str]) -> dict[str, Any]:
        return {"cells": {key: content_of(self._cells[key]) for key in keys}, "order": list(self._all(Clip))}

    def _layout(self) -> list[Placed]:
        rate = self.rate
        layout = lay_out(self._all(Clip), rate) if rate else []
        heard = self.narration_times(Resolver(layout)).values()
        return held_until(layout, max((end for start, end in heard if start < end), default=Fraction(0)))

    def _asset(self, name: str) -> Asset | None:
        text = self._cells.get(Asset.key(name))
        return Asset.from_text(text) if text else None

    def _all(self, kind: type[C]) -> dict[str, C]:
        prefix = f"{kind.kind}/"
        found = [(key, kind.from_text(text)) for key, text in self._cells.items() if key.startswith(prefix)]
        found.sort(key=lambda item: (getattr(item[1], "position", ()), item[0]))
        return {key[len(prefix) :]: cell for key, cell in found}

    def _read(self, key: str) -> None:
        if not covers(self._footprint.readable, key):
            raise Refusal(f"The tool read `{key}`, which it did not declare.", "Add it to the footprint's reads.")
        self.reads.add(key)


def content_of(cell: str) -> dict[str, Any]:
    """A cell without its position, which depends on how it got there."""
    return {field: value for field, value in json.loads(cell).items() if field != "position"}
