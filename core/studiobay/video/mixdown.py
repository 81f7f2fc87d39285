"""The episode's sound alone, which can be delivered with no picture rendered."""

from collections.abc import Callable

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Derived, Project
from studiobay.video.render import RENDER

MIXDOWN = "studiobay_mixdown"


class Mixdown(Derived):
    """No step makes one ahead and none is kept: a step that needs it mixes the timeline as it then is."""

    kind = MIXDOWN
    made_by = ""
    made_from = frozenset()

    @classmethod
    def source_digest(cls, project: Project) -> str:
        return ""

    @classmethod
    def facts(cls) -> dict[str, Callable[[Project], float]]:
        return {}


def delivers_episode(footprint: Footprint) -> bool:
    """Whether a step hands out the episode, as a video or as sound."""
    return RENDER in footprint.needs or MIXDOWN in footprint.needs
