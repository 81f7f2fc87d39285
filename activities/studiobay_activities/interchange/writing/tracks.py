"""Lays the episode out on tracks."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from operator import attrgetter
from typing import Literal

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame
from studiobay.video.anchors import Placement
from studiobay.video.chapters import episode_chapters
from studiobay.video.clips import Asset, Member, View
from studiobay.video.layout import Placed
from studiobay.video.sound import Music
from studiobay.video.takes import TakePicture, cameras
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop, Framing
from studiobay_activities.interchange.cut import Cut, Dissolve, Kind, Piece, Role, Source, Track
from studiobay_activities.media.presets import SIZES, preset_for

_AT = attrgetter("at")


def episode_cut(project: Project, sources: Mapping[str, Source]) -> Cut:
    return _Episode(project, sources).cut()


class _Episode:
    def __init__(self, project: Project, sources: Mapping[str, Source]) -> None:
        self._project = project
        self._sources = sources
        self._assets = project.all(Asset)
        self._layout = Timeline(project).layout()
        self._placement = Placement(project)
        self._rate = self._layout[0].rate
        self._length = self._frames(self._layout[-1].ends)

    def cut(self) -> Cut:
        project = self._project
        tracks = [
            *self._main_tracks("Picture", "Video"),
            *self._lanes("Overlays", "Video", self._overlays("Video")),
            *self._lanes("Titles", "Video", self._titles(), "titles"),
            *self._main_tracks("Sound", "Audio"),
            *self._lanes("Overlay sound", "Audio", self._overlays("Audio")),
            *self._lanes("Narration", "Audio", self._narrations()),
            *self._lanes("Music", "Audio", self._music()),
        ]
        chapters = {self._frames(chapter.start): chapter.title for chapter in episode_chapters(project)}
        shown = [self._assets[name] for name in {placed.clip.asset for placed in self._layout} if name]
        cut = Cut(project.name, self._rate, tracks, chapters)
        cut.size = SIZES[(project.find(Framing) or Framing()).preset or preset_for(shown)]
        cut.drop_frame = next((it.original.drop_frame for it in cut.sources if it.rate == cut.rate), False)
        return cut

    def _main_tracks(self, name: str, kind: Kind) -> Iterator[Track]:
        """Each member of a take has one of its own, on which it is switched off where it is not seen or heard."""
        takes = [it for it in dict.fromkeys(p.clip.asset for p in self._layout) if it and self._assets[it].members]
        tracks = {"": Track(name, kind, part="main")} if any(p.clip.asset not in takes for p in self._layout) else {}
        for member in (member.asset for take in takes for member in self._members(take, kind)):
            tracks[member] = Track(f"{name} of {member}", kind, part="member")
        for placed in self._layout:
            for piece in self._clip(placed, kind):
                tracks[piece.source.name if piece.source and placed.clip.asset in takes else ""].pieces.append(piece)
        dissolves = [
            Dissolve(placed.first_frame + (head := placed.overlap // 2), head, placed.overlap - head)
            for placed in self._layout
            if placed.overlap
        ]
        for track in tracks.values():
            edges = {edge for piece in track.pieces for edge in (piece.at, piece.end)}
            track.dissolves = {dissolve.at: dissolve for dissolve in dissolves if dissolve.at in edges}
            self._fade_ends(track.pieces)
            yield track

    def _fade_ends(self, pieces: list[Piece]) -> None:
        first, last = self._layout[0], self._layout[-1]
        if pieces and pieces[0].at == 0:
            most = min(first.frames // 2, pieces[0].frames)
            pieces[0] = replace(pieces[0], fade_in=min(self._frames(first.clip.fade_in), most))
        if pieces and pieces[-1].end == self._length:
            most = min((last.held or last.frames) // 2, pieces[-1].frames)
            pieces[-1] = replace(pieces[-1], fade_out=min(self._frames(last.clip.fade_out), most))

    def _clip(self, placed: Placed, kind: Kind) -> Iterator[Piece]:
        clip, head, tail = placed.clip, placed.overlap // 2, placed.overlapped - placed.overlapped // 2
        start = (placed.source_frame + head) * clip.speed / self._rate
        pieces = [Piece(placed.id, None, placed.first_frame + head, placed.frames - head - tail, start, clip.speed)]
        if kind == "Audio":
            pieces = [replace(pieces[0], enabled=not clip.muted, gain_db=clip.gain_db)]
        elif placed.held:
            start = (placed.source_frame + placed.frames - 1) * clip.speed / self._rate
            pieces.append(Piece(placed.id, None, pieces[0].end, placed.held, start, Fraction(0)))
        asset, backdrop = self._assets.get(clip.asset), self._project.find(Backdrop)
        for piece in pieces:
            if asset is None:
                yield from [replace(piece, text=clip.text, subtitle=clip.subtitle)] * (kind == "Video")
            elif asset.members or (asset.sound_tracks if kind == "Audio" else asset.is_video or asset.is_still):
                yield from self._recorded(piece, clip.asset, kind, clip.view)
            elif kind == "Video" and backdrop:
                yield from self._recorded(piece, backdrop.asset, kind)

    def _members(self, take: str, kind: Kind) -> list[Member]:
        """The lowest first."""
        asset = self._assets[take]
        if kind == "Audio":
            return [member for member in asset.members if self._assets[member.asset].sound_tracks]
        order = TakePicture.of(self._project, take, asset).view.members
        return sorted(
            cameras(asset), key=lambda member: order.index(member.recorder) if member.recorder in order else -1
        )

    def _recorded(self, piece: Piece, asset: str, kind: Kind, view: View | None = None) -> Iterator[Piece]:
        """That piece of the asset, or of a take those of its members, in order for each."""
        if not (take := self._assets[asset]).members:
            yield replace(piece, source=self._sources[asset])
            return
        pace, start = self._rate / (piece.speed or 1), piece.start
        end = start + (piece.frames if piece.speed else 1) / pace
        shots = TakePicture.of(self._project, asset, take, view).shots(start, end)
        for member in self._members(asset, kind):
            seen = [(shot.start, shot.end, member in shot.members) for shot in shots]
            for opens, closes, plays in seen if kind == "Video" else [(start, end, member.heard)]:
                first = max(nearest_frame(opens - start, pace), math.ceil((member.offset - start) * pace))
                if first < (last := nearest_frame(min(closes, member.ends) - start, pace)):
                    # Each piece starts in step. Only a long one drifts enough to need its speed changed.
                    drifts = abs(member.pace - 1) * (last - first) >= Fraction(1, 2)
                    yield replace(
                        piece,
                        source=self._sources[member.asset],
                        at=piece.at + first,
                        frames=last - first if piece.speed else piece.frames,
                        start=(start + first / pace - member.offset) * member.pace,
                        speed=piece.speed * (member.pace if drifts else 1),
                        enabled=plays and piece.enabled,
                    )

    def _overlays(self, kind: Kind) -> Iterator[Piece]:
        for id, (one, spans) in sorted(self._placement.overlays.items(), key=lambda item: item[1][0].depth):
            for span in (span for span in spans if kind == "Video" or (one.sound and span.speed)):
                start = self._frames(max(Fraction(0), one.start + span.into)) / self._rate
                piece = self._piece(id, self._frames(span.start), span.end - span.start)
                yield from self._recorded(replace(piece, start=start, speed=span.speed), one.asset, kind)

    def _titles(self) -> Iterator[Piece]:
        for id, (title, times) in self._placement.titles.items():
            for start, end in times:
                yield replace(
                    self._piece(id, self._frames(start), end - start), text=title.text, subtitle=title.subtitle
                )

    def _narrations(self) -> Iterator[Piece]:
        for id, (one, times) in self._placement.narrations.items():
            if one.asset and times:
                piece = self._piece(id, self._frames(times[0][0]), self._assets[one.asset].seconds, "narration")
                yield from self._recorded(piece, one.asset, "Audio")

    def _music(self) -> Iterator[Piece]:
        if music := self._project.find(Music):
            seconds = self._assets[music.asset].seconds
            starts = range(self._frames(music.at), self._length, max(1, self._frames(seconds)))
            for start in starts if music.loop else starts[:1]:
                piece = replace(self._piece(music.asset, start, seconds, "music"), gain_db=music.gain_db)
                yield from self._recorded(piece, music.asset, "Audio")

    def _lanes(
        self, name: str, kind: Kind, pieces: Iterable[Piece], part: Literal["over", "titles"] = "over"
    ) -> Iterator[Track]:
        """A track holds one thing at a time, so a piece goes on the first track above all that it overlaps."""
        lanes: list[list[Piece]] = []
        for piece in (piece for piece in pieces if piece.frames > 0 and piece.enabled):
            above = max((n + 1 for n, lane in enumerate(lanes) if _overlaps(piece, lane)), default=0)
            if above == len(lanes):
                lanes.append([])
            insort(lanes[above], piece, key=_AT)
        for number, lane in enumerate(lanes, 1):
            yield Track(name if number == 1 else f"{name} {number}", kind, lane, part=part)

    def _piece(self, name: str, at: int, seconds: Fraction, role: Role = "") -> Piece:
        return Piece(name, None, at, min(self._frames(seconds), self._length - at), role=role)

    def _frames(self, seconds: Fraction) -> int:
        return nearest_frame(seconds, self._rate)


def _overlaps(piece: Piece, lane: Sequence[Piece]) -> bool:
    earlier = bisect_left(lane, piece.end, key=_AT)
    return earlier > 0 and piece.at < lane[earlier - 1].end
