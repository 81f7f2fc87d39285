"""A project's style as drawing needs it: with every colour settled, and readable."""

from dataclasses import dataclass
from typing import Self

from studiobay.acts.project import Project
from studiobay.video.style import Logo, Style, Typeface
from studiobay_activities.media.lettering.colours import (
    BLACK,
    GOOD_CONTRAST,
    LEAST_CONTRAST,
    WHITE,
    are_alike,
    contrast,
    mixed,
    readable,
)

_DARK, _LIGHT = "#161a22", "#f7f5f0"
_ON_DARK, _ON_LIGHT = "#ffd23f", "#c2410c"
"""The default accents."""
_OPACITIES = (0.92, 0.96)
_LOGO_CONTRAST = 2.4


@dataclass(frozen=True)
class Look:
    typeface: Typeface | None = None
    colour: str = WHITE
    background: str = _DARK
    """Of title cards, of sound with no picture, and of the plate that words have over footage."""
    accent: str = _ON_DARK
    logo: Logo | None = None

    @classmethod
    def of(cls, style: Style) -> Self:
        needs_light = style.colour and contrast(style.colour, _DARK) < LEAST_CONTRAST
        background = style.background or (_LIGHT if needs_light else _DARK)
        ink = _ink_on(background)
        colour = readable(style.colour or ink, background)
        usual = (_ON_DARK if ink == WHITE else _ON_LIGHT) if are_alike(colour, ink) else colour
        accent = style.accent or (usual if contrast(usual, background) >= LEAST_CONTRAST else ink)
        return cls(style.font, colour, background, readable(accent, background), style.logo)

    @property
    def quiet(self) -> str:
        """Of subtitles."""
        softened = mixed(self.colour, self.background, 0.2)
        return softened if contrast(softened, self.background) >= GOOD_CONTRAST else self.colour

    @property
    def unlit(self) -> str:
        """Of the words around one that is lit in the accent."""
        return _ink_on(self.background) if are_alike(self.colour, self.accent) else self.colour

    @property
    def opacity(self) -> float:
        """Of a plate. Footage shows through only as far as the words can spare the contrast."""

        def is_enough(opacity: float) -> bool:
            plates = [mixed(footage, self.background, opacity) for footage in (BLACK, WHITE)]
            return all(contrast(ink, it) >= GOOD_CONTRAST for ink in (self.quiet, self.accent) for it in plates)

        return next(filter(is_enough, _OPACITIES), 1.0)

    @property
    def behind_logo(self) -> str:
        """The background, unless the logo would be lost in it."""
        edges = self.logo.edge_colours if self.logo else ()

        def shows(behind: str) -> float:
            return min([_LOGO_CONTRAST, *(contrast(edge, behind) for edge in edges)])

        return max((self.background, WHITE, _DARK), key=shows)


def look_of(project: Project) -> Look:
    return Look.of(project.find(Style) or Style())


def adjustments(style: Style) -> list[str]:
    """A clause for each colour that is not drawn as it was asked for."""
    look = Look.of(style)
    pairs = dict.fromkeys([(style.colour, look.colour), (style.accent, look.accent)])
    return [
        f"{asked} cannot be read on {look.background}, so it is drawn as {drawn}"
        for asked, drawn in pairs
        if asked and asked != drawn
    ]


def _ink_on(background: str) -> str:
    return WHITE if contrast(WHITE, background) >= (LEAST_CONTRAST + GOOD_CONTRAST) / 2 else _DARK
