"""The frames on which an episode's words are seen."""

from collections.abc import Sequence
from fractions import Fraction

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame
from studiobay.video.anchors import Placement
from studiobay.video.clips import Clip
from studiobay.video.cues import Cue
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.presets import Canvas


def text_items(project: Project, placement: Placement, canvas: Canvas, cues: Sequence[Cue]) -> list[TextItem]:
    def frames(start: Fraction, end: Fraction) -> tuple[int, int]:
        return nearest_frame(start, canvas.rate), nearest_frame(end, canvas.rate)

    titles = ((title, time) for title, times in placement.titles.values() for time in times)
    words = [TextItem(title.text, title.subtitle, title.style, *frames(*time)) for title, time in titles]
    return words + [TextItem(cue.text, "", "caption", *frames(cue.start, cue.end)) for cue in cues]


def card_items(card: Clip) -> tuple[TextItem, ...]:
    """They are drawn on one frame, which is then held."""
    return (TextItem(card.text, card.subtitle, "card", 0, 1),)
