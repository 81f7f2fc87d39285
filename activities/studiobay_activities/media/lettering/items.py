"""Words that are on the screen for a while."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from studiobay.video.visuals import TitleStyle

ItemStyle = Literal[TitleStyle, "card", "caption", "watermark", "thumbnail_top", "thumbnail_centre", "thumbnail_bottom"]


class TimedWord(NamedTuple):
    at: int
    """Where it starts in the text. It runs up to the next."""
    start: int
    """The frame from which it is lit, until the next one is."""


@dataclass(frozen=True)
class TextItem:
    text: str
    subtitle: str
    style: ItemStyle
    start: int
    end: int
    size: int = 0
    room: int = 0
    """The height of a line, and the most that all may fill, in pixels. By default its style's."""
    clear: int = 0
    """The pixels that captions take beneath it, at some time while it is shown."""
    after: "TextItem | None" = None
    """A title that had its place when it appeared. It keeps clear of there even in a chunk that lacks that one."""
    words: tuple[TimedWord, ...] = ()
    """Only if they light up."""

    def during(self, start: int, end: int) -> "TextItem":
        """As a chunk of those frames holds it."""
        first, last = max(self.start, start), min(self.end, end)
        words = tuple(TimedWord(word.at, min(max(word.start, first), last) - start) for word in self.words)
        return replace(self, start=first - start, end=last - start, words=words)
