"""How a show's words look."""

from studiobay.acts.cell import Cell
from studiobay.base.media import MediaRef
from studiobay.base.model import Model


class FontFace(Model):
    media: MediaRef
    index: int = 0
    """Which font, in a file that holds several."""


class Typeface(Model):
    name: str
    regular: FontFace
    bold: FontFace
    """It may be the same: a variable font has both weights, and another is used as it is."""


class Logo(Model):
    media: MediaRef
    name: str
    width: int
    height: int
    edge_colours: tuple[str, ...] = ()
    """The darker and the lighter of those that meet what is behind it. None if no part of it is clear."""


class Style(Cell):
    """It holds the font's and the logo's own files, so it needs nothing of the worker that renders it.

    Colours are `#rrggbb`, as they were asked for. One that is left out is chosen to suit the others.
    """

    kind = "studiobay_style"

    font: Typeface | None = None
    colour: str | None = None
    background: str | None = None
    accent: str | None = None
    logo: Logo | None = None
    watermark: bool = False

    def describe(self) -> str:
        parts = (
            self.font.name if self.font else None,
            self.colour and f"{self.colour} words",
            self.background and f"{self.background} background",
            self.accent and f"{self.accent} accent",
            f"the logo {self.logo.name}" + " throughout" * self.watermark if self.logo else None,
        )
        return ", ".join(filter(None, parts)) or "the default"
