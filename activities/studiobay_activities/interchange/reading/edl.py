"""A CMX 3600 edit decision list, with the comments in which editors name files."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from studiobay.base.spelling import one_line, shortened
from studiobay.base.times import clock, standard_rate
from studiobay.video import edits
from studiobay.video.timecode import TIMECODE, Timecode, can_drop
from studiobay_activities.interchange.cut import Kind, Source
from studiobay_activities.interchange.edl_times import drops_frames, first_frame, speed_meant
from studiobay_activities.interchange.reading.gathering import BACKWARD, GENERATORS, Gathered, Request, Scope
from studiobay_activities.interchange.reading.limits import MOST_ITEMS, Unreadable, not_a_timeline, too_large

_FLAGS = re.IGNORECASE | re.ASCII
_EVENT = re.compile(
    rf"(?P<number>\d{{1,6}}) (?P<reel>.+?) (?P<channels>\S+) (?P<edit>C|D|W\d+|K ?[BO]?)"
    rf"(?: \(F\))?(?: (?P<frames>\d{{1,6}}))?(?P<times>(?: {TIMECODE}){{4}})",
    _FLAGS,
)
_SPEED = re.compile(rf"M2 (?P<reel>.+?) (?P<rate>[-+]?\d{{1,5}}(?:\.\d{{1,6}})?) (?P<at>{TIMECODE})", _FLAGS)
_COMMENT = re.compile(r"\*? ?(FROM CLIP NAME|TO CLIP NAME|SOURCE FILE|FROM CLIP|FROM FILE|TITLE CARD) ?: ?(.*)", _FLAGS)
_MARKER = re.compile(rf"\* ?LOC ?: ?(?P<at>{TIMECODE})(?: \S+)? ?(?P<chapter>Chapter: ?)?(?P<name>.*)", _FLAGS)
_BLACK = ("BL", "BLK", "BLACK")
_LONGEST_LINE = 2000


@dataclass
class _Row:
    line: int
    reel: str
    channels: str
    edit: str
    frames: int
    """Of its transition."""
    times: list[Timecode]
    """In and out in the source, and then in the record."""
    drop: bool
    speed: Fraction | None = None
    """In frames a second."""
    comments: dict[str, str] = field(default_factory=dict)


def read_edl(text: str, request: Request) -> Gathered:
    return _Reader(text, request).read()


class _Reader:
    def __init__(self, text: str, request: Request) -> None:
        self._request = request
        self._title, self._rows, self._markers = "", list[_Row](), list[re.Match[str]]()
        self._modes: list[bool] = []
        self._parse(text)
        self._drop = any(row.times[2].drop for row in self._rows[:1]) or any(self._modes[:1])
        self._cut = Gathered(self._title, self._rate(), request.losses, counts_source_frames=True)
        self._zero = min(self._frame(row, row.times[2], self._drop) for row in self._rows)

    def _parse(self, text: str) -> None:
        event, number = list[_Row](), ""
        if text.count("\n") + text.count("\r") > 20 * MOST_ITEMS:
            raise too_large(f"has more than {10 * MOST_ITEMS:,} lines")
        for at, line in enumerate((" ".join(line[:_LONGEST_LINE].split()) for line in text.splitlines()), 1):
            if row := _EVENT.fullmatch(line.rstrip("\x1a")):
                is_second = row["number"] == number and row["edit"].upper() != "C"
                times = [time for part in row["times"].split() if (time := Timecode.parse(part))]
                parts = (row["reel"], row["channels"].upper(), row["edit"].upper(), int(row["frames"] or 0))
                self._rows.append(_Row(at, *parts, times, any(self._modes[-1:])))
                event, number = [*event[-1:] * is_second, self._rows[-1]], row["number"]
                if len(self._rows) > MOST_ITEMS:
                    raise too_large(f"has more than {MOST_ITEMS:,} events")
            elif re.match(r"\d{1,6} .*\d[:;]\d\d[:;]|\d{3,6} \S+ [VAB]\S* [CDWK]", line, _FLAGS) and (
                self._rows or self._title
            ):
                raise Unreadable(f"has an event that cannot be read, at line {at}: `{shortened(one_line(line), 100)}`")
            elif line.upper().startswith("FCM"):
                self._modes.append("NON" not in line.upper())
            elif line.upper().startswith("TITLE:"):
                self._title = line[len("TITLE:") :].strip() or "untitled"
            elif line.upper().startswith("SPLIT"):
                self._request.losses.add("split edits (sound is cut with the picture)")
            elif marker := _MARKER.fullmatch(line):
                self._markers.append(marker)
            elif event:
                _annotate(event, line)
        if not self._rows:
            raise Unreadable("has no events") if self._title else not_a_timeline()

    def _rate(self) -> Fraction:
        """The list does not say. Drop-frame timecode has only one rate in each family."""
        if not (rate := self._request.rate):
            sources = (source for row in self._rows for source in self._request.finder.candidates(*_names(row)))
            first = next((source for source in sources if source.rate), None)
            rate = edits.own_rate(first.asset) if first else edits.RATE_WITHOUT_VIDEO
        if self._drop and not can_drop(rate) and math.ceil(rate) in (30, 60):
            return standard_rate(rate * Fraction(1000, 1001))
        return rate

    def read(self) -> Gathered:
        cut, rate = self._cut, self._cut.rate
        following: dict[tuple[Kind, int], _Row] = {}
        for row in reversed([row for row in self._rows if row.times[2] != row.times[3]]):
            for track in _tracks(row.channels):
                cut.has_sound |= track[0] == "Audio"
                self._event(row, *track, following.get(track))
                following[track] = row
        for marker in self._markers:
            if time := Timecode.parse(marker["at"]):
                at = (time._replace(drop=self._drop).frame(rate) - self._zero) / rate
                cut.marker(Scope(), at, marker["name"], is_chapter=bool(marker["chapter"]))
        return cut

    def _event(self, row: _Row, kind: Kind, layer: int, following: _Row | None) -> None:
        cut, rate = self._cut, self._cut.rate
        at, end = self._record(row)
        fade_out = 0
        if following and _is_a_fade_out(following) and self._record(following)[0] == end:
            end += (fade_out := following.frames)
        track = Scope(layer=layer + (row.edit in ("K", "KO", "K O"))).only(kind)
        if row.frames and row.edit[0] != "K" and not _is_a_fade_out(row):
            cut.dissolve(track, at / rate, at / rate, (at + row.frames) / rate, "wipe" * (row.edit != "D"))
        if row.reel.upper() in _BLACK:
            if kind == "Video" and not _is_a_fade_out(row):
                scope = track.inside(at / rate, (end - at) / rate, Fraction(0))
                cut.add(scope, kind, "", None, row.comments.get("TITLE CARD", ""), (0, fade_out))
        elif row.reel.upper() == "BARS":
            cut.losses.add(GENERATORS, row.reel)
        elif source := self._request.finder.find(*_names(row), fits=lambda it: self._start(row, it) is not None):
            if (speed := Fraction(1) if row.speed is None else speed_meant(row.speed, rate)) < 0:
                cut.losses.add(BACKWARD, source.name)
            if (start := self._start(row, source)) is None:
                own = Timecode.of(first_frame(source, rate), rate, drop=drops_frames(source, row.drop))
                raise Unreadable(
                    f"asks at line {row.line} for {row.times[0]} of {source.file_name}, whose timecode starts at {own} "
                    f"and runs for {clock(source.asset.seconds)}",
                    "Check that it is the same file, and the list's `rate`.",
                )
            if source.rate and math.ceil(source.rate) != math.ceil(rate):
                cut.losses.add("sources' own frame rates (their frames are counted at the list's)", source.name)
            cut.add(track.inside(at / rate, (end - at) / rate, start, speed), kind, "", source, fades=(0, fade_out))

    def _record(self, row: _Row) -> tuple[int, int]:
        at, end = (self._frame(row, time, self._drop) - self._zero for time in row.times[2:])
        if end < at:
            raise Unreadable(f"has an event that ends before it starts, at line {row.line}")
        return at, end

    def _start(self, row: _Row, source: Source) -> Fraction | None:
        """Seconds into the file, if it has that timecode. Some programs count every file from zero."""
        if source.asset.is_still:
            return Fraction(0)
        rate, drop = self._cut.rate, drops_frames(source, row.times[0].drop or row.drop)
        own = source.rate if source.rate and row.times[0].frames >= math.ceil(rate) else rate
        if row.times[0].frames >= math.ceil(own):
            self._frame(row, row.times[0], drop)
        frame, day = row.times[0]._replace(drop=drop).frame(own), Timecode(24, 0, 0, 0, drop).frame(own)
        starts = ((frame - first_frame(source, own)) % day / own, frame / own)
        return next((start for start in starts if start < source.asset.seconds + 1 / rate), None)

    def _frame(self, row: _Row, time: Timecode, drop: bool) -> int:
        if time.frames >= math.ceil(self._cut.rate) or max(time.minutes, time.seconds) >= 60:
            message = (
                f"has {time} at line {row.line}, which is no timecode at {float(self._cut.rate):.5g} frames a second"
            )
            raise Unreadable(message, "Give the list's `rate`.")
        return time._replace(drop=drop).frame(self._cut.rate)


def _annotate(event: list[_Row], line: str) -> None:
    """An event with a transition has a row for what goes out, and one for what comes in."""
    if speed := _SPEED.fullmatch(line):
        own = [row for row in event if row.times[0][:4] == (Timecode.parse(speed["at"]) or ())[:4]]
        (own or event)[-1].speed = Fraction(speed["rate"])
    elif comment := _COMMENT.fullmatch(line):
        label = comment[1].upper()
        event[0 if label.startswith("FROM") else -1].comments[label] = comment[2]
        # With black going out, or nothing else named, it can only be what comes in.
        if label == "FROM CLIP NAME" and event[0].reel.upper() in _BLACK:
            event[-1].comments[label] = comment[2]


def _names(row: _Row) -> list[str | None]:
    labels = ("SOURCE FILE", "FROM CLIP", "FROM FILE", "TO CLIP NAME", "FROM CLIP NAME")
    return [*map(row.comments.get, labels), row.reel]


def _tracks(channels: str) -> Iterator[tuple[Kind, int]]:
    if "V" in channels or channels == "B":
        yield "Video", 0
    if channels != "V":
        second = re.match(r"A([2-9])", channels)
        yield "Audio", int(second[1]) - 1 if second else 2 if channels == "NONE" else 0


def _is_a_fade_out(row: _Row) -> bool:
    return row.reel.upper() in _BLACK and row.edit == "D" and "TITLE CARD" not in row.comments
