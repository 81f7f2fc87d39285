"""FCPXML, as Final Cut Pro and DaVinci Resolve write it."""

from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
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
    exact_rate,
    role_in,
)
from studiobay_activities.interchange.reading.limits import Unreadable, number

_CLIPS = ("asset-clip", "video", "audio", "clip", "sync-clip", "ref-clip", "mc-clip", "audition", "title", "gap")
_STORY = (*_CLIPS, "spine", "transition")
_KINDS: dict[str, tuple[Kind, ...]] = {"all": ("Video", "Audio"), "video": ("Video",), "audio": ("Audio",)}
_EFFECTS = ("filter-video", "filter-video-mask", "filter-audio", "adjust-crop", "adjust-blend", "adjust-corners")
_UNMOVED = {"position": "0 0", "scale": "1 1", "rotation": "0"}
_NEAR_RATES = Fraction(5, 100)


def read_fcpxml(root: Element, request: Request) -> Gathered:
    return _Reader(root, request).read()


class _Reader:
    def __init__(self, root: Element, request: Request) -> None:
        self._request = request
        self._resources = {it.get("id"): it for it in root.iterfind(".//resources/*")}
        named = request.choose((it.get("name", ""), it) for it in root.iterfind(".//project[sequence]"))
        self._sequence = named.findall("sequence")[0]
        if not (frame := _time(self._resource(self._sequence, "format"), "frameDuration")):
            raise Unreadable("does not give its frame rate")
        self._cut = Gathered(named.get("name", ""), 1 / frame, request.losses, has_sound=True)

    def read(self) -> Gathered:
        check_expansion(self._sequence, _STORY, lambda element: self._resources.get(element.get("ref", "")))
        for spine in self._sequence.findall("spine")[:1]:
            self._storyline(spine, Scope(), Fraction(0))
        return self._cut

    def _storyline(self, spine: Element, scope: Scope, start: Fraction | None = None) -> None:
        """Its items follow one another, from `start` if that is given."""
        items = [item for item in spine if item.tag in _STORY]
        at = next((_time(item, "offset") for item in items if item.tag != "transition"), Fraction(0))
        if start is not None:
            scope = replace(scope, zero=scope.time(start - at))
        for item in items:
            if item.tag == "transition":
                seconds = _time(item, "duration")
                opens = _time(item, "offset", at - seconds / 2)
                self._cut.dissolve(scope, opens, at, opens + seconds, item.get("name", ""))
            else:
                at = _time(item, "offset", at)
                at += self._item(item, scope, at)

    def _item(self, item: Element, outer: Scope, at: Fraction) -> Fraction:
        """Gives its length."""
        if item.tag == "audition":
            return sum((self._item(chosen, outer, at) for chosen in item[:1] if chosen.tag in _CLIPS), Fraction(0))
        if item.tag == "spine":
            self._storyline(item, outer, at if item.get("offset") else None)
            return Fraction(0)
        media = self._resource(item, "ref") if item.tag == "asset-clip" else item
        start, seconds = _time(item, "start", _time(media, "start")), _time(item, "duration", _time(media, "duration"))
        speed = self._conformed(item)
        # What hangs from it keeps its own speed, and may outlast it.
        own = outer.inside(at, seconds, start, speed)
        for hung in (it for it in item if it.tag in _STORY and it.get("lane", "0") != "0"):
            scope = replace(outer, layer=outer.layer + int(number(hung.get("lane"), "a lane")))
            if (
                item.find("sync-source[@sourceID='connected']") is not None
                and int(number(hung.get("lane"), "a lane")) < 0
            ):
                scope = replace(scope, start=own.start, end=own.end)
            self._item(hung, scope, at + (_time(hung, "offset") - start) / speed)
        for marker in (it for it in item if it.tag in ("marker", "chapter-marker")):
            self._cut.marker(own, _time(marker, "start"), marker.get("value", ""), is_chapter=marker.tag != "marker")
        if item.find("caption") is not None:
            self._cut.losses.add("captions")
        if item.get("enabled") != "0" and own.start < own.end:
            # A split edit has its sound from other times than its picture.
            heard = _time(item, "audioStart", start), _time(item, "audioDuration", seconds)
            spans: dict[tuple[Fraction, Fraction], tuple[Kind, ...]] = {heard: ("Audio",), (start, seconds): ("Video",)}
            for (first, length), kinds in (spans if spans[heard] == ("Audio",) else {heard: _KINDS["all"]}).items():
                played = self._retimed(item, first, length, speed)
                self._content(item, outer.inside(at + (first - start) / speed, length, *played).only(*kinds))
        return seconds

    def _conformed(self, item: Element) -> Fraction:
        """Final Cut plays footage frame for frame if its rate is near the timeline's, or near a half or double."""
        conform = item.find("conform-rate")
        if conform is None or conform.get("scaleEnabled") == "0" or not conform.get("srcFrameRate"):
            return Fraction(1)
        own = exact_rate(number(conform.get("srcFrameRate"), "a rate")) or self._cut.rate
        ratios = (self._cut.rate / own * times for times in (1, 2, Fraction(1, 2)))
        return next((ratio for ratio in ratios if abs(ratio - 1) < _NEAR_RATES), Fraction(1))

    def _retimed(self, item: Element, start: Fraction, seconds: Fraction, speed: Fraction) -> tuple[Fraction, Fraction]:
        """Where it starts in its media, and how fast it plays."""
        points = sorted({_time(it, "time"): _time(it, "value") for it in item.iterfind("timeMap/timept")}.items())
        if len(points) < 2 or not seconds:
            return start, speed

        def value(time: Fraction) -> Fraction:
            later = max(1, min(bisect_left(points, (time,)), len(points) - 1))
            (time_0, value_0), (time_1, value_1) = points[later - 1 : later + 1]
            return value_0 + (value_1 - value_0) * (time - time_0) / (time_1 - time_0)

        first, last = value(start), value(end := start + seconds * speed)
        if any(start < time < end for time, _ in points[1:-1]):
            self._cut.losses.add(RAMPS, item.get("name", ""))
        if last < first:
            self._cut.losses.add(BACKWARD, item.get("name", ""))
        return first, (last - first) / seconds

    def _content(self, item: Element, scope: Scope) -> None:
        name, scope = item.get("name", ""), self._adjusted(item, scope)
        if item.tag == "title":
            lines = ("".join(run.text or "" for run in text) or text.text or "" for text in item.iterfind("text"))
            self._cut.add(scope, "Video", name, None, "\n".join(lines))
        elif item.tag in ("asset-clip", "video", "audio"):
            self._footage(item, scope.only(*_KINDS.get(item.tag, _KINDS["all"])))
        elif item.tag == "ref-clip":
            for spine in self._resource(item, "ref").iterfind("sequence/spine"):
                self._storyline(spine, scope)
        elif item.tag == "mc-clip":
            used = {it.get("angleID"): _KINDS.get(it.get("srcEnable", "all"), ()) for it in item.iterfind("mc-source")}
            for angle in self._resource(item, "ref").iterfind("multicam/mc-angle"):
                if kinds := used.get(angle.get("angleID")):
                    self._storyline(angle, scope.only(*kinds))
        else:
            replaced = _is_silent(item.findall("sync-source[@sourceID='storyline']/audio-role-source"))
            for inner in (it for it in item if it.tag in _STORY and it.get("lane", "0") == "0"):
                if replaced:
                    for clip in (it for it in (inner, *inner.iterfind("*[@ref]")) if it.get("lane", "0") == "0"):
                        clip.set("srcEnable", "video")
                self._item(inner, scope, _time(inner, "offset"))

    def _adjusted(self, item: Element, scope: Scope) -> Scope:
        scope, name = scope.only(*_KINDS.get(item.get("srcEnable", "all"), ())), item.get("name", "")
        if _is_silent([*item.iterfind("audio-channel-source"), *item.iterfind("audio-role-source")]):
            scope = scope.only("Video")
        volume, moved = item.find("adjust-volume"), item.find("adjust-transform")
        scope = scope.louder(0 if volume is None else float(number(volume.get("amount", "0"), "a volume", "dB")))
        if volume is not None and len(volume):
            self._cut.losses.add(LEVELS, name)
        is_moved = moved is not None and (len(moved) or any(moved.get(key, it) != it for key, it in _UNMOVED.items()))
        if is_moved or any(it.tag in _EFFECTS for it in item):
            self._cut.losses.add(EFFECTS, name)
        return replace(scope, role=role_in(item.get("audioRole") or item.get("role", "")) or scope.role)

    def _footage(self, item: Element, scope: Scope) -> None:
        asset, name = self._resource(item, "ref"), item.get("name", "")
        if asset.tag != "asset":
            self._cut.losses.add(GENERATORS, name)
        elif kinds := [kind for kind in _KINDS["all"] if self._cut.plays(scope, kind)]:
            files = sorted(asset.iterfind("media-rep"), key=lambda file: file.get("kind") == "proxy-media")
            if source := self._request.finder.find((files or [asset])[0].get("src"), asset.get("name")):
                scope = replace(scope, zero=scope.time(_time(asset, "start")))
                for kind in kinds:
                    self._cut.add(scope, kind, name, source)

    def _resource(self, element: Element, attribute: str) -> Element:
        if (found := self._resources.get(element.get(attribute, ""))) is None:
            raise Unreadable(f"has a <{element.tag}> whose `{attribute}` is not among its resources")
        return found


def _time(element: Element, attribute: str, default: Fraction = Fraction(0)) -> Fraction:
    text = element.get(attribute)
    return default if text is None else number(text, f"the `{attribute}` of a <{element.tag}>", "s")


def _is_silent(sources: list[Element]) -> bool:
    return bool(sources) and all("0" in (source.get("enabled"), source.get("active")) for source in sources)
