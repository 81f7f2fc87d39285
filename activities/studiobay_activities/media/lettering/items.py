"""Words that are on the screen for a while."""

from dataclasses import dataclass, replace
from typing import Literal

from studiobay.video.visuals import TitleStyle


@dataclass(frozen=True)
class TextItem:
    text: str
    subtitle: str
    style: TitleStyle | Literal["card", "caption"]
    start: int
    end: int

    def during(self, start: int, end: int) -> "TextItem":
        """As a chunk of those frames holds it."""
        return replace(self, start=max(self.start, start) - start, end=min(self.end, end) - start)
