"""What a sound file says of itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from studiobay.video.chapters import Chapter
from studiobay_activities.media.audio_layout import in_samples
from studiobay_activities.media.reading.pcm import SAMPLE_RATE


class Section(NamedTuple):
    """A chapter, in samples."""

    start: int
    end: int
    title: str


@dataclass(frozen=True)
class Tags:
    title: str
    artist: str = ""
    album: str = ""
    cover: Path | None = None
    """A JPEG."""
    chapters: Sequence[Chapter] = ()

    def texts(self) -> dict[str, str]:
        """Those that are set, under ffmpeg's names for them."""
        named = {"title": self.title, "artist": self.artist, "album": self.album}
        return {name: _plain(text) for name, text in named.items() if text}

    def sections(self, length: int) -> Iterator[Section]:
        edges = [*(in_samples(chapter.start) for chapter in self.chapters), length]
        for chapter, start, end in zip(self.chapters, edges, edges[1:], strict=False):
            yield Section(start, end, _plain(chapter.title))


def in_milliseconds(samples: int) -> int:
    return round(samples * 1000 / SAMPLE_RATE)


def _plain(text: str) -> str:
    """One line. A NUL would end the text in every format."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text).split())
