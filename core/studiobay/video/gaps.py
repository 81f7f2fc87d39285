"""The main track in reading order: each clip with its words, and between the clips the words that were cut there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from studiobay.acts.project import Project
from studiobay.video.clips import Asset
from studiobay.video.layout import Placed
from studiobay.video.sound import Music, Narration
from studiobay.video.take_use import members_of_takes
from studiobay.video.transcript import Transcribed, Transcript
from studiobay.video.visuals import Overlay

_LONGEST_SENTENCE = 50


@dataclass(frozen=True, slots=True)
class Kept:
    placed: Placed
    words: Sequence[int]
    """Indexes of those that are heard in it. A word that a split falls in belongs to the first clip."""

    @property
    def asset(self) -> str:
        return self.placed.clip.asset

    @property
    def showing(self) -> str:
        return self.placed.showing


@dataclass(frozen=True, slots=True)
class Gap:
    """A stretch of a recording that was cut, and has words in it."""

    asset: str
    start: Fraction
    end: Fraction
    words: Sequence[int]
    follows: Placed | None = None
    precedes: Placed | None = None
    """The clips that it was cut from. It has both only if they still meet, and neither if none is left."""

    @property
    def showing(self) -> str:
        beside = self.follows or self.precedes
        return beside.showing if beside else self.asset


def recordings_to_read(project: Project, layout: Iterable[Placed]) -> list[str]:
    """Those with a transcript, but for any that is off the main track because it has another use. It notes no read."""
    played = {placed.clip.asset for placed in layout}
    used = {one.asset for one in project.peek_all(Narration).values()} | members_of_takes(project)
    used |= {one.asset for one in project.peek_all(Overlay).values()}
    spare = (used | {music.asset} if (music := project.peek(Music)) else used) - played
    return [name for name in project.peek_all(Asset) if name not in spare and project.peek(Transcribed, name)]


def reading_order(
    project: Project, layout: Sequence[Placed], transcripts: Mapping[str, Transcript]
) -> list[Kept | Gap]:
    """A recording with no clip left comes before the next of `transcripts` that has one."""
    order = {placed.id: at for at, placed in enumerate(layout)}
    by_asset: dict[str, list[Placed]] = defaultdict(list)
    for placed in layout:
        by_asset[placed.clip.asset].append(placed)
    before: dict[int, list[Gap]] = defaultdict(list)
    after: dict[int, list[Gap]] = defaultdict(list)
    following = len(layout)
    for name, transcript in reversed(list(transcripts.items())):
        seconds = asset.seconds if (asset := project.peek(Asset, name)) else Fraction(0)
        if not by_asset[name] and transcript.words:
            before[following].insert(0, Gap(name, Fraction(0), seconds, range(len(transcript.words))))
        for number, clips in enumerate(_playings(by_asset[name])):
            for gap in _gaps(clips, transcript, seconds, order, is_repeat=number > 0):
                if gap.follows:
                    after[order[gap.follows.id]].append(gap)
                elif gap.precedes:
                    before[order[gap.precedes.id]].append(gap)
        following = order[by_asset[name][0].id] if by_asset[name] else following
    parts: list[Kept | Gap] = []
    for at, kept in enumerate(_kept(layout, transcripts)):
        parts += [*before[at], kept, *after[at]]
    return [*parts, *before[len(layout)]]


def _kept(layout: Sequence[Placed], transcripts: Mapping[str, Transcript]) -> Iterator[Kept]:
    """The same words as `said_in` gives, without the cost of their times."""
    previous, heard = None, set[int]()
    for placed in layout:
        clip, transcript = placed.clip, transcripts.get(placed.clip.asset)
        if previous is None or previous.asset != clip.asset or previous.end > clip.start:
            heard = set()
        audible = transcript.audible(clip.start, clip.end) if transcript and not clip.muted else ()
        yield Kept(placed, [index for index in audible if index not in heard])
        previous = clip
        heard.update(audible)


def _playings(clips: Iterable[Placed]) -> list[list[Placed]]:
    """A recording's clips, in the source's order, for each time that it is played. The longest comes first.

    Parts that were placed one by one are the same playing, unless they are mostly the same footage.
    """
    showings: dict[str, list[tuple[float, float, Placed]]] = defaultdict(list)
    for placed in clips:
        showings[placed.showing].append((float(placed.clip.start), float(placed.clip.end), placed))
    extents = [(min(it[0] for it in own), max(it[1] for it in own), own) for own in showings.values()]
    playings: list[list[tuple[float, float, Placed]]] = []
    latest: list[tuple[float, float]] = []
    for start, end, own in sorted(extents, key=lambda it: (it[0], -it[1])):
        apart = (at for at, (low, high) in enumerate(latest) if high - start <= min(end - start, high - low) / 2)
        if (at := next(apart, len(latest))) == len(latest):
            playings.append([])
            latest.append((start, end))
        playings[at] += own
        latest[at] = (start, end)
    playings.sort(key=lambda own: sum(start - end for start, end, _ in own))
    return [[placed for _, _, placed in sorted(own, key=lambda it: it[:2])] for own in playings]


def _gaps(
    clips: Sequence[Placed], transcript: Transcript, seconds: Fraction, order: Mapping[str, int], *, is_repeat: bool
) -> Iterator[Gap]:
    shown = {index for placed in clips for index in transcript.audible(placed.clip.start, placed.clip.end)}
    is_excerpt = is_repeat and 2 * len(shown) <= len(transcript.words)
    for follows, precedes in pairwise([None, *clips, None]):
        start, end = follows.clip.end if follows else Fraction(0), precedes.clip.start if precedes else seconds
        words = [index for index in transcript.touching(start, end) if index not in shown]
        if not words or end <= start:
            continue
        shown.update(words)
        gap = Gap(clips[0].clip.asset, start, end, words, follows, precedes)
        is_inside = follows and precedes and follows.showing == precedes.showing
        if is_excerpt and not is_inside:
            # A teaser was never the whole recording, so only the rest of its own sentences counts as cut.
            ends = [at for at, index in enumerate(words, 1) if transcript.words[index].ends_sentence]
            opening = 0 if words[0] and transcript.words[words[0] - 1].ends_sentence else min(ends, default=0)
            closing = len(words) - max(ends, default=0)
            yield from _parted(gap, transcript, min(opening, _LONGEST_SENTENCE), min(closing, _LONGEST_SENTENCE))
        elif follows and precedes and order[precedes.id] != order[follows.id] + 1:
            # Nothing records which side of a title card a word was cut from, so it goes with its sentence.
            ends = [at for at, index in enumerate(words, 1) if transcript.words[index].ends_sentence]
            opens_sentence = transcript.words[words[0] - 1].ends_sentence
            opening = max(ends, default=0 if opens_sentence else len(words))
            yield from _parted(gap, transcript, opening, len(words) - opening)
        else:
            yield gap


def _parted(gap: Gap, transcript: Transcript, opening: int, closing: int) -> Iterator[Gap]:
    """That many of its first words go with the clip that it follows, and that many of its last with the other."""

    def edge(at: int) -> Fraction:
        if at in (0, len(gap.words)):
            return gap.end if at else gap.start
        return (transcript.words[gap.words[at - 1]].end + transcript.words[gap.words[at]].start) / 2

    if gap.follows and opening:
        yield replace(gap, end=edge(opening), words=gap.words[:opening], precedes=None)
    if gap.precedes and closing:
        yield replace(gap, start=edge(len(gap.words) - closing), words=gap.words[-closing:], follows=None)
