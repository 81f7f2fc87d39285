"""Writes what lies over and under the main track.

Where the file has any of a kind, they take the place of the project's, and keep what it could not carry. Where it has
none, the project's stay with their footage, since the editor may never have been given them.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from studiobay.acts.project import Project
from studiobay.base.spelling import counted, shortened
from studiobay.base.times import clock, nearest_frame
from studiobay.video import edits
from studiobay.video.anchors import Placement, fastened
from studiobay.video.chapters import LONGEST_TITLE, MOST_CHAPTERS, Chapters, episode_chapters, marks_at
from studiobay.video.clips import Asset
from studiobay.video.fastening import Fastened
from studiobay.video.sound import Music, Narration
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop, Overlay, Title
from studiobay_activities.interchange.conforming.main_track import words_of
from studiobay_activities.interchange.conforming.sorting import Sorted, is_whole
from studiobay_activities.interchange.conforming.stretches import Stretch, StretchIndex
from studiobay_activities.interchange.cut import Cut, Role
from studiobay_activities.interchange.losses import Losses

F = TypeVar("F", bound=Fastened)
K = TypeVar("K", bound=Hashable)

_HIGHEST_LAYER = 100
_OTHER_SOUND = "sound that plays under other sound (`sync` recordings that ran together first)"


class Layers:
    def __init__(self, project: Project, cut: Cut, frame: Callable[[int], int], losses: Losses) -> None:
        self._project, self._cut, self._frame, self._losses = project, cut, frame, losses
        self._assets, self._rate = project.all(Asset), cut.rate
        self._placement, self._resolver = Placement(project), Timeline(project).resolver()
        self.kept: list[str] = []
        """What the project has and the file has none of, in words."""

    def write(self, layers: Sorted, roles: Mapping[str, Role]) -> None:
        main, backdrop = StretchIndex(segment.stretch for segment in layers.main), self._project.find(Backdrop)

        def is_backdrop(picture: Stretch) -> bool:
            beneath = (self._assets.get(it.asset) for it in main.during(picture.at, picture.end))
            return bool(backdrop and backdrop.asset == picture.asset) and not any(it and it.is_video for it in beneath)

        pictures = [it for it in layers.over if it.asset and not is_backdrop(it)]
        self._overlays(pictures, layers.under)
        self._titles([it for it in layers.over if it.piece.text])
        by_asset, narrations, music = defaultdict(list), [], list[Stretch]()
        for sound in sorted(layers.beds, key=attrgetter("at")):
            by_asset[sound.asset].append(sound)
        for asset, sounds in by_asset.items():
            role = sounds[0].piece.role or roles.get(asset)
            whole = [it for it in sounds if is_whole(it, self._assets[asset], self._rate)]
            if not music and (role == "music" or (not role and whole != sounds and all(map(_is_from_start, sounds)))):
                music = sounds
            else:
                narrations += whole
                self._losses.add_each(_OTHER_SOUND, [asset] * (whole != sounds))
        self._narrations(narrations)
        self._music(music)
        self._chapters()

    def _overlays(self, pictures: Sequence[Stretch], sounds: Sequence[Stretch]) -> None:
        seen, heard = StretchIndex(pictures), StretchIndex(sounds)
        self._losses.add_each(_OTHER_SOUND, (sound.asset for sound in sounds if not seen.in_step_with(sound)))
        layers = {layer: min(n, _HIGHEST_LAYER) for n, layer in enumerate(sorted({it.layer for it in pictures}))}
        former = {overlay.asset: overlay for overlay, _ in self._placement.overlays.values()}

        def key(asset: str, at: int, end: int, start: Fraction, sound: bool) -> Hashable:
            return asset, at, end, 0 if self._assets[asset].is_still else nearest_frame(start, self._rate), sound

        def start_of(picture: Stretch) -> Fraction:
            return (picture.at + picture.shift) * picture.speed / self._rate

        def made(picture: Stretch) -> Overlay:
            if picture.speed != 1:
                self._losses.add("the speed of overlays", picture.asset)
            asset, start = self._assets[picture.asset], start_of(picture)
            end = start + (picture.end - picture.at) / self._rate
            end = end if asset.is_still else max(start + 1 / self._rate, min(end, asset.seconds))
            overlay = former.get(picture.asset) or Overlay(asset=picture.asset, at=0, start=0, end=0)
            times = {
                "at": self._time(picture.at),
                "start": start,
                "end": end,
                "fade": min(overlay.fade, (end - start) / 2),
            }
            return overlay.but(**times, sound=bool(heard.in_step_with(picture)), layer=layers[picture.layer])

        now = {
            id: [
                key(one.asset, *self._span(it.start, it.end), max(Fraction(0), one.start + it.into), one.sound)
                for it in spans
                if it.speed
            ]
            for id, (one, spans) in self._placement.overlays.items()
        }
        wanted = {
            key(it.asset, self._frame(it.at), self._frame(it.end), start_of(it), bool(heard.in_step_with(it))): it
            for it in pictures
        }
        self._replace(Overlay, now, wanted, made)

    def _titles(self, titles: Sequence[Stretch]) -> None:
        former = {words_of(title): title for title, _ in self._placement.titles.values()}

        def made(it: Stretch) -> Title:
            title = former.get(words_of(it.piece)) or Title(
                text=it.piece.text, subtitle=it.piece.subtitle, at=0, seconds=0
            )
            return title.but(at=self._time(it.at), seconds=(it.end - it.at) / self._rate)

        now = {
            id: [(words_of(title), *self._span(*time)) for time in times]
            for id, (title, times) in self._placement.titles.items()
        }
        wanted = {(words_of(it.piece), self._frame(it.at), self._frame(it.end)): it for it in titles}
        self._replace(Title, now, wanted, made)
        self._losses.add_each(
            "the look of titles", (it.piece.text for it in titles if words_of(it.piece) not in former)
        )

    def _narrations(self, sounds: Sequence[Stretch]) -> None:
        former = {one.asset: one for one, _ in self._placement.narrations.values()}

        def made(sound: Stretch) -> Narration:
            if sound.piece.gain_db:
                self._losses.add("the level of sound that became narration", sound.asset)
            return (former.get(sound.asset) or Narration(asset=sound.asset, at=0)).but(at=self._time(sound.at))

        now = {
            id: [(one.asset, self._span(*time)[0]) for time in times if one.asset]
            for id, (one, times) in self._placement.narrations.items()
        }
        self._replace(Narration, now, {(it.asset, self._frame(it.at)): it for it in sounds}, made)

    def _replace(
        self,
        kind: type[F],
        now: Mapping[str, Sequence[K]],
        wanted: Mapping[K, Stretch],
        made: Callable[[Stretch], F],
    ) -> None:
        """A cell stays as it is if the file has all of it just where it now falls."""
        if not wanted:
            if shown := sum(map(bool, now.values())):
                self.kept.append(counted(shown, kind.kind))
            return
        for id, keys in now.items():
            if not all(key in wanted for key in keys):
                self._project.remove(kind, id)
        same = {key for keys in now.values() if all(key in wanted for key in keys) for key in keys}
        for stretch in (stretch for key, stretch in wanted.items() if key not in same):
            cell = fastened(self._project, made(stretch), pinned=False, resolver=self._resolver)
            is_free = (name := stretch.piece.name) in now and not self._project.find(kind, name)
            edits.add(self._project, cell, name if is_free else None, stem=stretch.asset or "title")

    def _music(self, sounds: Sequence[Stretch]) -> None:
        former = self._project.find(Music)
        if not sounds:
            self.kept += ["music"] * bool(former)
            return
        first, asset, ends = (
            sounds[0],
            self._assets[sounds[0].asset],
            self._span(Fraction(0), self._resolver.footage_ends)[1],
        )
        music = former if former and former.asset == first.asset else Music(asset=first.asset, loop=False)
        reaches_end = self._frame(sounds[-1].end) >= ends
        if self._span(music.at, music.at)[0] != self._frame(first.at):
            music = music.but(at=self._time(first.at))
        self._project.put(music.but(loop=len(sounds) > 1 or (music.loop and reaches_end)))
        is_plain = all(map(_is_from_start, sounds)) and all(a.end == b.at for a, b in pairwise(sounds))
        if not is_plain or not (reaches_end or (len(sounds) == 1 and is_whole(first, asset, self._rate))):
            self._losses.add("the cuts in the music (it plays from its start)", first.asset)
        if first.piece.gain_db and abs(first.piece.gain_db - music.gain_db) > 0.01:
            self._losses.add("the music's level (it is set against the speech)", first.asset)

    def _chapters(self) -> None:
        now = {self._span(it.start, it.start)[0]: it.title for it in episode_chapters(self._project)}
        ends = self._resolver.layout[-1].ends
        wanted = {self._frame(at): title for at, title in sorted(self._cut.chapters.items()) if self._time(at) < ends}
        if not wanted:
            self.kept += [counted(len(now), "chapter")] * bool(now)
        elif wanted != now:
            titles = [(at / self._rate, shortened(title, LONGEST_TITLE)) for at, title in wanted.items()]
            self._project.put(Chapters(marks=marks_at(self._resolver, dict(titles[:MOST_CHAPTERS]))))
            self._losses.add_each(
                f"chapters after the first {MOST_CHAPTERS}", (clock(at) for at, _ in titles[MOST_CHAPTERS:])
            )

    def _time(self, frame: int) -> Fraction:
        return self._frame(frame) / self._rate

    def _span(self, start: Fraction, end: Fraction) -> tuple[int, int]:
        return nearest_frame(start, self._rate), nearest_frame(end, self._rate)


def _is_from_start(sound: Stretch) -> bool:
    return sound.at + sound.shift == 0 and sound.speed == 1
