"""A cue as words, some of which may have a time of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Self

from studiobay.video.alignment import Stretch, words_of
from studiobay.video.cues import Cue
from studiobay_activities.speech.subtitles.markup import WORD_TIME, seconds_of

_SHORTEST = Fraction(1, 100)


@dataclass(frozen=True)
class CueWords:
    start: Fraction
    end: Fraction
    words: list[str]
    """Each with the space or line feed before it, if it has one."""
    times: dict[int, Fraction]
    """By a word's index, when it starts."""

    @classmethod
    def of(cls, cue: Cue) -> Self:
        parts = cue.text.split(WORD_TIME)
        words, times, gap = list[str](), {}, ""
        for time, part in zip([None, *parts[1::2]], parts[::2], strict=False):
            text = re.sub(r"\s+", lambda space: "\n" if "\n" in space[0] else " ", gap + part)
            gap = text[len(text.rstrip()) :]
            if time and words and text.strip():
                times[len(words)] = seconds_of(time)
            words += words_of(text.rstrip())
        return cls(cue.start, max(cue.end, cue.start + _SHORTEST), words, times)

    def stretches(self, number: int) -> Iterator[Stretch]:
        """One from each time to the next. A time that is out of order or outside the cue is passed over."""
        edges = [(0, self.start)]
        for index, time in self.times.items():
            if edges[-1][1] < time < self.end:
                edges.append((index, time))
        for (first, start), (after, end) in pairwise([*edges, (len(self.words), self.end)]):
            text = "".join(self.words[first:after])
            yield Stretch(start, end, text if first else f" {text.lstrip()}", number)
