"""What is done to a part of a source's frame. It is kept in the source's time, so no edit can part it from there."""

from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.base.times import clock
from studiobay.video.clips import Region, region_words

_AN_INSTANT = Fraction(1, 10**6)


class OnRegion(Cell):
    asset: str
    """A recording or a still, and never a take. Empty once the project has been cleared."""
    sha256: str
    """Of its file. It holds for every asset that has that file."""
    box: Region
    start: Fraction = Fraction(0)
    end: Fraction | None = None
    """Seconds in the source. None is its end."""

    def describe(self) -> str:
        until = "its end" if self.end is None else clock(self.end)
        when = f" from {clock(self.start)} to {until}" if self.start or self.end else ""
        return f"{region_words(self.box)} of {self.asset or f'the file {self.sha256[:12]}'}{when}"

    def overlaps(self, other: "OnRegion") -> bool:
        """In time."""
        earlier, later = sorted((self, other), key=lambda region: region.start)
        return self.sha256 == other.sha256 and (earlier.end is None or later.start < earlier.end)


class Blur(OnRegion):
    kind = "studiobay_blur"
    kept_by_forks = True

    widened: Region | None = None
    """What is hidden, where the source changes shape and `box` could be meant in any of its shapes."""
    first_frame_at: Fraction | None = None
    next_frame_at: Fraction | None = None
    """`start` and `end`, rounded outward to the source's own frames. None where it has no frame beyond."""

    def holds(self, other: "Blur") -> bool:
        """Whether it hides all that the other does."""
        sides = ((self.box[side::2], other.box[side::2]) for side in (0, 1))
        around = all(own[0] <= its[0] and sum(its) <= sum(own) + 1e-9 for own, its in sides)
        until = self.end is None or (other.end is not None and other.end <= self.end + _AN_INSTANT)
        return self.sha256 == other.sha256 and around and self.start <= other.start + _AN_INSTANT and until


class Zoom(OnRegion):
    kind = "studiobay_zoom"

    ease: Fraction = Fraction(3, 5)
    """Seconds that it takes to go in, from `start`, and to come out, up to `end`."""


FaceKey = tuple[int, float, float]
"""A millisecond of the source, and the point that is then kept in view, as shares of the frame."""


class FacePath(Cell):
    """Its id is the recording's. The view eases from each point to the next, so it rests between two that are equal.

    Two that are a millisecond apart are a cut, midway between two of the source's frames.
    """

    kind = "studiobay_faces"

    keys: tuple[FaceKey, ...]

    def describe(self) -> str:
        return f"{len(self.keys):,} points"


REGION_READS = (Blur.key("*"), Zoom.key("*"), FacePath.key("*"))
"""What a tool must declare in order to draw footage."""
