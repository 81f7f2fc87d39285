"""A render is derived from the timeline, and kept by its digest."""

from collections.abc import Callable, Container
from fractions import Fraction

from studiobay.acts.footprint import Footprint, kind_of
from studiobay.acts.project import Derived, Project
from studiobay.base.media import MediaRef
from studiobay.base.model import Json, Model, digest
from studiobay.base.times import clock
from studiobay.video.bookends import Bookend
from studiobay.video.captions import BurnedCaptions
from studiobay.video.clips import Asset, Clip, Fit, Format
from studiobay.video.parts import Part
from studiobay.video.regions import Blur, FacePath, Zoom
from studiobay.video.silences import Silences
from studiobay.video.sound import Cleaning, Mix, Music, Narration
from studiobay.video.style import Style
from studiobay.video.takes import Switches, TakeView
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Transcribed
from studiobay.video.visuals import Backdrop, Framing, Overlay, Title

RENDER = "render"
_FOOTAGE = (Clip, Format, Framing, Backdrop, Overlay, TakeView, Switches, Blur, Zoom, FacePath)
_LETTERING = (Title, BurnedCaptions, Style)
SHOWN_KINDS = frozenset(kind.kind for kind in (*_FOOTAGE, *_LETTERING, Music, Mix, Cleaning, Narration, Bookend))
"""The kinds of cell that a render shows or plays."""


class RenderSettings(Model):
    """With its preset and the timeline, all that it takes to make a render again."""

    crf: float
    speed: str
    audio: str
    fit: Fit
    may_copy: bool = False
    """`crf` and `speed` were not given, so they are only for the frames that are not copied."""


class Render(Derived):
    kind = made_by = RENDER
    made_from = SHOWN_KINDS
    source_name = "timeline"

    media: MediaRef
    timeline: str
    """The `source_digest` of what it shows."""
    seconds: Fraction
    preset: str
    width: int
    height: int
    settings: RenderSettings | None = None
    """None for a render that was stored without them."""
    renderer: str = ""
    """The version of what made it."""
    part: Part | None = None
    """None if it is the whole episode."""

    def describe(self) -> str:
        return f"{self.preset}, " + (f"a part: {self.part}" if self.part else clock(self.seconds))

    def which_part(self) -> str:
        return str(self.part or "")

    @property
    def recipe(self) -> object:
        return self.preset, self.settings, self.renderer, *([self.part] if self.part else [])

    @classmethod
    def source_digest(cls, project: Project) -> str:
        """Covers all that a render shows, down to the bytes behind each asset's name, and nothing else."""
        content = project.content(SHOWN_KINDS)
        if (burned := content["cells"].get(BurnedCaptions.key())) is not None:
            burned["transcripts"] = _burned_transcripts(project, burned.get("transcripts", {}))
            if silences := project.peek_all(Silences):
                burned["silences"] = {asset: it.media.sha256 for asset, it in silences.items()}
        used = {cell.get("asset") for cell in content["cells"].values()}
        return digest(
            [content, {name: it.media.sha256 for name, it in project.peek_all(Asset).items() if name in used}]
        )

    @classmethod
    def is_outdated_by(cls, footprint: Footprint, there: Container[str]) -> bool:
        rewords = any(kind_of(key) == Transcribed.kind for key in footprint.writes_given(there))
        return super().is_outdated_by(footprint, there) or (rewords and BurnedCaptions.key() in there)

    @classmethod
    def facts(cls) -> dict[str, Callable[[Project], float]]:
        return super().facts() | {"seconds": lambda project: float(Timeline(project).seconds)}

    def is_whole(self, project: Project) -> bool:
        """One of the first format may stop before its narration does."""
        seconds = self.part.of if self.part else self.seconds
        return not any(last.held and seconds < last.ends for last in Timeline(project).resolver().layout[-1:])


def _burned_transcripts(project: Project, stored: Json) -> Json:
    """Those of all that may speak. A cell of the first format lists others too, which its digest must keep."""
    heard = {
        *(clip.asset for clip in project.peek_all(Clip).values() if not clip.muted),
        *(overlay.asset for overlay in project.peek_all(Overlay).values() if overlay.sound),
        *(narration.asset for narration in project.peek_all(Narration).values()),
    }
    now = {asset: it.media.model_dump(exclude_defaults=True) for asset, it in project.peek_all(Transcribed).items()}
    return {asset: media for asset, media in stored.items() if asset not in heard} | {
        asset: media for asset, media in now.items() if asset in heard
    }
