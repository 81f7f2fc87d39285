"""A timeline as other editors see it: pieces of files on tracks. Every format is written from it and read into it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from studiobay.video.clips import Asset, Original

Kind = Literal["Video", "Audio"]
Role = Literal["", "narration", "music"]


@dataclass(frozen=True, eq=False)
class Source:
    """A recording or a still, and never a take."""

    name: str
    asset: Asset
    original: Original
    file_name: str
    place: str
    """A path or a link."""

    @property
    def rate(self) -> Fraction | None:
        return self.asset.picture.nominal_rate if self.asset.picture else None


@dataclass(frozen=True)
class Piece:
    name: str
    source: Source | None
    """None for lettering, or for black."""
    at: int
    frames: int
    """Of the timeline."""
    start: Fraction = Fraction(0)
    """Seconds from the start of the file, whatever its timecode."""
    speed: Fraction = Fraction(1)
    """At 0 one frame is held."""
    enabled: bool = True
    gain_db: float | None = None
    """None where the format does not say."""
    fade_in: int = 0
    fade_out: int = 0
    role: Role = ""
    text: str = ""
    subtitle: str = ""

    @property
    def end(self) -> int:
        return self.at + self.frames

    def part(self, at: int, end: int, rate: Fraction) -> "Piece":
        return replace(self, at=at, frames=end - at, start=self.start + (at - self.at) * self.speed / rate)


class Dissolve(NamedTuple):
    """Our clips overlap in a crossfade. Theirs meet at a cut, and the dissolve reaches to either side of it."""

    at: int
    before: int
    after: int


class Gap(NamedTuple):
    at: int
    frames: int

    @property
    def end(self) -> int:
        return self.at + self.frames


@dataclass
class Track:
    name: str
    kind: Kind
    pieces: list[Piece] = field(default_factory=list)
    dissolves: dict[int, Dissolve] = field(default_factory=dict)
    """By the frame of the cut."""
    part: Literal["main", "member", "over", "titles"] = "over"

    def items(self, length: int = 0) -> Iterator[Piece | Gap | Dissolve]:
        """In order, with gaps between the pieces and up to that length."""
        ends, starts = [0, *(piece.end for piece in self.pieces)], [*(piece.at for piece in self.pieces), length]
        gaps = [Gap(end, start - end) for end, start in zip(ends, starts, strict=True) if end < start]
        filled: list[Piece | Gap] = [*self.pieces, *gaps]
        for item in sorted(filled, key=attrgetter("at")):
            if item.at in self.dissolves:
                yield self.dissolves[item.at]
            yield item

    def runs(self) -> Iterator[list[Piece]]:
        """The pieces that dissolves join."""
        run = self.pieces[:1]
        for earlier, later in pairwise(self.pieces):
            if earlier.end != later.at or later.at not in self.dissolves:
                yield run
                run = []
            run.append(later)
        if run:
            yield run


@dataclass
class Cut:
    name: str
    rate: Fraction
    tracks: list[Track] = field(default_factory=list)
    """Of each kind, the lowest first."""
    chapters: dict[int, str] = field(default_factory=dict)
    """By frame."""
    size: tuple[int, int] = (1920, 1080)
    drop_frame: bool = False
    counts_source_frames: bool = False
    """Its pieces can start only on whole frames of their files, however slowly they play."""
    has_sound: bool = True
    """If the file does not speak of sound at all, each clip keeps its own."""

    @property
    def frames(self) -> int:
        return max((piece.end for track in self.tracks for piece in track.pieces), default=0)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(piece.source for track in self.tracks for piece in track.pieces if piece.source))
