"""OpenTimelineIO, by its own library."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from opentimelineio import core, opentime, schema

from studiobay.base.model import Json
from studiobay.base.times import nearest_frame
from studiobay_activities.interchange.cut import Cut, Dissolve, Gap, Piece, Source, Track
from studiobay_activities.interchange.sources import url_of


class OtioWriter:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut

    def text(self, metadata: Json) -> str:
        cut = self._cut
        timeline, length = schema.Timeline(cut.name, global_start_time=self._time(0)), cut.frames
        timeline.metadata["studiobay"] = metadata
        for track in (track for track in cut.tracks if track.part != "titles"):
            items = list(self._items(track, 0 if track.part == "over" else length))
            timeline.tracks.append(schema.Track(track.name, items, kind=track.kind))
        timeline.tracks.markers.extend(list(self._markers()))
        return str(core.serialize_json_to_string(timeline))

    def _items(self, track: Track, length: int) -> Iterator[Any]:
        for item in track.items(length):
            if isinstance(item, Dissolve):
                yield self._dissolve(item.before, item.after)
            elif isinstance(item, Gap):
                yield schema.Gap(duration=self._time(item.frames))
            else:
                yield from [self._dissolve(0, item.fade_in)] if item.fade_in else ()
                yield self._clip(item, track)
                yield from [self._dissolve(item.fade_out, 0)] if item.fade_out else ()

    def _clip(self, piece: Piece, track: Track) -> Any:
        start = piece.start * self._cut.rate
        # Sound can start between frames, and so can a picture that is slowed down.
        if track.kind == "Video" and not 0 < piece.speed < 1:
            start = Fraction(nearest_frame(start, Fraction(1)))
        if source := piece.source:
            frames = nearest_frame(source.asset.seconds, self._cut.rate)
            available = None if source.asset.is_still else self._range(self._first(source), frames)
            reference = schema.ExternalReference(url_of(source), available)
            reference.name, start = source.name, start + self._first(source)
        else:
            reference = schema.GeneratorReference(piece.text, "SolidColor", parameters={"color": "black"})
            reference.metadata.update(_words(piece))
        clip = schema.Clip(piece.name, reference, self._range(start, piece.frames), effects=_retimed(piece.speed))
        clip.enabled = piece.enabled
        return clip

    def _first(self, source: Source) -> Fraction:
        return source.original.start * self._cut.rate

    def _markers(self) -> Iterator[Any]:
        for frame, name in self._cut.chapters.items():
            yield schema.Marker(name, self._range(frame, 0), schema.MarkerColor.BLUE, comment="Chapter")
        for title in (piece for track in self._cut.tracks if track.part == "titles" for piece in track.pieces):
            marked, comment = self._range(title.at, title.frames), title.subtitle or "Title"
            yield schema.Marker(title.text, marked, schema.MarkerColor.YELLOW, _words(title), comment=comment)

    def _dissolve(self, before: int, after: int) -> Any:
        return schema.Transition("", schema.TransitionTypes.SMPTE_Dissolve, self._time(before), self._time(after))

    def _time(self, frames: int | Fraction) -> Any:
        return opentime.RationalTime(float(frames), float(self._cut.rate))

    def _range(self, start: int | Fraction, frames: int) -> Any:
        return opentime.TimeRange(self._time(start), self._time(frames))


def _words(piece: Piece) -> Json:
    return {"studiobay": {"text": piece.text, "subtitle": piece.subtitle}}


def _retimed(speed: Fraction) -> list[Any]:
    return [] if speed == 1 else [schema.LinearTimeWarp(time_scalar=float(speed)) if speed else schema.FreezeFrame()]
