"""Final Cut Pro 7's XML, in the form that Premiere Pro writes. DaVinci Resolve reads it too."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import count
from xml.etree.ElementTree import Element

from studiobay.base.times import nearest_frame
from studiobay.video.timecode import Timecode
from studiobay_activities.interchange.cut import Cut, Dissolve, Kind, Piece, Source, Track
from studiobay_activities.interchange.sources import url_of
from studiobay_activities.interchange.writing.elements import child, document

_TRANSITIONS = {
    "Video": ("Cross Dissolve", "Cross Dissolve"),
    "Audio": ("Cross Fade (+3dB)", "KGAudioTransCrossFade3dB"),
}


class XmemlWriter:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut
        self._ids = count(1)
        self._files: dict[Source, str] = {}
        self._linked: defaultdict[object, list[tuple[Element, Kind, int, int]]] = defaultdict(list)

    def text(self) -> str:
        cut, root = self._cut, Element("xmeml", version="4")
        sequence = child(root, "sequence", id="sequence-1", explodedTracks="true")
        _fields(sequence, name=cut.name, duration=cut.frames)
        _rate(sequence, cut.rate)
        _timecode(sequence, 0, cut.rate, cut.drop_frame)
        media = child(sequence, "media")
        video, audio = child(media, "video"), child(media, "audio")
        _picture(child(video, "format"), cut.size, cut.rate)
        child(audio, "numOutputChannels", 2)
        _fields(child(child(audio, "format"), "samplecharacteristics"), depth=16, samplerate=48000)
        numbers = {"Video": count(1), "Audio": count(1)}
        for track in (track for track in cut.tracks if track.pieces):
            # A stereo track is written once for each channel.
            for channel in (0,) if track.kind == "Video" else (1, 2):
                self._track(child(audio if channel else video, "track"), track, next(numbers[track.kind]), channel)
        self._link()
        for frame, title in cut.chapters.items():
            _fields(child(sequence, "marker"), name=title, comment="Chapter", **{"in": frame, "out": -1})
        return document(root)

    def _track(self, element: Element, track: Track, number: int, channel: int) -> None:
        element.set("MZ.TrackName", track.name)
        if channel:
            element.attrib |= {"currentExplodedTrackIndex": str(channel - 1), "totalExplodedTrackCount": "2"}
            element.set("premiereTrackType", "Stereo")
        pieces = [it for it in track.pieces if channel < 2 or (it.source and it.source.original.channels > 1)]
        starts, ends = {piece.at for piece in pieces}, {piece.end for piece in pieces}
        for piece in pieces:
            # With nothing on its other side on this track, a dissolve is a fade over all of its length.
            opens = track.dissolves.get(piece.at) or Dissolve(piece.at, 0, piece.fade_in)
            closes = track.dissolves.get(piece.end) or Dissolve(piece.end, piece.fade_out, 0)
            self._transition(element, track.kind, opens, "center" if piece.at in ends else "start-black")
            item = self._item(element, piece, opens, closes, channel)
            self._linked[piece.name, piece.source, piece.at].append((item, track.kind, number, len(element)))
            if piece.end not in starts:
                self._transition(element, track.kind, closes, "end-black")
        _fields(element, enabled=True, locked=False, **({"outputchannelindex": channel} if channel else {}))

    def _item(self, track: Element, piece: Piece, opens: Dissolve, closes: Dissolve, channel: int) -> Element:
        """Beside a transition, `start` or `end` is -1, and `in` and `out` take in all that plays during it."""
        source, rate = piece.source, self._cut.rate
        item = child(track, "clipitem" if source else "generatoritem", id=f"clipitem-{next(self._ids)}")
        is_timed, speed = source and not source.asset.is_still, piece.speed or 1
        # Both editors count these in the sequence's frames, as the clip plays, whatever the file's rate.
        first = nearest_frame(piece.start / speed, rate) - opens.before if is_timed else 0
        last = first + opens.before + piece.frames + closes.after
        length = max(last, nearest_frame(source.asset.seconds / speed, rate) if source else 0)
        _fields(item, name=piece.name, enabled=piece.enabled, duration=length)
        _rate(item, rate)
        start, end = -1 if opens.before or opens.after else piece.at, -1 if closes.before or closes.after else piece.end
        _fields(item, start=start, end=end, **{"in": first, "out": last})
        if source is None:
            effect = _effect(item, "Text", "Text", "generator", "Video", effectcategory="Text")
            _parameters(effect, str="\n".join(filter(None, (piece.text, piece.subtitle))), fontsize=36)
            return item
        self._file(item, source)
        if channel:
            item.set("premiereChannelType", "stereo" if source.original.channels > 1 else "mono")
            _fields(child(item, "sourcetrack"), mediatype="audio", trackindex=channel)
        if is_timed and piece.speed != 1:
            self._retime(item, piece, (first, last, length), "Audio" if channel else "Video")
        if piece.gain_db:
            effect = _effect(child(item, "filter"), "Audio Levels", "audiolevels", "audiolevels", "Audio")
            _parameters(effect, level=f"{10 ** (piece.gain_db / 20):.6g}")
        return item

    def _retime(self, item: Element, piece: Piece, frames: tuple[int, int, int], kind: Kind) -> None:
        effect = _effect(child(item, "filter"), "Time Remap", "timeremap", "motion", kind, effectcategory="motion")
        _parameters(
            effect, variablespeed=0, speed=f"{float(piece.speed) * 100:.10g}", reverse=False, frameblending=False
        )
        graph = child(effect, "parameter")
        _fields(graph, parameterid="graphdict", name="graphdict", value=0)
        for when, flag in zip((0, *frames), ("start", "in", "out", "end"), strict=True):
            value = nearest_frame(when * piece.speed, Fraction(1)) if piece.speed else frames[0]
            _fields(child(graph, "keyframe"), when=when, value=value, speedvirtualkf=True, **{f"speedkf{flag}": True})
        _fields(child(graph, "interpolation"), name="FCPCurve")

    def _transition(self, track: Element, kind: Kind, dissolve: Dissolve, alignment: str) -> None:
        if dissolve.before or dissolve.after:
            item = child(track, "transitionitem")
            _fields(item, start=dissolve.at - dissolve.before, end=dissolve.at + dissolve.after, alignment=alignment)
            _rate(item, self._cut.rate)
            _effect(item, *_TRANSITIONS[kind], "transition", kind)

    def _file(self, item: Element, source: Source) -> None:
        if source in self._files:
            child(item, "file", id=self._files[source])
            return
        file = child(item, "file", id=self._files.setdefault(source, f"file-{len(self._files) + 1}"))
        asset, original, rate = source.asset, source.original, source.rate or self._cut.rate
        _fields(file, name=source.file_name, pathurl=url_of(source).replace("file:///", "file://localhost/", 1))
        _rate(file, rate)
        if not asset.is_still:
            child(file, "duration", nearest_frame(asset.seconds, rate))
        _timecode(file, nearest_frame(original.start, rate), rate, original.drop_frame)
        media = child(file, "media")
        if asset.picture and (asset.is_video or asset.is_still):
            _picture(child(media, "video"), (asset.picture.width, asset.picture.height), rate)
        if asset.sound_tracks:
            _fields(
                child(audio := child(media, "audio"), "samplecharacteristics"),
                depth=16,
                samplerate=original.sample_rate,
            )
            child(audio, "channelcount", original.channels)

    def _link(self) -> None:
        """So that a clip's picture and its channels are selected together."""
        for items in (items for items in self._linked.values() if items[1:]):
            for item, *_ in items:
                for other, kind, track, index in items:
                    link = child(item, "link")
                    _fields(
                        link, linkclipref=other.get("id"), mediatype=kind.lower(), trackindex=track, clipindex=index
                    )


def _fields(parent: Element, /, **fields: object) -> None:
    for tag, value in fields.items():
        child(parent, tag, str(value).upper() if isinstance(value, bool) else value)


def _rate(parent: Element, rate: Fraction) -> None:
    _fields(child(parent, "rate"), timebase=math.ceil(rate), ntsc=rate.denominator != 1)


def _timecode(parent: Element, frame: int, rate: Fraction, drop: bool) -> None:
    _rate(timecode := child(parent, "timecode"), rate)
    _fields(timecode, string=Timecode.of(frame, rate, drop=drop), frame=frame, displayformat="DF" if drop else "NDF")


def _picture(parent: Element, size: tuple[int, int], rate: Fraction) -> None:
    _rate(traits := child(parent, "samplecharacteristics"), rate)
    _fields(traits, width=size[0], height=size[1], anamorphic=False, pixelaspectratio="square", fielddominance="none")


def _effect(parent: Element, name: str, id: str, type: str, kind: Kind, **more: str) -> Element:
    _fields(effect := child(parent, "effect"), name=name, effectid=id, **more, effecttype=type, mediatype=kind.lower())
    return effect


def _parameters(effect: Element, /, **values: object) -> None:
    for name, value in values.items():
        _fields(child(effect, "parameter"), parameterid=name, name=name, value=value)
