"""Builds the OpenTimelineIO objects. All times are frames at the episode's rate."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from opentimelineio import core, opentime, schema

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame
from studiobay.video.anchors import Placement
from studiobay.video.chapters import episode_chapters
from studiobay.video.clips import Asset, Member, View
from studiobay.video.layout import Placed
from studiobay.video.sound import Music
from studiobay.video.takes import TakePicture, cameras
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop

Kind = Literal["Video", "Audio"]

_AT = attrgetter("at")


class _Piece(NamedTuple):
    """Something that plays beside the main track."""

    name: str
    asset: str
    at: int
    start: int | Fraction
    """A member's sound starts between frames."""
    frames: int
    speed: Fraction = Fraction(1)
    enabled: bool = True


class OtioTimeline:
    def __init__(self, project: Project, urls: Mapping[str, str]) -> None:
        self._project = project
        self._urls = urls
        self._assets = project.all(Asset)
        self._layout = Timeline(project).layout()
        self._placement = Placement(project)
        self._rate = self._layout[0].rate
        self._length = self._frames(Timeline(project).seconds)

    def text(self, losses: Sequence[str]) -> str:
        project, overlays = self._project, self._placement.overlays
        seen = [
            self._piece(id, one.asset, span.start, max(Fraction(0), one.start + span.into), span.end, span.speed)
            for id, (one, spans) in sorted(overlays.items(), key=lambda item: item[1][0].depth)
            for span in spans
        ]
        heard = (piece for piece in seen if overlays[piece.name][0].sound and piece.speed)
        narrations = [
            self._piece(id, one.asset, start)
            for id, (one, times) in self._placement.narrations.items()
            for start, _ in times
            if one.asset
        ]
        timeline = schema.Timeline(project.name, global_start_time=self._time(0))
        timeline.metadata["studiobay"] = {"revision": project.revision, "not_carried": list(losses)}
        timeline.tracks.extend(
            [
                *self._main_tracks("Picture", "Video"),
                *self._lanes("Overlays", "Video", seen),
                *self._main_tracks("Sound", "Audio"),
                *self._lanes("Overlay sound", "Audio", heard),
                *self._lanes("Narration", "Audio", narrations),
                *self._lanes("Music", "Audio", self._music()),
            ]
        )
        timeline.tracks.markers.extend(list(self._markers()))
        return str(core.serialize_json_to_string(timeline))

    def _main_tracks(self, name: str, kind: Kind) -> Iterator[Any]:
        """Each member of a take has one of its own, on which it is switched off where it is not seen or heard."""
        takes = [it for it in dict.fromkeys(p.clip.asset for p in self._layout) if it and self._assets[it].members]
        if any(placed.clip.asset not in takes for placed in self._layout):
            yield self._main(name, kind, None)
        for member in dict.fromkeys(member.asset for take in takes for member in self._members(take, kind)):
            yield self._main(f"{name} of {member}", kind, member)

    def _main(self, name: str, kind: Kind, member: str | None) -> Any:
        """Our clips overlap in a crossfade. Theirs meet in its middle, and the transition reaches to either side."""
        items, first, last = [], self._layout[0], self._layout[-1]
        if first.clip.fade_in:
            items.append(self._dissolve(0, min(self._frames(first.clip.fade_in), first.frames // 2)))
        for placed in self._layout:
            head, tail = placed.overlap // 2, placed.overlapped - placed.overlapped // 2
            if placed.overlap:
                items.append(self._dissolve(head, placed.overlap - head))
            start = nearest_frame((placed.source_frame + head) * placed.clip.speed, Fraction(1))
            items += self._items(placed, kind, member, start, placed.frames - head - tail, placed.clip.speed)
        if last.held and kind == "Video":
            start = nearest_frame((last.source_frame + last.frames - 1) * last.clip.speed, Fraction(1))
            items += self._items(last, kind, member, start, last.held, Fraction(0))
        if last.clip.fade_out:
            items.append(self._dissolve(min(self._frames(last.clip.fade_out), (last.held or last.frames) // 2), 0))
        return schema.Track(name, items, kind=kind)

    def _items(
        self, placed: Placed, kind: Kind, member: str | None, start: int, frames: int, speed: Fraction
    ) -> list[Any]:
        clip = placed.clip
        if clip.asset and self._assets[clip.asset].members:
            whole = _Piece(placed.id, clip.asset, 0, start, frames, speed, not (kind == "Audio" and clip.muted))
            return self._filled([it for it in self._recorded(whole, kind, clip.view) if it.asset == member], frames)
        return self._filled([], frames) if member else [self._item(placed, kind, self._range(start, frames), speed)]

    def _members(self, take: str, kind: Kind) -> list[Member]:
        """The lowest first."""
        asset = self._assets[take]
        if kind == "Audio":
            return [member for member in asset.members if self._assets[member.asset].sound_tracks]
        order = TakePicture.of(self._project, take, asset).view.members
        return sorted(
            cameras(asset), key=lambda member: order.index(member.recorder) if member.recorder in order else -1
        )

    def _recorded(self, piece: _Piece, kind: Kind, view: View | None = None) -> Iterator[_Piece]:
        """The piece itself, or of a take those of its members, in order for each."""
        if not (take := self._assets[piece.asset]).members:
            yield piece
            return
        pace, start = self._rate / (piece.speed or 1), piece.start / self._rate
        end = start + (piece.frames if piece.speed else 1) / pace
        shots = TakePicture.of(self._project, piece.asset, take, view).shots(start, end)
        for member in self._members(piece.asset, kind):
            seen = [(shot.start, shot.end, member in shot.members) for shot in shots]
            for opens, closes, plays in seen if kind == "Video" else [(start, end, member.heard)]:
                first = max(nearest_frame(opens - start, pace), math.ceil((member.offset - start) * pace))
                if first < (last := nearest_frame(min(closes, member.ends) - start, pace)):
                    own = (start + first / pace - member.offset) * member.pace * self._rate
                    # Each piece starts in step. Only a long one drifts enough to need its speed changed.
                    drifts = abs(member.pace - 1) * (last - first) >= Fraction(1, 2)
                    speed, frames = (
                        piece.speed * (member.pace if drifts else 1),
                        last - first if piece.speed else piece.frames,
                    )
                    own = Fraction(round(own)) if kind == "Video" else own
                    yield _Piece(
                        piece.name, member.asset, piece.at + first, own, frames, speed, plays and piece.enabled
                    )

    def _filled(self, pieces: Iterable[_Piece], frames: int = 0) -> list[Any]:
        """Their clips, with gaps between them and up to that length."""
        items, reached = [], 0
        for piece in pieces:
            if piece.at > reached:
                items.append(schema.Gap(duration=self._time(piece.at - reached)))
            used = self._range(piece.start, piece.frames)
            items.append(schema.Clip(piece.name, self._reference(piece.asset), used, effects=_retimed(piece.speed)))
            items[-1].enabled, reached = piece.enabled, piece.at + piece.frames
        return [*items, schema.Gap(duration=self._time(frames - reached))] if reached < frames else items

    def _item(self, placed: Placed, kind: Kind, used: Any, speed: Fraction) -> Any:
        clip, asset = placed.clip, self._assets.get(placed.clip.asset)
        if kind == "Audio":
            reference = self._reference(clip.asset) if asset and asset.sound_tracks else None
        elif asset is None:
            reference = schema.GeneratorReference(clip.text, "SolidColor", parameters={"color": "black"})
        elif asset.is_video or asset.is_still:
            reference = self._reference(clip.asset)
        else:
            reference = self._reference(backdrop.asset) if (backdrop := self._project.find(Backdrop)) else None
        if reference is None:
            return schema.Gap(duration=used.duration)
        item = schema.Clip(placed.id, reference, used, effects=_retimed(speed))
        item.enabled = not (kind == "Audio" and clip.muted)
        return item

    def _lanes(self, name: str, kind: Kind, pieces: Iterable[_Piece]) -> Iterator[Any]:
        """A track holds one thing at a time, so a piece goes on the first track above all that it overlaps."""
        lanes: list[list[_Piece]] = []
        for piece in (it for whole in pieces if whole.frames > 0 for it in self._recorded(whole, kind) if it.enabled):
            above = max((n + 1 for n, lane in enumerate(lanes) if _overlaps(piece, lane)), default=0)
            if above == len(lanes):
                lanes.append([])
            insort(lanes[above], piece, key=_AT)
        for number, lane in enumerate(lanes, 1):
            yield schema.Track(name if number == 1 else f"{name} {number}", self._filled(lane), kind=kind)

    def _music(self) -> Iterator[_Piece]:
        if music := self._project.find(Music):
            starts = range(self._frames(music.at), self._length, max(1, self._whole(music.asset)))
            for start in starts if music.loop else starts[:1]:
                yield self._piece(music.asset, music.asset, start / self._rate)

    def _markers(self) -> Iterator[Any]:
        for chapter in episode_chapters(self._project):
            marked = self._range(self._frames(chapter.start), 0)
            yield schema.Marker(chapter.title, marked, schema.MarkerColor.BLUE, comment="Chapter")
        for title, times in self._placement.titles.values():
            for start, end in times:
                marked = self._range(self._frames(start), self._frames(end - start))
                yield schema.Marker(title.text, marked, schema.MarkerColor.YELLOW, comment=title.subtitle or "Title")

    def _piece(
        self,
        name: str,
        asset: str,
        at: Fraction,
        start: Fraction = Fraction(0),
        until: Fraction | None = None,
        speed: Fraction = Fraction(1),
    ) -> _Piece:
        first, frames = self._frames(at), self._whole(asset) if until is None else self._frames(until - at)
        return _Piece(name, asset, first, self._frames(start), min(frames, self._length - first), speed)

    def _reference(self, name: str) -> Any:
        available = None if self._assets[name].is_still else self._range(0, self._whole(name))
        reference = schema.ExternalReference(self._urls[name], available)
        reference.name = name
        return reference

    def _dissolve(self, before: int, after: int) -> Any:
        return schema.Transition("", schema.TransitionTypes.SMPTE_Dissolve, self._time(before), self._time(after))

    def _whole(self, asset: str) -> int:
        return self._frames(self._assets[asset].seconds)

    def _frames(self, seconds: Fraction) -> int:
        return nearest_frame(seconds, self._rate)

    def _time(self, frames: int | Fraction) -> Any:
        return opentime.RationalTime(float(frames), float(self._rate))

    def _range(self, start: int | Fraction, frames: int) -> Any:
        return opentime.TimeRange(self._time(start), self._time(frames))


def _retimed(speed: Fraction) -> list[Any]:
    return [] if speed == 1 else [schema.LinearTimeWarp(time_scalar=float(speed)) if speed else schema.FreezeFrame()]


def _overlaps(piece: _Piece, lane: Sequence[_Piece]) -> bool:
    earlier = bisect_left(lane, piece.at + piece.frames, key=_AT)
    return earlier > 0 and piece.at < lane[earlier - 1].at + lane[earlier - 1].frames
