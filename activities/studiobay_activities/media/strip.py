"""A cut as one picture: frames on either side, over the waveform and the words, on one axis of time."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from studiobay.base.spelling import shortened
from studiobay.base.times import clock
from studiobay_activities.media.lettering.typeface import bundled
from studiobay_activities.media.levels import Floats

FRAME_SIDE = 304
FLOOR_DB = -60

_WIDTH, _MARGIN, _GAP = 1280, 12, 8
_LINE, _WAVE = 28, 160
_MOST_ROWS = 5
_INK, _FAINT, _SOUND, _CUT, _WORD, _SPLIT = "#111111", "#d5d5d5", "#1f5fa8", "#e00000", "#dfe9f5", "#ffc9c2"


class StripFrame(NamedTuple):
    at: float
    file: Path


class StripWord(NamedTuple):
    start: float
    end: float
    text: str
    is_split: bool


@dataclass(frozen=True)
class Strip:
    """Times are seconds of what is looked at."""

    heading: str
    start: float
    end: float
    at: float
    """Where the mark goes. It is the middle."""
    crossfade: float
    other_cuts: Sequence[float]
    frames: Sequence[StripFrame]
    peaks: Floats
    words: Sequence[StripWord]

    def write(self, to: Path) -> None:
        frames = [(frame.at, Image.open(io.BytesIO(frame.file.read_bytes()))) for frame in self.frames]
        top = _MARGIN + _LINE + (max(image.height for _, image in frames) + 2 * _LINE if frames else 0)
        rows = self._rows()
        bottom = top + _WAVE + _LINE * (1 + len(rows))
        page = Image.new("RGB", (_WIDTH, bottom + _MARGIN), "white")
        pen = ImageDraw.Draw(page)
        pen.text((_MARGIN, _MARGIN // 2), shortened(self.heading, 110), _INK, _font(20))
        self._frames(page, frames, top)
        self._waveform(pen, top)
        for index, row in enumerate(rows):
            self._words(pen, row, top + _WAVE + _LINE * (1 + index))
        for time in self.other_cuts:
            for y in range(top, top + _WAVE, 12):
                pen.line([(self._x(time), y), (self._x(time), y + 6)], _CUT, 2)
        pen.line([(self._x(self.at), _MARGIN + _LINE), (self._x(self.at), top + _WAVE)], _CUT, 3)
        page.save(to, "JPEG", quality=85, subsampling=0)

    def _x(self, time: float) -> int:
        share = (time - self.start) / (self.end - self.start)
        return round(_MARGIN + min(max(share, 0), 1) * (_WIDTH - 2 * _MARGIN))

    def _frames(self, page: Image.Image, frames: Sequence[tuple[float, Image.Image]], foot: int) -> None:
        """Outward from the mark, each with a line to its time."""
        pen, top = ImageDraw.Draw(page), _MARGIN + _LINE
        before, after = [it for it in frames if it[0] < self.at], [it for it in frames if it[0] >= self.at]
        for side, outward in ((-1, before[::-1]), (1, after)):
            for index, (at, image) in enumerate(outward):
                middle = _WIDTH // 2 + side * (_GAP + index * (image.width + _GAP) + image.width // 2)
                page.paste(image, (left := middle - image.width // 2, top))
                pen.rectangle([left - 1, top - 1, left + image.width, top + image.height], outline=_FAINT)
                pen.text((middle, top + image.height + 2), clock(at), _INK, _font(17), "ma")
                pen.line([(middle, foot - _LINE), (self._x(at), foot)], "gray")

    def _waveform(self, pen: ImageDraw.ImageDraw, top: int) -> None:
        """In decibels, so that a breath or the tail of a word shows."""
        left, right, middle = _MARGIN, _WIDTH - _MARGIN, top + _WAVE // 2
        if self.crossfade:
            opens, closes = (self._x(self.at + side * self.crossfade / 2) for side in (-1, 1))
            pen.rectangle([opens, top, closes, top + _WAVE], _SPLIT)
        pen.rectangle([left, top, right, top + _WAVE], outline=_FAINT)
        for half in range(max(0, math.ceil(self.start * 2)), math.floor(self.end * 2) + 1):
            pen.line([(x := self._x(half / 2), top), (x, top + _WAVE + 4)], _FAINT)
            pen.text((min(max(x, 40), _WIDTH - 40), top + _WAVE + 3), clock(half / 2), _INK, _font(16), "ma")
        heights = (1 - 20 * np.log10(self.peaks.clip(10 ** (FLOOR_DB / 20), 1)) / FLOOR_DB) * _WAVE / 2
        for x in range(left, right):
            height = round(heights[(x - left) * len(heights) // (right - left)])
            pen.line([(x, middle - height), (x, middle + height)], _SOUND)
        pen.text((right, _MARGIN), f"waveform: peaks, {FLOOR_DB} to 0 dB", "gray", _font(14), "ra")

    def _rows(self) -> list[list[StripWord]]:
        """Each word is in the first row that has room for it."""
        rows: list[list[StripWord]] = []
        for word in self.words:
            free = (row for row in rows if self._extent(row[-1])[1] <= self._extent(word)[0])
            if row := next(free, None):
                row.append(word)
            elif len(rows) < _MOST_ROWS:
                rows.append([word])
        return rows

    def _extent(self, word: StripWord) -> tuple[float, float]:
        """Of its box and its letters, which may be wider."""
        left, right, letters = self._x(word.start), self._x(word.end), _font(19).getlength(word.text) + 6
        middle = min(max((left + right) / 2, letters / 2), _WIDTH - letters / 2)
        return min(left, middle - letters / 2), max(right, middle + letters / 2)

    def _words(self, pen: ImageDraw.ImageDraw, row: Sequence[StripWord], top: int) -> None:
        for word in row:
            fill, edge = (_SPLIT, _CUT) if word.is_split else (_WORD, _SOUND)
            pen.rectangle([self._x(word.start), top, self._x(word.end), top + _LINE - 3], fill)
            pen.line([(self._x(word.start), top + _LINE - 3), (self._x(word.end), top + _LINE - 3)], edge, 2)
            pen.line([(self._x(word.start), top), (self._x(word.start), top + _LINE - 3)], "white", 2)
            pen.text((sum(self._extent(word)) / 2, top + 1), word.text, _INK, _font(19), "ma")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(bundled("figo")), size)
