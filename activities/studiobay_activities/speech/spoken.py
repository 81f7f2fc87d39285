"""The words of the main track, for the tools that cut by them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import dropwhile, takewhile
from typing import Self, TypeVar

from studiobay.acts.footprint import ORDER, Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context
from studiobay.base.media import MediaStore
from studiobay.base.times import on_frame
from studiobay.video.clips import Asset, Clip
from studiobay.video.intervals import Interval
from studiobay.video.layout import Placed
from studiobay.video.phrases import span_of
from studiobay.video.silences import Silences
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Said, Transcribed, Transcript, said_in
from studiobay_activities.media.job import MediaJob
from studiobay_activities.speech import stored, stored_silences
from studiobay_activities.speech.pauses import pauses_in

T = TypeVar("T")

Phrases = Sequence[Sequence[Said]]
_MediaJobs = Callable[[Context], AbstractContextManager[MediaJob]]


@dataclass(frozen=True)
class Spoken:
    project: Project
    media: MediaStore
    clip: str | None
    """The only one that is looked in."""
    layout: Mapping[str, Placed]
    transcripts: Mapping[str, Transcript]

    @classmethod
    async def of(cls, project: Project, media: MediaStore, clip: str | None = None) -> Self:
        if clip:
            project.get(Clip, clip)
        layout = {placed.id: placed for placed in Timeline(project).layout() if clip in (None, placed.id)}
        assets = {placed.clip.asset for placed in layout.values()} - {""}
        if not (transcripts := await stored.load(stored.references(project, assets), media)):
            raise stored.no_transcript(clip or "anything on the timeline")
        return cls(project, media, clip, layout, transcripts)

    @cached_property
    def said(self) -> Sequence[Said]:
        return said_in(self.layout.values(), self.transcripts)

    def stretch(self, phrase: Sequence[Said], margin: float) -> Interval:
        """In the episode, from its first word to its last. The margin never reaches over half way to another word."""
        ends = ((phrase[0], phrase[0].clips[0]), (phrase[-1], phrase[-1].clips[-1]))
        times = []
        for one, id in ends:
            placed = self.layout[id]
            start, end = span_of(self.transcripts[one.asset], one.index, one.index, placed.clip, Fraction(str(margin)))
            times += [
                placed.episode_time(start),
                placed.footage_ends if end == placed.clip.end else placed.episode_time(end),
            ]
        return on_frame(min(times), placed.rate), on_frame(max(times), placed.rate)

    def pause_after(self, last: Said, margin: float) -> Fraction:
        """When it ends: at the next word's margin, or where the episode leaves the recording."""
        following = dropwhile(lambda placed: placed.id != last.clips[-1], self.layout.values())
        ends = last.word.end
        for placed in takewhile(lambda it: it.clip.asset == last.asset and not it.clip.muted, following):
            for one in said_in([placed], self.transcripts):
                if one.index != last.index and one.word.start > last.word.start:
                    return self.stretch([one], margin)[0]
            ends = placed.footage_ends
        return ends


def cut_footprint(clip: str | None, *, listens: bool) -> Footprint:
    return Footprint(
        needs=(Clip.key(clip),) if clip else (),
        reads=(Transcribed.key("*"), *(Asset.key("*"),) * listens),
        writes=(Clip.key("*"), ORDER, *(Silences.key("*"),) * listens),
    )


def is_guessed(phrase: Sequence[Said]) -> bool:
    return phrase[0].word.start_guessed or phrase[-1].word.end_guessed


def guess_warning(phrases: Phrases) -> str:
    """A clause for a summary, or nothing."""
    if not (guessed := next(filter(is_guessed, phrases), None)):
        return ""
    source = "in a correction" if guessed[0].word.cue is None else "from imported captions"
    return f", by word times estimated {source}: check the cut"


async def find_fitted(
    find: Callable[[Spoken], Awaitable[tuple[Phrases, T]]], ctx: Context, clip: str | None, media_job: _MediaJobs
) -> tuple[Spoken, Phrases, T]:
    """The words, the phrases that `find` picks of them, and what else it gives.

    Estimated words are fitted to the sound before they are cut, or a later fitting would bring them back.
    """
    phrases, more = await find(spoken := await Spoken.of(ctx.project, ctx.media, clip))
    if await _find_pauses(phrases, ctx, media_job):
        phrases, more = await find(spoken := await Spoken.of(ctx.project, ctx.media, clip))
    return spoken, phrases, more


async def _find_pauses(phrases: Phrases, ctx: Context, media_job: _MediaJobs) -> bool:
    """True if it has listened, and so the words may have moved."""
    project, has_listened = ctx.project, False
    ends = (phrase[end] for phrase in filter(is_guessed, phrases) for end in (0, -1))
    for name in sorted({one.asset for one in ends if one.word.cue is not None}):
        known, asset = project.peek(Silences, name), project.get(Asset, name)
        if asset.sound_tracks and not (known and known.has_short_pauses):
            with media_job(ctx) as job:
                pauses, has_listened = await pauses_in(job, asset, name), True
            await stored_silences.add(project, ctx.media, name, pauses, has_short_pauses=True)
    return has_listened
