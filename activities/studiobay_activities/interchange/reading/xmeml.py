"""Final Cut Pro 7's XML, as Premiere Pro and DaVinci Resolve write it."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple
from xml.etree.ElementTree import Element

from studiobay_activities.interchange.cut import Kind
from studiobay_activities.interchange.reading.elements import check_expansion
from studiobay_activities.interchange.reading.gathering import (
    BACKWARD,
    EFFECTS,
    GENERATORS,
    LEVELS,
    RAMPS,
    Gathered,
    Request,
    Scope,
    role_in,
)
from studiobay_activities.interchange.reading.limits import Unreadable, number

_KINDS: tuple[Kind, ...] = ("Video", "Audio")
_ITEMS = ("clipitem", "generatoritem", "transitionitem")
_UNCHANGED = {"scale": "100", "opacity": "100", "aspect": "0", "rotation": "0", "pan": "0"}
_UNCHANGED |= dict.fromkeys(("left", "right", "top", "bottom", "center/horiz", "center/vert"), "0")
_ALWAYS_WRITTEN = ("basic", "opacity", "crop", "deformation", "audiopan")


class _Transition(NamedTuple):
    start: Fraction
    cut: Fraction
    end: Fraction
    """Seconds."""
    is_fade: bool


def read_xmeml(root: Element, request: Request) -> Gathered:
    return _Reader(root, request).read()


class _Reader:
    def __init__(self, root: Element, request: Request) -> None:
        self._request = request
        # A file or a sequence is written out once, and is only an id wherever else it is used.
        self._whole = {(it.tag, it.get("id")): it for tag in ("file", "sequence") for it in root.iter(tag) if len(it)}
        nested = {self._resolved(it) for it in root.iterfind(".//clipitem/sequence")}
        sequences = [it for it in root.iter("sequence") if len(it) and (request.sequence or it not in nested)]
        sequences = sequences or [it for it in root.iter("sequence") if len(it)]
        self._sequence = request.choose((_text(it, "name"), it) for it in sequences)
        has_sound = self._sequence.find("media/audio/track/clipitem") is not None
        self._cut = Gathered(_text(self._sequence, "name"), _rate(self._sequence), request.losses, has_sound)
        self._urls: dict[Element, tuple[str, str, bool]] = {}

    def read(self) -> Gathered:
        check_expansion(self._sequence, _ITEMS, self._sequence_meant)
        self._tracks(self._sequence, Scope())
        for marker in self._sequence.iterfind("marker"):
            time, is_chapter = _number(marker, "in") / self._cut.rate, "chapter" in _text(marker, "comment").lower()
            self._cut.marker(Scope(), time, _text(marker, "name"), is_chapter=is_chapter)
        return self._cut

    def _sequence_meant(self, element: Element) -> Element | None:
        return (
            self._whole.get(("sequence", element.get("id"))) if element.tag == "sequence" and not len(element) else None
        )

    def _resolved(self, element: Element) -> Element:
        return element if len(element) else self._whole.get((element.tag, element.get("id")), element)

    def _tracks(self, sequence: Element, outer: Scope) -> None:
        for kind in (kind for kind in _KINDS if kind in outer.kinds):
            for layer, track in enumerate(sequence.iterfind(f"media/{kind.lower()}/track")):
                # The first channel of a stereo track stands for both.
                if _is_on(track) and track.get("currentExplodedTrackIndex", "0") == "0":
                    role = role_in(track.get("MZ.TrackName", "")) or outer.role
                    scope = replace(outer.only(kind), layer=outer.layer + layer, role=role)
                    self._track([item for item in track if item.tag in _ITEMS], kind, scope, _rate(sequence))

    def _track(self, items: list[Element], kind: Kind, scope: Scope, rate: Fraction) -> None:
        transitions = {n: _transition(item, rate) for n, item in enumerate(items) if item.tag == "transitionitem"}
        for n, item in enumerate(items):
            if transition := transitions.get(n):
                if not transition.is_fade:
                    self._cut.dissolve(scope, *transition[:3], _text(item, "effect/name"))
            elif _is_on(item):
                self._clip(item, kind, scope, rate, transitions.get(n - 1), transitions.get(n + 1))

    def _clip(
        self,
        item: Element,
        kind: Kind,
        outer: Scope,
        rate: Fraction,
        opens: _Transition | None,
        closes: _Transition | None,
    ) -> None:
        """Beside a transition, `start` or `end` is -1, and `in` and `out` take in all that plays during it."""
        at, end, name = _number(item, "start") / rate, _number(item, "end") / rate, _text(item, "name")
        first, last = at if at >= 0 or not opens else opens.start, end if end >= 0 or not closes else closes.end
        at, end = at if at >= 0 or not opens else opens.cut, end if end >= 0 or not closes else closes.cut
        if at < 0 or end < 0:
            raise Unreadable("has a clip that starts or ends at -1, with no transition there")
        frames = _number(item, "out", 0) - _number(item, "in", 0)
        own = rate if item.find("rate/timebase") is None or abs(frames - (last - first) * rate) < 1 else _rate(item)
        played = _number(item, "in", 0) / own + at - first
        effects = {_text(it, "effectid"): it for it in item.iterfind("filter/effect")}
        start, speed = self._retimed(effects.pop("timeremap", None), played, end - at, own, name)
        scope = outer.inside(at, end - at, start, speed).louder(self._gain(effects.pop("audiolevels", None), name))
        if not self._cut.plays(scope, kind):
            return
        fades = (
            self._cut.frame(opens.end - opens.start) if opens and opens.is_fade and opens.start == at else 0,
            self._cut.frame(closes.end - closes.start) if closes and closes.is_fade and closes.end == end else 0,
        )
        graphic, generator = effects.pop("GraphicAndType", None), item.find("effect")
        if any(map(_changes_anything, effects.values())):
            self._cut.losses.add(EFFECTS, name)
        if (nested := item.find("sequence")) is not None:
            self._tracks(self._resolved(nested), scope)
        elif graphic is not None:
            self._cut.add(scope, kind, name, None, _text(graphic, "name"), fades)
        elif generator is not None and _parameter(generator, "str") is not None:
            self._cut.add(scope, kind, name, None, _value(generator, "str"), fades)
        elif (file := self._file(item)) is None:
            self._cut.losses.add(GENERATORS, name)
        elif source := self._request.finder.find(*file):
            self._cut.add(scope, kind, name, source, fades=fades)

    def _file(self, item: Element) -> tuple[str, str] | None:
        if (file := item.find("file")) is None:
            return None
        if (file := self._resolved(file)) not in self._urls:
            self._urls[file] = _text(file, "pathurl"), _text(file, "name"), bool(_text(file, "mediaSource"))
        url, name, is_generated = self._urls[file]
        return None if is_generated and not url else (url, name or _text(item, "name"))

    def _retimed(
        self, effect: Element | None, played: Fraction, seconds: Fraction, rate: Fraction, name: str
    ) -> tuple[Fraction, Fraction]:
        """Where it starts in its file, and how fast it plays. `in` is counted as it plays."""
        if effect is None:
            return played, Fraction(1)
        speed = abs(number(_value(effect, "speed") or 100, "a speed")) / 100
        graph = _parameter(effect, "graphdict")
        keys = [] if graph is None else graph.findall("keyframe")
        ends = [_number(key, "value") / rate for key in keys if _text(key, "speedkfin") or _text(key, "speedkfout")]
        if _value(effect, "reverse").upper() == "TRUE":
            self._cut.losses.add(BACKWARD, name)
        elif _value(effect, "variablespeed") == "1":
            self._cut.losses.add(RAMPS, name)
        elif speed:
            return played * speed, speed
        if len(ends) == 2 and seconds > 0:
            return min(ends), abs(ends[1] - ends[0]) / seconds
        return played * (speed or 1), speed

    def _gain(self, effect: Element | None, name: str) -> float:
        if effect is None:
            return 0
        if effect.find("parameter/keyframe") is not None:
            self._cut.losses.add(LEVELS, name)
            return 0
        level = number(_value(effect, "level") or 1, "a level")
        return round(20 * math.log10(level), 2) if level > 0 else -math.inf


def _transition(item: Element, rate: Fraction) -> _Transition:
    start, end, alignment = _number(item, "start"), _number(item, "end"), _text(item, "alignment")
    cut = {"start": start, "end": end}.get(alignment.removesuffix("-black"), Fraction((start + end) // 2))
    return _Transition(start / rate, cut / rate, end / rate, alignment.endswith("-black"))


def _changes_anything(effect: Element) -> bool:
    """Resolve writes some effects for every clip."""
    if _text(effect, "effectid") not in _ALWAYS_WRITTEN or effect.find("parameter/keyframe") is not None:
        return True
    return any(_value(effect, *key.split("/")) not in ("", value) for key, value in _UNCHANGED.items())


def _parameter(effect: Element, id: str) -> Element | None:
    return next((it for it in effect.iterfind("parameter") if _text(it, "parameterid") == id), None)


def _value(effect: Element, id: str, part: str = ".") -> str:
    parameter = _parameter(effect, id)
    return "" if parameter is None else _text(parameter, f"value/{part}")


def _rate(element: Element) -> Fraction:
    if (base := _number(element, "rate/timebase")) <= 0:
        raise Unreadable("has a frame rate of 0")
    return math.ceil(base) * Fraction(1000, 1001) if _text(element, "rate/ntsc").upper() == "TRUE" else base


def _number(element: Element, path: str, default: int | None = None) -> Fraction:
    return number(element.findtext(path, default), f"<{path}> in a <{element.tag}>")


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _is_on(element: Element) -> bool:
    return _text(element, "enabled").upper() != "FALSE"
