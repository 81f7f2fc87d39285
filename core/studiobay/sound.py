"""The cells of what is heard besides the clips' own sound."""

from fractions import Fraction

from studiobay.cell import Cell
from studiobay.spelling import shortened
from studiobay.times import clock


class Narration(Cell):
    kind = "narration"

    at: Fraction
    """Seconds in the episode."""
    text: str = ""
    asset: str | None = None
    """The recording, or the text once spoken. Until there is one, nothing is heard."""
    voice: str | None = None
    """Set when the speech is synthetic."""

    def describe(self) -> str:
        words = f"“{shortened(self.text, 60)}”" if self.text else self.asset
        return f"{words} at {clock(self.at)}"


class Music(Cell):
    kind = "music"

    asset: str
    at: Fraction = Fraction(0)
    gain_db: float = -8
    """Against the speech, whatever the loudness of the file."""
    duck_db: float = 12
    """How much further it drops while someone speaks."""
    loop: bool = True
    fade_in: Fraction = Fraction(1)
    fade_out: Fraction = Fraction(2)

    def describe(self) -> str:
        return f"{self.asset} from {clock(self.at)} at {self.gain_db:+g} dB, ducking by {self.duck_db:g} dB"


class Mix(Cell):
    kind = "mix"

    loudness: float = -14
    """LUFS."""

    def describe(self) -> str:
        return f"{self.loudness:g} LUFS"
