"""OpenTimelineIO, by its own library."""

import json
from dataclasses import replace
from fractions import Fraction
from typing import Any

from opentimelineio import core, exceptions, schema

from studiobay_activities.interchange.cut import Kind
from studiobay_activities.interchange.reading.gathering import (
    BACKWARD,
    EFFECTS,
    GENERATORS,
    Gathered,
    Request,
    Scope,
    exact_rate,
    role_in,
)
from studiobay_activities.interchange.reading.limits import (
    DEEPEST,
    MOST_ITEMS,
    Unreadable,
    not_a_timeline,
    number,
    too_large,
)


def read_otio(text: str, request: Request) -> Gathered:
    _check(text)
    try:
        root = core.deserialize_json_from_string(text)
        held = root if isinstance(root, schema.SerializableCollection) else [root]
        timeline = request.choose((it.name, it) for it in held if isinstance(it, schema.Timeline))
        return _Reader(timeline, request).read()
    except (exceptions.OTIOError, ValueError, KeyError, TypeError, NotImplementedError) as error:
        raise Unreadable(f"is not valid OpenTimelineIO ({str(error)[:200]})") from None


def _check(text: str) -> None:
    """The library follows nesting and references without a limit, in C++, where that would end the worker."""
    try:
        level, items = [root := json.loads(text)], 0
    except RecursionError:
        raise Unreadable(f"nests more than {DEEPEST} deep") from None
    except ValueError as error:
        raise Unreadable(f"is not valid JSON ({error})") from None
    if "OTIO_SCHEMA" not in root:
        raise not_a_timeline()
    for _ in range(DEEPEST):
        objects = [it for it in level if isinstance(it, dict)]
        if any(str(it.get("OTIO_SCHEMA")).startswith("SerializableObjectRef") for it in objects):
            raise Unreadable("has objects that refer to each other, which no editor writes")
        if (items := items + sum("source_range" in it for it in objects)) > MOST_ITEMS:
            raise too_large(f"has more than {MOST_ITEMS:,} clips")
        inside = (one for it in level for one in (it.values() if isinstance(it, dict) else it))
        if not (level := [one for one in inside if isinstance(one, dict | list)]):
            return
    raise Unreadable(f"nests more than {DEEPEST} deep")


class _Reader:
    def __init__(self, timeline: Any, request: Request) -> None:
        self._timeline = timeline
        self._request = request
        if timeline.tracks is None:
            raise Unreadable("has no tracks")
        tracks = [track for track in timeline.tracks if isinstance(track, schema.Track)]
        times = [timeline.global_start_time] if timeline.global_start_time is not None else []
        times = times or [it.duration() for track in tracks for it in track if isinstance(it, schema.Clip)][:1]
        has_sound = any(track.kind == "Audio" and len(track) for track in tracks)
        rate = number(times[0].rate, "its rate") if times else Fraction(24)
        self._cut = Gathered(timeline.name, rate, request.losses, has_sound)

    def read(self) -> Gathered:
        stack, scope = self._timeline.tracks, Scope()
        self._content(stack, scope, "Video")
        for marker in stack.markers:
            at, seconds = _seconds(marker.marked_range.start_time), _seconds(marker.marked_range.duration)
            if words := _words(marker):
                self._cut.add(replace(scope.inside(at, seconds, at), layer=MOST_ITEMS), "Video", "", None, words)
            else:
                self._cut.marker(scope, at, marker.name, is_chapter="chapter" in marker.comment.lower())
        return self._cut

    def _item(self, item: Any, outer: Scope, kind: Kind, at: Fraction) -> Fraction:
        """Gives its length."""
        used, speed = item.trimmed_range(), Fraction(1)
        start, seconds = _seconds(used.start_time), _seconds(used.duration)
        for effect in item.effects:
            if isinstance(effect, schema.LinearTimeWarp):
                speed *= number(effect.time_scalar, "a speed")
            elif effect.effect_name != "Resolve Effect":  # It writes a row of them for every clip.
                self._cut.losses.add(EFFECTS, item.name)
        if speed < 0:
            self._cut.losses.add(BACKWARD, item.name)
        if item.enabled:
            self._content(item, outer.inside(at, seconds, start, speed), kind)
        return seconds

    def _content(self, item: Any, scope: Scope, kind: Kind) -> None:
        if isinstance(item, schema.Track):
            kind, at = "Audio" if item.kind == "Audio" else "Video", Fraction(0)
            scope = replace(scope.only(kind), role=role_in(item.name) or scope.role)
            for one in item:
                if isinstance(one, schema.Transition):
                    self._cut.dissolve(scope, at - _seconds(one.in_offset), at, at + _seconds(one.out_offset), one.name)
                elif isinstance(one, core.Item):
                    at += self._item(one, scope, kind, at)
        elif isinstance(item, schema.Stack):
            for layer, one in enumerate(one for one in item if isinstance(one, core.Item)):
                self._item(one, replace(scope, layer=scope.layer + layer), kind, Fraction(0))
        elif isinstance(item, schema.Clip) and self._cut.plays(scope, kind):
            self._clip(item, scope, kind)

    def _clip(self, clip: Any, scope: Scope, kind: Kind) -> None:
        reference = clip.media_reference
        if isinstance(reference, schema.GeneratorReference):
            if (words := _words(reference)) is None and reference.parameters.get("color") == "black":
                words = reference.name
            if words is None:
                self._cut.losses.add(GENERATORS, clip.name)
            else:
                self._cut.add(scope, kind, clip.name, None, words)
            return
        names = (getattr(reference, "target_url", None), getattr(reference, "name", None), clip.name)
        if source := self._request.finder.find(*names):
            if (available := getattr(reference, "available_range", None)) is not None:
                first = _seconds(available.start_time)
            else:
                first = source.original.start * ((scope.start - scope.zero) * scope.speed >= source.original.start)
            self._cut.add(replace(scope, zero=scope.time(first)), kind, clip.name, source)


def _words(item: Any) -> str | None:
    """Those of one of our own titles or cards."""
    ours = item.metadata.get("studiobay")
    return f"{ours.get('text', '')}\n{ours.get('subtitle', '')}" if hasattr(ours, "get") else None


def _seconds(time: Any) -> Fraction:
    if (rate := number(time.rate, "a rate")) < Fraction(1, 1000):
        raise Unreadable("has a time with no rate")
    return number(f"{time.value:.6f}", "a time") / exact_rate(rate)
