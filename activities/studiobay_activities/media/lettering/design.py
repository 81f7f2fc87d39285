"""The design of each kind of lettering. Its spaces are shares of its own lines' height."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.line_wrap import Letters, balanced, filled, paragraphs, widest_word
from studiobay_activities.media.lettering.look import Look
from studiobay_activities.media.lettering.marks import Area, Line, LogoMark, Mark, Panel, Plate, Words
from studiobay_activities.media.lettering.places import CAPTION_PADDING, Places
from studiobay_activities.media.lettering.typeface import OwnFaces

_SUBTITLE_SIZE = {"card": 0.46, "centre": 0.56}
_USUAL_SUBTITLE_SIZE = 0.7
_SHRINK = 0.96
_SMALLEST = 0.02
"""Text with so many lines that it would be smaller than this share of the frame is run together instead."""
_SMALLEST_FOR_A_WORD = 0.55
"""Words shrink this far before a long one is broken."""
_FULLEST_LINE = 0.98
"""A little is kept back, since shaping can make a line wider than its letters."""


class Block(NamedTuple):
    """One item's marks, lowest first. They lie between `top` and `bottom`."""

    marks: Sequence[Mark]
    top: float
    bottom: float


def shows_logo(item: TextItem) -> bool:
    return item.style not in ("caption", "top", "centre")


@dataclass(frozen=True)
class Design:
    places: Places
    look: Look
    faces: OwnFaces

    def block(self, item: TextItem) -> Block:
        match item.style:
            case "card":
                return self._card(item)
            case "lower_third":
                return self._lower_third(item)
            case "top" | "centre":
                return self._heading(item)
            case "caption":
                return self._caption(item)
            case "watermark":
                return self._watermark(item)
            case _:
                return self._thumbnail(item)

    def _card(self, item: TextItem) -> Block:
        places, middle = self.places, self.places.width / 2
        title, subtitle = self._fitted(item, min(1.35 * places.unit, 0.82 * places.width))
        size, marks = title[0].size, list[Mark]()
        logo = self._logo_size(0.32 * places.unit, 0.15 * places.unit)
        above, gap = logo[1] + 0.07 * places.unit if logo else 0, 0.62 * size if subtitle else 0
        top = (places.height - above - _height(title) - gap - _height(subtitle)) / 2
        if logo:
            area = Area(middle - logo[0] / 2, top, *logo)
            if self.look.behind_logo != self.look.background:
                marks.append(Panel(item, _grown(area, 0.025 * places.unit), self.look.behind_logo))
            marks.append(LogoMark(item, area))
        marks.append(Words(item, title, middle, top + above, centred=True))
        if subtitle:
            under = top + above + _height(title)
            rule = Area(middle - 0.4 * size, under + 0.24 * size, 0.8 * size, 0.06 * size)
            marks += [Panel(item, rule, self.look.accent), Words(item, subtitle, middle, under + gap, centred=True)]
        return Block(marks, top, places.height - top)

    def _lower_third(self, item: TextItem) -> Block:
        places, look, usual = self.places, self.look, self.places.size(item.style)
        plate, marks = _plate(usual, 0.62, 0.28, look.opacity), list[Mark]()
        logo = self._logo_size(2.6 * usual, (1.4 if item.subtitle else 0.96) * usual)
        tile = logo[0] + 2.4 * plate.down if logo else 0
        left, right = round(places.side + tile), min(places.width - places.low_side, 1.3 * places.unit)
        title, subtitle = self._fitted(item, right - left - 2 * plate.across)
        height = _height(lines := [*title, *subtitle]) + 2 * plate.down
        bottom = round(places.bottom - (item.clear + 0.4 * usual if item.clear else 0.5 * usual))
        top = bottom - height
        if logo:
            area = Area(places.side, top, left - places.side, height)
            opacity = look.opacity if look.behind_logo == look.background else 1
            marks += [Panel(item, area, look.behind_logo, opacity), LogoMark(item, _centred(logo, area))]
        marks.append(Words(item, lines, left + plate.across, top + plate.down, plate=plate))
        marks.append(Panel(item, Area(left, top, 0.13 * usual, height), look.accent))
        return Block(marks, top, bottom)

    def _heading(self, item: TextItem) -> Block:
        places, usual = self.places, self.places.size(item.style)
        plate = _plate(usual, 0.5, 0.24, self.look.opacity)
        margin = places.side if item.style == "top" else places.low_side - plate.across / 2 * places.is_tall
        title, subtitle = self._fitted(item, min(places.width - 2 * margin, 1.3 * places.unit) - 2 * plate.across)
        height = _height(lines := [*title, *subtitle]) + 2 * plate.down
        lowest = places.bottom - item.clear - height
        top = places.top if item.style == "top" else min((places.height - height) / 2, lowest)
        words = Words(item, lines, places.width / 2, top + plate.down, centred=True, plate=plate)
        return Block([words], top, top + height)

    def _caption(self, item: TextItem) -> Block:
        places, usual = self.places, item.size or self.places.size(item.style)
        plate = _plate(usual, 0.3, CAPTION_PADDING, self.look.opacity)
        measure = places.caption_measure - 2 * plate.across
        text, more = self._fitted(item, measure, bold=places.is_tall or bool(item.words))
        lines = [line._replace(colour=self.look.unlit) if item.words else line for line in (*text, *more)]
        bottom = places.bottom - item.clear
        top = bottom - _height(lines) - 2 * plate.down
        return Block([Words(item, lines, places.width / 2, top + plate.down, centred=True, plate=plate)], top, bottom)

    def _watermark(self, item: TextItem) -> Block:
        places, size = self.places, self.places.size(item.style)
        if (logo := self._logo_size(2.4 * size, size)) is None:
            return Block([], 0, 0)
        margin = 0.04 * places.unit
        top = places.top if places.is_tall else margin
        return Block([LogoMark(item, Area(places.width - margin - logo[0], top, *logo))], top, top + logo[1])

    def _thumbnail(self, item: TextItem) -> Block:
        """Each line has a solid plate, which outlasts any shrinking. Sites put the length at the bottom right."""
        places, margin, marks = self.places, 0.06 * self.places.unit, list[Mark]()
        first, last = (places.top, 0.85 * places.height) if places.is_tall else (margin, places.height - margin)
        tile = 0.0
        if logo := self._logo_size(0.26 * places.unit, 0.12 * places.unit):
            pad = 0.025 * places.unit
            y = last - logo[1] - pad if item.style == "thumbnail_top" else first + pad
            area, tile = Area(margin + pad, y, *logo), logo[1] + 3 * pad
            marks += [Panel(item, _grown(area, pad), self.look.behind_logo), LogoMark(item, area)]
        if not item.text:
            return Block(marks, first, last)
        lines, _ = self._fitted(item, 0.8 * places.width)
        size, centred = lines[0].size, item.style == "thumbnail_centre"
        plate, bar = _plate(size, 0.2, 0.07, 1), 0.09 * size
        height = len(lines) * size
        top = max((places.height - height) / 2, first + tile) if centred else first + plate.down
        top = last - height - plate.down if item.style == "thumbnail_bottom" else top
        x = places.width / 2 if centred else margin + bar + plate.across
        shown = [(line, top + row * size) for row, line in enumerate(lines) if line.letters]
        # The plates overlap, so they all go first, around words that are not seen.
        marks += [Words(item, [line._replace(colour=self.look.background)], x, y, centred, plate) for line, y in shown]
        marks += [Words(item, [line], x, y, centred) for line, y in shown]
        if not centred:
            marks.append(
                Panel(item, Area(margin, top - plate.down, bar + 1, height + 2 * plate.down), self.look.accent)
            )
        return Block(marks, first, last)

    def _logo_size(self, widest: float, tallest: float) -> tuple[float, float] | None:
        if (logo := self.look.logo) is None:
            return None
        scale = min(widest / logo.width, tallest / logo.height)
        return logo.width * scale, logo.height * scale

    def _fitted(self, item: TextItem, measure: float, *, bold: bool = True) -> tuple[list[Line], list[Line]]:
        """The lines of its text and of its subtitle, as large as they may be."""
        usual, room = item.size or self.places.size(item.style), item.room or self.places.room(item.style)
        smaller, measure = _SUBTITLE_SIZE.get(item.style, _USUAL_SUBTITLE_SIZE), measure * _FULLEST_LINE

        def set_out(text: str, subtitle: str) -> tuple[float, list[Letters], list[Letters]]:
            main = paragraphs(text, self.faces.get(bold), bold=bold) or [[]]
            minor = paragraphs(subtitle, self.faces.get(False), bold=False)
            whole = measure / (max(map(widest_word, main)) or 1) * 0.999
            size = min(usual, whole) if whole >= _SMALLEST_FOR_A_WORD * usual else usual

            def fits(steps: int) -> bool:
                tried = size * _SHRINK**steps
                return (
                    _filled_height(main, tried, measure) + _filled_height(minor, tried * smaller, measure) <= room + 0.5
                )

            return size * _SHRINK ** (0 if fits(0) else bisect_left(range(127), True, key=fits)), main, minor

        size, main, minor = set_out(item.text, item.subtitle)
        if size < _SMALLEST * self.places.unit:
            size, main, minor = set_out(*(" ".join(text.splitlines()) for text in (item.text, item.subtitle)))
        return (
            list(_lines(main, measure, max(1, int(size)), bold, self.look.colour)),
            list(_lines(minor, measure, max(1, int(size * smaller)), False, self.look.quiet)),
        )


def _plate(size: float, across: float, down: float, opacity: float) -> Plate:
    """In whole pixels, as the lines' heights are, so that its edges meet those of a panel."""
    return Plate(round(across * size), int(down * size), opacity)


def _lines(text: Sequence[Letters], measure: float, size: int, bold: bool, colour: str) -> Iterator[Line]:
    for paragraph in text:
        yield from (Line(letters, size, bold, colour) for letters in balanced(paragraph, measure / size))


def _filled_height(text: Sequence[Letters], size: float, measure: float) -> float:
    return size * sum(len(filled(paragraph, measure / size)) for paragraph in text)


def _height(lines: Sequence[Line]) -> float:
    return sum(line.size for line in lines)


def _grown(area: Area, by: float) -> Area:
    return Area(area.left - by, area.top - by, area.width + 2 * by, area.height + 2 * by)


def _centred(size: tuple[float, float], within: Area) -> Area:
    return Area(within.left + (within.width - size[0]) / 2, within.top + (within.height - size[1]) / 2, *size)
