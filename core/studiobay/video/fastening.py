"""How a cell names the footage that it belongs to. `resolver.py` finds that footage in the cut."""

from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.base.model import Model
from studiobay.base.times import clock


class Anchor(Model):
    """A moment of a recording or a title card, or a stretch from that moment."""

    asset: str
    """Empty for a title card."""
    at: Fraction
    end: Fraction | None = None
    """Seconds in the source."""
    clip: str
    """Where it was set, which decides between clips that show the same moment."""
    origin: str = ""
    """That clip's."""
    others: tuple[str, ...] = ()
    """The origins of the other clips that showed it then. It was not set on them, and never goes to their pieces."""
    card: str = ""
    """The words of the title card, by which its pieces are known."""
    into: Fraction = Fraction(0)
    """How many seconds of what is fastened have played at `at`."""
    speed: Fraction = Fraction(1)
    """The clip's, then."""
    beyond: Fraction | None = None
    """For what was set after all the footage: how many seconds after this stretch it starts."""


class Fastened(Cell):
    """A cell that lies over the main track."""

    at: Fraction
    """Its time in the episode when it was set. It stays there only if it has no anchors."""
    anchors: tuple[Anchor, ...] = ()
    """One for each clip that was beneath it, in order."""

    @property
    def label(self) -> str:
        """What it is, without when."""
        raise NotImplementedError

    def describe(self) -> str:
        if not self.anchors:
            return f"{self.label} at {clock(self.at)}"
        first = self.anchors[0]
        footage = first.asset or first.clip
        if first.beyond is not None:
            return f"{self.label} {clock(first.beyond)} after {footage}"
        return f"{self.label} at {clock(max(Fraction(0), first.at - first.into * first.speed))} of {footage}"
