"""The frames on which an episode's words are seen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from operator import itemgetter

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame
from studiobay.video.anchors import Placement
from studiobay.video.captions import BurnedCaptions, columns, in_shorter_cues
from studiobay.video.clips import Clip
from studiobay.video.cues import Cue
from studiobay.video.intervals import IntervalIndex
from studiobay.video.style import Style
from studiobay.video.timeline import Timeline
from studiobay_activities.media.lettering.items import TextItem, TimedWord
from studiobay_activities.media.lettering.places import CAPTION_PADDING, Places
from studiobay_activities.media.presets import Canvas

_LETTER = 0.44
"""The width of an average letter, against the height of its line."""
_SMALLEST_CAPTION = 0.045
"""A share of the frame's shorter side. A line that is too long at this size wraps."""
_MOST_CAPTIONS_AT_ONCE = 3


def text_items(project: Project, placement: Placement, canvas: Canvas, cues: Sequence[Cue]) -> list[TextItem]:
    """A title keeps one height while it is shown, above all the captions that come and go beneath it."""
    captions = list(_captions(cues, project.find(BurnedCaptions) or BurnedCaptions(), canvas)) if cues else []
    heights = IntervalIndex((one.start, one.end, _reach(one)) for one in captions)
    timed = ((*_frames(*time, canvas), title) for title, times in placement.titles.values() for time in times)
    titles, in_place = [], dict[str, TextItem]()
    for start, end, title in sorted(timed, key=itemgetter(0)):
        clear = max(heights.overlapping(start, end), default=0) if title.style != "top" else 0
        item = TextItem(title.text, title.subtitle, title.style, start, end, clear=clear)
        if (earlier := in_place.get(title.style)) and earlier.end > start:
            item = replace(item, after=replace(earlier, start=0, end=0))
        else:
            in_place[title.style] = item
        titles.append(item)
    return [*_watermarks(project), *titles, *captions]


def card_items(card: Clip) -> tuple[TextItem, ...]:
    """They are drawn on one frame, which is then held."""
    return (TextItem(card.text, card.subtitle, "card", 0, 1),)


def _watermarks(project: Project) -> Iterator[TextItem]:
    """Not on a card, which has the logo already."""
    if (style := project.find(Style)) and style.logo and style.watermark:
        for placed in Timeline(project).layout():
            if placed.clip.asset:
                end = placed.first_frame + placed.frames + placed.held - placed.overlapped
                yield TextItem("", "", "watermark", placed.first_frame, end)


def _captions(cues: Sequence[Cue], burned: BurnedCaptions, canvas: Canvas) -> Iterator[TextItem]:
    """All have one size, which suits the longest line that there may be. Those said at once lie one above another."""
    places = Places.on(canvas)
    style = burned.in_vertical_frame if places.is_tall else burned
    if style.line_length != burned.line_length:
        cues = sorted((part for cue in cues for part in in_shorter_cues(cue, style)), key=lambda cue: cue.start)
    letters = places.caption_measure / _LETTER
    size = round(max(min(places.size("caption"), letters / (style.line_length + 2)), _SMALLEST_CAPTION * places.unit))
    shown: list[TextItem] = []
    for cue in cues:
        start, end = _frames(cue.start, cue.end, canvas)
        shown = [other for other in shown if other.end > start]
        if start < end and len(shown) < _MOST_CAPTIONS_AT_ONCE:
            rows = sum(math.ceil(columns(line) * size / letters / 1.15) or 1 for line in cue.text.split("\n"))
            words = _timed_words(cue, canvas) if burned.highlight else ()
            item = TextItem(cue.text, "", "caption", start, end, size, min(rows, 4) * size, words=words)
            shown.append(item := _above(shown, item))
            yield item


def _above(shown: Sequence[TextItem], caption: TextItem) -> TextItem:
    """At the lowest height that is free."""
    raised = (replace(caption, clear=clear) for clear in sorted([0, *map(_reach, shown)]))
    return next(it for it in raised if all(_reach(it) <= one.clear or _reach(one) <= it.clear for one in shown))


def _reach(caption: TextItem) -> int:
    """How far its top is above the foot of the lowest caption."""
    return caption.clear + caption.room + math.ceil(2 * CAPTION_PADDING * caption.size)


def _timed_words(cue: Cue, canvas: Canvas) -> tuple[TimedWord, ...]:
    """The cue's text is its words, with other spaces between them."""
    printed = [at for at, character in enumerate(cue.text) if not character.isspace()]
    words = [word for word in cue.words if word.text.strip()]
    before = accumulate((len("".join(word.text.split())) for word in words[:-1]), initial=0)
    starts = accumulate((nearest_frame(word.start, canvas.rate) for word in words), max)
    return tuple(TimedWord(printed[count], start) for count, start in zip(before, starts, strict=False))


def _frames(start: Fraction, end: Fraction, canvas: Canvas) -> tuple[int, int]:
    return nearest_frame(start, canvas.rate), nearest_frame(end, canvas.rate)
