"""A cut as `look` tells of it: its two sides, what is heard around it, and its strip."""

import asyncio
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from studiobay.base.spelling import one_line, shortened
from studiobay.base.times import clock, nearest_frame
from studiobay.video.clips import Asset
from studiobay.video.layout import Placed
from studiobay.video.transcript import Said, Transcript, Word
from studiobay_activities.media.audio_layout import audio_layout_of, in_samples
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import BLOCKS_PER_SECOND, Floats, gain_of
from studiobay_activities.media.strip import FLOOR_DB, FRAME_SIDE, Strip, StripFrame, StripWord
from studiobay_activities.media.waveform import peaks
from studiobay_activities.speech import stored
from studiobay_activities.tools.look_results import CutStrip, Side, SplitWord, TimedWord
from studiobay_activities.tools.look_subject import Subject
from studiobay_activities.tools.thumbnail_shots import asset_names

_REACH = 2
"""Seconds on either side."""
_OUTER_FRAMES = Fraction(1, 2)
_NEXT_TO = BLOCKS_PER_SECOND // 20
_QUIET_DB = -25
_INSIDE = Fraction(1, 25)
"""Seconds. Cuts lie on frames, so one nearer than this to a word's edge is at that edge."""


@dataclass(frozen=True)
class Edge:
    """Where one clip gives way to the next. In a source both are the one clip: it is where a cut would go."""

    frame: int
    before: Placed | None
    after: Placed | None

    @property
    def overlap(self) -> int:
        return self.after.overlap if self.after else 0

    @property
    def is_seamless(self) -> bool:
        """A split at which nothing was removed."""
        if not (self.before and self.after) or self.overlap:
            return False
        one, other = self.before.clip, self.after.clip
        return bool(one.asset) and (one.asset, one.end, one.muted) == (other.asset, other.start, other.muted)


def edges_near(subject: Subject, frames: Sequence[int]) -> list[Edge]:
    if subject.source:
        return [Edge(frame, subject.layout[0], subject.layout[0]) for frame in frames]
    edges = _edges(subject)
    return list(dict.fromkeys(min(edges, key=lambda edge: abs(edge.frame - frame)) for frame in frames))


def _edges(subject: Subject) -> list[Edge]:
    """A trim can clip a word too, so the episode's two ends count."""
    befores = [None, *subject.layout]
    starts = (Edge(it.first_frame + it.overlap // 2, one, it) for one, it in zip(befores, subject.layout, strict=False))
    return [*starts, Edge(subject.frames, subject.layout[-1], None)]


class Cuts:
    def __init__(
        self, job: MediaJob, subject: Subject, transcripts: Mapping[str, Transcript], said: Sequence[Said]
    ) -> None:
        self._job, self._subject, self._transcripts, self._said = job, subject, transcripts, said
        self._rate = subject.canvas.rate
        self._audio = audio_layout_of(subject.project, subject.layout, subject.project.all(Asset))

    @classmethod
    async def of(cls, job: MediaJob, subject: Subject) -> "Cuts":
        transcripts = await stored.load_heard(subject.project, stored.references(subject.project), job.media)
        everyone = await stored.speakers(subject.project, transcripts)
        return cls(job, subject, transcripts, [one for said in everyone for one in said])

    async def strip(self, edge: Edge) -> tuple[CutStrip, str, list[str]]:
        """With a clause that tells of it, and notes of what could not be drawn."""
        at = edge.frame / self._rate
        start, end = at - _REACH, at + _REACH
        first, last = in_samples(start), in_samples(start) + in_samples(end - start)
        voices = [voice for voice in self._audio.voices if voice.start < last and first < voice.end]
        # Music would fill the pauses, and how far it is ducked is known only from the whole mix.
        drawn = [voice for voice in voices if voice.bus != "music"]
        names, numbers = asset_names(self._subject.project), self._frames(edge)
        levels = await peaks(self._job, drawn, names, first, last)
        files, notes = await self._subject.pictures(self._job, numbers, FRAME_SIDE)
        middle, loudest = len(levels) // 2, float(levels.max())
        # Beyond the ends there is no pause to count.
        past, ahead = (math.ceil(time * BLOCKS_PER_SECOND) for time in (at, self._subject.layout[-1].ends - at))
        before = (
            self._side(edge, edge.before, levels[:middle][::-1][:past], loudest, is_before=True)
            if edge.before
            else None
        )
        after = self._side(edge, edge.after, levels[middle:][:ahead], loudest, is_before=False) if edge.after else None
        words = self._words(edge, start, end)
        told = self._told(edge, before, after)
        others = (it.frame / self._rate for it in _edges(self._subject) if it != edge and not self._subject.source)
        strip = Strip(
            heading=told + "; music is not drawn" * (len(drawn) < len(voices)),
            start=float(start),
            end=float(end),
            at=float(at),
            crossfade=float(edge.overlap / self._rate),
            other_cuts=[float(time) for time in others if start < time < end],
            frames=[StripFrame(float(number / self._rate), file) for number, file in zip(numbers, files, strict=True)],
            peaks=levels,
            words=words,
        )
        await asyncio.to_thread(strip.write, file := self._job.scratch(".jpg"))
        timed = (TimedWord(text=it.text, start=round(it.start, 2), end=round(it.end, 2)) for it in words)
        result = CutStrip(
            at=round(float(at), 3),
            picture=await self._job.media.add(file, move=True),
            before=before,
            after=after,
            crossfade=round(strip.crossfade, 3),
            words=tuple(timed) if self._transcripts else None,
        )
        return result, told, notes

    def _frames(self, edge: Edge) -> list[int]:
        """The two that meet, and one further out on either side. Those of a crossfade show it under way."""
        inner, outer = edge.overlap // 4, max(nearest_frame(_OUTER_FRAMES, self._rate), edge.overlap // 2 + 1)
        numbers = (edge.frame + step for step in (-outer, -1 - inner, inner, outer))
        return [number for number in numbers if 0 <= number < self._subject.frames and self._subject.has_picture]

    def _source_time(self, edge: Edge, placed: Placed, *, is_before: bool) -> Fraction:
        if self._subject.source:
            return edge.frame / self._rate
        return placed.clip.end if is_before else placed.clip.start

    def _split(self, edge: Edge, placed: Placed, *, is_before: bool) -> tuple[int, Word] | None:
        """The word that this side's end falls inside, with its index."""
        transcript, time = (
            self._transcripts.get(placed.clip.asset),
            self._source_time(edge, placed, is_before=is_before),
        )
        if not transcript or placed.clip.muted or edge.is_seamless:
            return None
        near = ((index, transcript.words[index]) for index in transcript.touching(time, time + _INSIDE))
        return next(((index, word) for index, word in near if word.start + _INSIDE <= time <= word.end - _INSIDE), None)

    def _side(self, edge: Edge, placed: Placed, outward: Floats, loudest: float, *, is_before: bool) -> Side:
        floor = gain_of(FLOOR_DB)
        loud = np.flatnonzero(outward > max(floor, loudest * gain_of(_QUIET_DB)))
        inside = None
        if split := self._split(edge, placed, is_before=is_before):
            word = split[1]
            inside = SplitWord(
                text=_text(word),
                source_start=round(float(word.start), 3),
                source_end=round(float(word.end), 3),
                guessed=word.start_guessed or word.end_guessed,
            )
        return Side(
            **self._subject.origin(placed, self._source_time(edge, placed, is_before=is_before)),
            level_db=round(20 * math.log10(outward[:_NEXT_TO].max(initial=floor)), 1),
            quiet_seconds=round(int(loud[0] if loud.size else len(outward)) / BLOCKS_PER_SECOND, 2),
            inside_word=inside,
        )

    def _words(self, edge: Edge, start: Fraction, end: Fraction) -> list[StripWord]:
        """Captions drop a word of which little is left, but that little is heard."""
        pieces, replaced = set(), set()
        for placed, is_before in ((edge.before, True), (edge.after, False)):
            if placed and (split := self._split(edge, placed, is_before=is_before)):
                index, word = split
                kept = max(word.start, placed.clip.start), min(word.end, placed.clip.end)
                opens, closes = (float(placed.episode_time(time)) for time in kept)
                pieces.add(StripWord(opens, closes, _text(word), is_split=True))
                replaced.add((placed.id, index))
        whole = (
            StripWord(float(it.word.start), float(it.word.end), _text(it.word), is_split=False)
            for it in self._said
            if it.word.start < end and start < it.word.end and not replaced & {(clip, it.index) for clip in it.clips}
        )
        return sorted([*whole, *pieces])

    def _told(self, edge: Edge, before: Side | None, after: Side | None) -> str:
        what = "the cut" if edge.before and edge.after else "the start" if edge.after else "the end"
        what = self._subject.source or ("the split" if edge.is_seamless else "the crossfade" if edge.overlap else what)
        split = dict.fromkeys(f"“{side.inside_word.text}”" for side in (before, after) if side and side.inside_word)
        return f"{what} at {clock(edge.frame / self._rate)}" + f", inside {' and '.join(split)}" * bool(split)


def _text(word: Word) -> str:
    return shortened(one_line(word.text).strip(), 40)
