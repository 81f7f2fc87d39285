"""FCPXML 1.9, which Final Cut Pro reads from 10.4.9 on, and DaVinci Resolve too.

It has no tracks. One lies in the spine, and each piece of the others hangs from what is in the spine at its start.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from operator import attrgetter
from xml.etree.ElementTree import Element

from studiobay.base.times import STANDARD_RATES, on_frame
from studiobay_activities.interchange.cut import Cut, Dissolve, Gap, Kind, Piece, Source, Track
from studiobay_activities.interchange.sources import url_of
from studiobay_activities.interchange.writing.elements import child, document

_EFFECTS = {
    "Basic Title": ".../Titles.localized/Bumper:Opener.localized/Basic Title.localized/Basic Title.moti",
    "Cross Dissolve": "FxPlug:4731E73A-8DAC-4113-9A30-AE85B1761265",
    "Audio Crossfade": "FFAudioTransition",
}
_ROLES = {"": "dialogue", "narration": "dialogue.narration", "music": "music"}
_LARGEST_DENOMINATOR = 2**31 - 1


@dataclass
class _Parent:
    """What is in the spine. The DTD wants what hangs from it before its markers."""

    element: Element
    at: int
    start: Fraction
    markers: list[tuple[Fraction, str]] = field(default_factory=list)


class FcpxmlWriter:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut
        self._root = Element("fcpxml", version="1.9")
        self._resources = child(self._root, "resources")
        self._ids: dict[object, str] = {}
        self._styles = count(1)
        self._own_sound: dict[Piece, Piece] = {}
        self._parents: list[_Parent] = []

    def text(self) -> str:
        cut, tracks = self._cut, self._with_sound_in_its_picture()
        project = child(child(child(self._root, "library"), "event", name=cut.name), "project", name=cut.name)
        sequence = child(project, "sequence", format=self._format(cut.size, cut.rate), duration=self._time(cut.frames))
        sequence.attrib |= {"tcStart": "0s", "tcFormat": _counting(cut.drop_frame)}
        sequence.attrib |= {"audioLayout": "stereo", "audioRate": "48k"}
        main = next((track for track in tracks if track.part in ("main", "member")), Track("", "Video"))
        self._parents = self._storyline(child(sequence, "spine"), list(main.items(cut.frames)), main.kind, 0)
        lanes = {"Video": count(1), "Audio": count(-1, -1)}
        for track in (track for track in tracks if track is not main):
            lane = next(lanes[track.kind])
            for run in track.runs():
                self._hang(run, track, lane)
        for frame, title in cut.chapters.items():
            parent, time = self._under(frame)
            parent.markers.append((time, title))
        for parent in self._parents:
            for time, title in parent.markers:
                child(parent.element, "chapter-marker", start=_seconds(time), duration=self._time(1), value=title)
        return document(self._root)

    def _with_sound_in_its_picture(self) -> list[Track]:
        """A clip has both its picture and its sound, so that they are trimmed together."""
        same = attrgetter("name", "source", "at", "frames")
        tracks = self._cut.tracks
        seen = {same(it): it for t in tracks if t.kind == "Video" and t.part != "member" for it in t.pieces}
        heard = (piece for track in tracks if track.kind == "Audio" for piece in track.pieces)
        self._own_sound = {seen[same(piece)]: piece for piece in heard if same(piece) in seen}
        apart = (
            replace(track, pieces=[it for it in track.pieces if track.kind == "Video" or same(it) not in seen])
            for track in tracks
        )
        return [track for track in apart if track.pieces]

    def _hang(self, run: Sequence[Piece], track: Track, lane: int) -> None:
        """Only a storyline can hold a transition. One that has nothing on its other side gets a gap there."""
        opens, closes = track.dissolves.get(run[0].at), track.dissolves.get(run[-1].end)
        if not (opens or closes or run[1:] or run[0].fade_in or run[0].fade_out):
            parent, time = self._under(run[0].at)
            self._clip(parent.element, run[0], track.kind, time).element.set("lane", str(lane))
            return
        items: list[Piece | Gap | Dissolve] = [Gap(opens.at - opens.before, opens.before)] if opens else []
        for piece in run:
            items += [track.dissolves[piece.at], piece] if piece.at in track.dissolves else [piece]
        items += [closes, Gap(closes.at, closes.after)] if closes else []
        parent, time = self._under(items[0].at)
        self._storyline(
            child(parent.element, "spine", lane=lane, offset=_seconds(time)), items, track.kind, items[0].at
        )

    def _storyline(
        self, spine: Element, items: Sequence[Piece | Gap | Dissolve], kind: Kind, zero: int
    ) -> list[_Parent]:
        parents = []
        for item in items:
            at = item.at - zero
            if isinstance(item, Dissolve):
                self._transition(spine, at - item.before, item.before + item.after)
            elif isinstance(item, Gap):
                if item.frames:
                    times = {"offset": self._time(at), "start": "0s", "duration": self._time(item.frames)}
                    parents.append(_Parent(child(spine, "gap", name="Gap", **times), item.at, Fraction(0)))
            else:
                self._transition(spine, at, item.fade_in)
                parents.append(self._clip(spine, item, kind, at / self._cut.rate))
                self._transition(spine, at + item.frames - item.fade_out, item.fade_out)
        return parents

    def _under(self, frame: int) -> tuple[_Parent, Fraction]:
        """What is in the spine then, and that moment in its own time."""
        parent = self._parents[bisect_right(self._parents, frame, key=attrgetter("at")) - 1]
        return parent, parent.start + (frame - parent.at) / self._cut.rate

    def _clip(self, parent: Element, piece: Piece, kind: Kind, offset: Fraction) -> _Parent:
        source, rate = piece.source, self._cut.rate
        if source is None or source.asset.is_still:
            # As in Final Cut's own files, it starts an hour in, so that a dissolve can reach before it.
            start = on_frame(Fraction(3600), rate)
            element = child(parent, "video", ref=self._asset(source)) if source else self._title(parent, piece)
        else:
            # It is counted as the clip plays, at its speed.
            played = piece.start / piece.speed if piece.speed else Fraction(0)
            start = source.original.start + (on_frame(played, rate) if kind == "Video" else played)
            element = child(
                parent, "asset-clip", ref=self._asset(source), tcFormat=_counting(source.original.drop_frame)
            )
            self._retime(element, piece, source)
            self._sound(element, piece if kind == "Audio" else self._own_sound.get(piece), kind, source)
        element.attrib |= {"name": piece.name, "offset": _seconds(offset), "start": _seconds(start)}
        element.attrib |= {"duration": self._time(piece.frames)} | ({} if piece.enabled else {"enabled": "0"})
        return _Parent(element, piece.at, start)

    def _retime(self, clip: Element, piece: Piece, source: Source) -> None:
        rate, zero = self._cut.rate, source.original.start
        if source.rate and source.rate != rate:
            # Left to itself, Final Cut changes the speed of footage whose rate is near the timeline's.
            named = f"{float(source.rate):.4g}" if source.rate in STANDARD_RATES else None
            child(clip, "conform-rate", scaleEnabled=0, srcFrameRate=named)
        if piece.speed != 1:
            length = source.asset.seconds
            held = ((Fraction(0), piece.start), (piece.frames / rate, piece.start))
            points = child(clip, "timeMap")
            for time, value in ((Fraction(0), Fraction(0)), (length / piece.speed, length)) if piece.speed else held:
                child(points, "timept", time=_seconds(zero + time), value=_seconds(zero + value), interp="linear")

    def _sound(self, clip: Element, sound: Piece | None, kind: Kind, source: Source) -> None:
        if sound and (kind == "Audio" or sound.enabled):
            clip.set("audioRole", _ROLES[sound.role])
            if kind == "Audio" and source.asset.is_video:
                clip.set("srcEnable", "audio")
        elif source.asset.sound_tracks:
            clip.set("srcEnable", "video")
        if sound and sound.gain_db:
            child(clip, "adjust-volume", amount=f"{sound.gain_db:g}dB")

    def _title(self, parent: Element, piece: Piece) -> Element:
        title, style = child(parent, "title", ref=self._effect("Basic Title")), f"ts{next(self._styles)}"
        child(child(title, "text"), "text-style", "\n".join(filter(None, (piece.text, piece.subtitle))), ref=style)
        look = {"font": "Helvetica", "fontSize": 63, "fontColor": "1 1 1 1", "alignment": "center"}
        child(child(title, "text-style-def", id=style), "text-style", **look)
        return title

    def _transition(self, spine: Element, at: int, frames: int) -> None:
        if frames:
            element = child(
                spine, "transition", name="Cross Dissolve", offset=self._time(at), duration=self._time(frames)
            )
            child(element, "filter-video", ref=self._effect("Cross Dissolve"), name="Cross Dissolve")
            child(element, "filter-audio", ref=self._effect("Audio Crossfade"), name="Audio Crossfade")

    def _asset(self, source: Source) -> str:
        if source not in self._ids:
            asset, original, traits = source.asset, source.original, dict[str, object]()
            if asset.picture and (asset.is_video or asset.is_still):
                format = self._format((asset.picture.width, asset.picture.height), source.rate)
                traits |= {"hasVideo": 1, "format": format, "videoSources": 1}
            if asset.sound_tracks:
                traits |= {"hasAudio": 1, "audioSources": asset.sound_tracks}
                traits |= {"audioChannels": original.channels, "audioRate": original.sample_rate}
            length = on_frame(asset.seconds, source.rate or Fraction(original.sample_rate))
            traits |= {"name": source.file_name, "start": _seconds(original.start), "duration": _seconds(length)}
            self._resource(source, "asset", **traits)
            child(self._resources[-1], "media-rep", kind="original-media", src=url_of(source))
        return self._ids[source]

    def _format(self, size: tuple[int, int], rate: Fraction | None) -> str:
        timing = {"frameDuration": _seconds(1 / rate)} if rate else {"name": "FFVideoFormatRateUndefined"}
        return self._resource((size, rate), "format", **timing, width=size[0], height=size[1])

    def _effect(self, name: str) -> str:
        return self._resource(name, "effect", name=name, uid=_EFFECTS[name])

    def _resource(self, key: object, tag: str, /, **attributes: object) -> str:
        if key not in self._ids:
            self._ids[key] = f"r{len(self._ids) + 1}"
            child(self._resources, tag, id=self._ids[key], **attributes)
        return self._ids[key]

    def _time(self, frames: int) -> str:
        return _seconds(frames / self._cut.rate)


def _seconds(time: Fraction) -> str:
    return f"{time.limit_denominator(_LARGEST_DENOMINATOR)}s"


def _counting(drop_frame: bool) -> str:
    return "DF" if drop_frame else "NDF"
