"""The cells of what is heard besides the clips' own sound, and of how that is treated."""

from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.base.spelling import shortened
from studiobay.base.times import clock
from studiobay.video.fastening import Fastened

CHARACTERS_A_SECOND = 15
"""About how fast text is spoken."""


class Narration(Fastened):
    kind = "narration"
    uses = "asset"
    counted_as = "narrations"

    text: str = ""
    asset: str | None = None
    """The recording, or the text once spoken. Until there is one, nothing is heard."""
    voice: str | None = None
    """Set when the speech is synthetic."""
    pinned: bool = False
    """It was asked to keep its time, and so does when it is moved or reworded."""

    @property
    def label(self) -> str:
        return f"“{shortened(self.text, 60)}”" if self.text else str(self.asset)


class Music(Cell):
    kind = "music"
    uses = "asset"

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


class Cleaning(Cell):
    """Its id is the asset's, which is heard cleaned wherever it speaks."""

    kind = "studiobay_cleaning"

    hiss: bool = True
    hum: bool = True
    rumble: bool = True
    level: bool = True

    def describe(self) -> str:
        noises = [name for name in ("hiss", "hum", "rumble") if getattr(self, name)]
        return ", ".join([*(f"less {name}" for name in noises), *["even levels"] * self.level])


class Mix(Cell):
    kind = "mix"

    loudness: float = -14
    """LUFS."""

    def describe(self) -> str:
        return f"{self.loudness:g} LUFS"
