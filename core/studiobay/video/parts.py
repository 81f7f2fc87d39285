"""A stretch of an episode, and the captions and chapters that go with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Self

from studiobay.acts.project import Project
from studiobay.base.model import Model
from studiobay.base.problems import Refusal
from studiobay.base.times import clock, nearest_frame, on_frame
from studiobay.video import edits
from studiobay.video.chapters import Chapter
from studiobay.video.cues import Cue

_SHORTEST_CUE = Fraction(1, 4)
_SHORTEST_CHAPTER = Fraction(1)
"""Seconds. Less of one than this is only what a roughly chosen edge has left of it."""


class Part(Model):
    start: Fraction
    end: Fraction
    """Seconds in the episode, on its frames."""
    of: Fraction
    """The episode's length."""

    @classmethod
    def between(cls, project: Project, start: Fraction | None, end: Fraction | None) -> Self:
        """Refuses times that the episode does not hold."""
        final = edits.filled_layout(project)[-1]
        first, last = (
            on_frame(start or Fraction(0), final.rate),
            final.ends if end is None else on_frame(end, final.rate),
        )
        # One frame of grace, since a length that was printed and typed back in has been rounded.
        if first >= final.ends or last > final.ends + 1 / final.rate:
            outside = start if first >= final.ends else end
            raise Refusal(
                f"{clock(outside or 0)} is past the end of the episode, which is {clock(final.ends)} long.",
                f"Give times in the episode, from 0:00 to {clock(final.ends)}.",
            )
        if last <= first:
            raise Refusal(
                f"{clock(start or 0)}–{clock(end or 0)} holds no frame.",
                "`end` must be at least a frame after `start`.",
            )
        return cls(start=first, end=min(last, final.ends), of=final.ends)

    @property
    def seconds(self) -> Fraction:
        return self.end - self.start

    def __str__(self) -> str:
        return f"{clock(self.start)}–{clock(self.end)} of {clock(self.of)}"

    def frames(self, rate: Fraction) -> range:
        return range(nearest_frame(self.start, rate), nearest_frame(self.end, rate))

    def overlaps(self, start: Fraction, end: Fraction) -> bool:
        return start < self.end and self.start < end

    def cues(self, of_episode: Iterable[Cue]) -> list[Cue]:
        """Timed from its own start."""
        return [
            replace(cue, start=start - self.start, end=end - self.start, words=())
            for cue in of_episode
            if (end := min(cue.end, self.end)) - (start := max(cue.start, self.start))
            >= min(_SHORTEST_CUE, cue.end - cue.start, self.seconds)
        ]

    def chapters(self, of_episode: Sequence[Chapter]) -> list[Chapter]:
        """Timed from its own start. It opens with the chapter that it starts in."""
        found: list[Chapter] = []
        for chapter, following in pairwise([*of_episode, Chapter(self.of, "")]):
            start, end = max(chapter.start, self.start), min(following.start, self.end)
            if end - start >= min(_SHORTEST_CHAPTER, following.start - chapter.start, self.seconds / 2):
                opens = not found and of_episode[0].start <= self.start
                found.append(Chapter(Fraction(0) if opens else start - self.start, chapter.title))
        return found
