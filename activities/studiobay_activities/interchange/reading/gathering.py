"""What the readers share: nested timelines are flattened as their pieces are gathered."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from operator import attrgetter
from typing import TypeVar

from studiobay.base.spelling import did_you_mean, one_line, shortened
from studiobay.base.times import LONGEST_SECONDS, nearest_frame, standard_rate
from studiobay_activities.interchange.cut import Cut, Dissolve, Kind, Piece, Role, Source, Track
from studiobay_activities.interchange.losses import Losses
from studiobay_activities.interchange.reading.finder import Finder
from studiobay_activities.interchange.reading.limits import Unreadable

T = TypeVar("T")

EFFECTS = "effects, and changes of size, place and opacity"
RAMPS = "changes of speed within a clip (each plays at its average)"
BACKWARD = "clips that play backward (each plays forward)"
LEVELS = "changes of level within a clip"
GENERATORS = "generated pictures"

SILENT_DB = -60
_FOREVER = Fraction(10**12)


@dataclass(frozen=True)
class Request:
    finder: Finder
    losses: Losses
    sequence: str | None
    rate: Fraction | None
    """For an EDL."""

    def choose(self, named: Iterable[tuple[str, T]]) -> T:
        sequences, seen = {}, Counter[str]()
        for name, sequence in named:
            seen[name] += 1
            sequences[name if seen[name] == 1 else f"{name} ({seen[name]})"] = sequence
        if not sequences:
            raise Unreadable("holds no timeline", "Export the timeline itself: in Final Cut Pro, the project.")
        if self.sequence is None and len(sequences) == 1:
            return next(iter(sequences.values()))
        if self.sequence not in sequences:
            problem = f"has no timeline `{self.sequence}`" if self.sequence else f"holds {len(sequences):,} timelines"
            names = (shortened(one_line(name), 80) for name in sequences)
            raise Unreadable(problem, f"Name one in `sequence`. {did_you_mean(self.sequence or '', names)}")
        return sequences[self.sequence]


@dataclass(frozen=True)
class Scope:
    """How the time within a clip or a track falls on the whole timeline, and what holds for all that is in it."""

    zero: Fraction = Fraction(0)
    """The second of the timeline at which its own time is 0."""
    speed: Fraction = Fraction(1)
    start: Fraction = Fraction(0)
    end: Fraction = _FOREVER
    """Nothing in it plays outside these seconds of the timeline."""
    held: bool = False
    layer: int = 0
    kinds: frozenset[Kind] = frozenset(("Video", "Audio"))
    gain_db: float | None = None
    role: Role = ""

    def time(self, own: Fraction) -> Fraction:
        return self.zero + own / self.speed

    def inside(self, at: Fraction, seconds: Fraction, start: Fraction, speed: Fraction = Fraction(1)) -> "Scope":
        """That of a clip which lies there in this one, and plays from `start`. Backward, it plays the same forward."""
        start, pace = start + min(Fraction(0), speed) * seconds, (abs(speed) or 1) * self.speed
        if not 1 / _FOREVER < (pace := pace.limit_denominator(10**15)) < _FOREVER:
            raise Unreadable("has a clip at an impossible speed")
        opens, closes = max(self.start, self.time(at)), min(self.end, self.time(at + seconds))
        zero = (self.time(at) - start / pace).limit_denominator(10**15)
        return replace(self, zero=zero, speed=pace, start=opens, end=closes, held=self.held or not speed)

    def only(self, *kinds: Kind) -> "Scope":
        return replace(self, kinds=self.kinds.intersection(kinds))

    def louder(self, gain_db: float) -> "Scope":
        gain_db += self.gain_db or 0
        return replace(self, gain_db=gain_db) if gain_db >= SILENT_DB else self.only("Video")


@dataclass
class Gathered:
    """Only what is switched on is gathered, so the files of the rest need not be in the project."""

    name: str
    rate: Fraction
    losses: Losses
    has_sound: bool = False
    counts_source_frames: bool = False
    chapters: dict[int, str] = field(default_factory=dict)
    _tracks: dict[tuple[Kind, int], Track] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= self.rate <= 60:
            raise Unreadable(f"has {float(self.rate):.5g} frames a second", "Use a timeline of 1 to 60.")
        self.rate = exact_rate(self.rate)

    def add(
        self,
        scope: Scope,
        kind: Kind,
        name: str,
        source: Source | None,
        text: str = "",
        fades: tuple[int, int] = (0, 0),
    ) -> None:
        """All that the scope holds. Its own time is that of the source's file."""
        at, end = self.frame(scope.start), self.frame(scope.end)
        if at < end and kind in scope.kinds:
            start = (scope.start - scope.zero) * scope.speed
            heading, _, subtitle = text.replace("\r", "\n").strip().partition("\n")
            piece = Piece(
                name,
                source,
                at,
                end - at,
                start,
                Fraction(0) if scope.held else scope.speed,
                gain_db=scope.gain_db,
                fade_in=fades[0],
                fade_out=fades[1],
                role=scope.role,
                text=one_line(heading),
                subtitle=one_line(subtitle),
            )
            self._track(kind, scope.layer).pieces.append(piece)

    def plays(self, scope: Scope, kind: Kind) -> bool:
        return kind in scope.kinds and self.frame(scope.start) < self.frame(scope.end)

    def dissolve(self, scope: Scope, start: Fraction, cut: Fraction, end: Fraction, name: str = "") -> None:
        if scope.start <= scope.time(cut) <= scope.end:
            first, at, last = (self.frame(scope.time(time)) for time in (start, cut, end))
            for kind in scope.kinds:
                self._track(kind, scope.layer).dissolves[at] = Dissolve(at, max(0, at - first), max(0, last - at))
            if name and not any(word in name.lower() for word in ("dissolve", "fade")):
                self.losses.add("the look of transitions (each is a crossfade)", name)

    def marker(self, scope: Scope, time: Fraction, name: str, *, is_chapter: bool) -> None:
        if scope.start <= scope.time(time) < scope.end:
            if is_chapter and one_line(name):
                self.chapters[self.frame(scope.time(time))] = one_line(name)
            else:
                self.losses.add("markers that are not chapters", name)

    def frame(self, seconds: Fraction) -> int:
        return nearest_frame(seconds, self.rate)

    def cut(self) -> Cut:
        """Sound is counted from the picture outward: Final Cut hangs it below, and the others number it upward."""
        order = sorted(self._tracks, key=lambda key: (abs(key[1]) if key[0] == "Audio" else key[1], key[1]))
        cut = Cut(self.name, self.rate, [self._tracks[key] for key in order], self.chapters)
        cut.counts_source_frames, cut.has_sound = self.counts_source_frames, self.has_sound
        for track in cut.tracks:
            track.pieces.sort(key=attrgetter("at"))
        if cut.frames > LONGEST_SECONDS * self.rate:
            raise Unreadable(f"is longer than {LONGEST_SECONDS // 3600} hours")
        return cut

    def _track(self, kind: Kind, layer: int) -> Track:
        return self._tracks.setdefault((kind, layer), Track("", kind))


def exact_rate(rate: Fraction) -> Fraction:
    """29.97 means 30000/1001."""
    return standard if abs((standard := standard_rate(rate)) - rate) < 0.01 else rate.limit_denominator(1001)


def role_in(name: str) -> Role:
    """From the name of a track, or one of Final Cut's roles."""
    return "music" if "music" in name.lower() else "narration" if "narration" in name.lower() else ""
