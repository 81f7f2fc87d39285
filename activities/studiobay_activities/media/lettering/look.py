"""A project's style, as drawing needs it."""

from dataclasses import dataclass

from studiobay.acts.project import Project
from studiobay.video.style import Style
from studiobay_activities.media.lettering.typeface import FAMILY


@dataclass(frozen=True)
class Look:
    typeface: str = FAMILY
    background: str = "0x161a22"
    """Of title cards, and of sound with no picture, as ffmpeg spells a colour."""


def look_of(project: Project) -> Look:
    project.find(Style)
    return Look()
