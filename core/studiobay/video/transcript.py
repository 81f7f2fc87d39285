"""What is said in a recording, and where the cut leaves each word.

A transcript is in the time of its recording and never changes with the timeline. Captions, search and editing by text
all ask `said_in` where its words fall now, which is how they follow every cut and every undo.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self

from studiobay.acts.cell import Cell
from studiobay.base.media import MediaRef
from studiobay.base.model import Model
from studiobay.base.spelling import counted
from studiobay.video.intervals import IntervalIndex
from studiobay.video.layout import Placed

UNKNOWN_LANGUAGE = "und"

_AUDIBLE = Fraction(15, 100)
"""A word survives a cut that leaves this many seconds of it, or half."""
_SENTENCE_ENDS = tuple(".?!…।؟\u3002\uff01\uff1f")
_MOST_WORDS_IN_A_PASSAGE = 50
_MOST_REMEMBERED = 30_000


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’»)]").endswith(_SENTENCE_ENDS)


@dataclass(frozen=True, slots=True)
class Word:
    start: Fraction
    end: Fraction
    text: str
    """With the space or line feed before it, if it has one, since some scripts have none."""
    cue: int | None = None
    """Which cue of an imported file it was in."""
    start_guessed: bool = False
    end_guessed: bool = False
    """True for an edge that was interpolated, not heard."""
    speaker: str | None = None
    """Known in a take with a microphone for each. It comes from the take, and is not stored with the words."""

    @property
    def ends_sentence(self) -> bool:
        return ends_sentence(self.text)

    def is_heard_in(self, start: Fraction, end: Fraction) -> bool:
        if start <= self.start and self.end <= end:
            return True
        return min(self.end, end) - max(self.start, start) >= min(_AUDIBLE, (self.end - self.start) / 2)

    def goes_back_from(self, before: "Word") -> bool:
        """Whether it opens a cue that was said over the one before it."""
        return self.cue != before.cue and (self.start < before.start or self.end < before.end)


class _Stored(Model):
    language: str
    words: list[tuple[int, int, str, int | None, bool, bool]]
    """The fields of `Word`, with times in milliseconds."""


class _Within(NamedTuple):
    touching: tuple[int, ...]
    audible: tuple[int, ...]


@dataclass(frozen=True)
class Transcript:
    language: str
    words: Sequence[Word]
    """In order. Imported cues may overlap: they are in the order that they start, each with its words together."""

    def to_bytes(self) -> bytes:
        rows = [
            (round(w.start * 1000), round(w.end * 1000), w.text, w.cue, w.start_guessed, w.end_guessed)
            for w in self.words
        ]
        return _Stored(language=self.language, words=rows).model_dump_json().encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        stored = _Stored.model_validate_json(content)
        return cls(stored.language, [Word(Fraction(r[0], 1000), Fraction(r[1], 1000), *r[2:]) for r in stored.words])

    def touching(self, start: Fraction, end: Fraction) -> Sequence[int]:
        """The indexes of the words that overlap that stretch, in order."""
        return self._within(start, end).touching

    def audible(self, start: Fraction, end: Fraction) -> Sequence[int]:
        """Those of them that a clip of that stretch has enough of."""
        return self._within(start, end).audible

    def _within(self, start: Fraction, end: Fraction) -> _Within:
        """Remembered, since an edit leaves nearly all clips as they were, and comparing fractions is slow."""
        key = (*start.as_integer_ratio(), *end.as_integer_ratio())
        if (found := self._asked.get(key)) is None:
            if len(self._asked) >= _MOST_REMEMBERED:
                self._asked.clear()
            touching = tuple(self._by_time.overlapping(start, end))
            audible = tuple(index for index in touching if self.words[index].is_heard_in(start, end))
            found = self._asked[key] = _Within(touching, audible)
        return found

    @cached_property
    def _asked(self) -> dict[tuple[int, ...], _Within]:
        return {}

    @cached_property
    def _by_time(self) -> IntervalIndex[int]:
        return IntervalIndex((word.start, word.end, index) for index, word in enumerate(self.words))


class Transcribed(Cell):
    """Its id is the asset's. The words are in the media store, so that they enter neither journal nor history."""

    kind = "transcript"
    counted_as = "transcripts"

    media: MediaRef
    language: str
    words: int

    def describe(self) -> str:
        return f"{counted(self.words, 'word')} ({self.language})"


@dataclass(frozen=True, slots=True)
class Said:
    """A word of the episode."""

    word: Word
    """In episode time."""
    asset: str
    index: int
    """Its place in the asset's transcript."""
    clips: tuple[str, ...] = ()
    """More than one where a split falls inside it; none beside the main track."""


def said_in(layout: Iterable[Placed], transcripts: Mapping[str, Transcript]) -> list[Said]:
    """The words that the main track keeps, in the order heard. A cut inside a cue does not part its words."""
    runs: list[dict[int, Said]] = []
    previous = None
    for placed in layout:
        clip = placed.clip
        if previous is None or previous.asset != clip.asset or previous.end > clip.start:
            runs.append({})
        previous, said = clip, runs[-1]
        if (transcript := transcripts.get(clip.asset)) is None or clip.muted:
            continue
        # Sums of fractions are most of the time that an hour's captions take, so each word needs few.
        shift, is_paced = placed.episode_time(Fraction(0)), clip.speed != 1
        audible = set(transcript.audible(clip.start, clip.end))
        for index in transcript.touching(clip.start, clip.end):
            word = transcript.words[index]
            start, end = max(word.start, clip.start), min(word.end, clip.end)
            opens, closes = (start / clip.speed, end / clip.speed) if is_paced else (start, end)
            if last := said.get(index):
                said[index] = replace(last, word=replace(last.word, end=closes + shift), clips=(*last.clips, placed.id))
            elif index in audible:
                moved = replace(word, start=opens + shift, end=closes + shift)
                said[index] = Said(moved, clip.asset, index, (placed.id,))
    return [said[index] for said in runs for index in sorted(said)]


def said_over(
    asset: str, transcript: Transcript, at: Fraction, start: Fraction, end: Fraction, speed: Fraction = Fraction(1)
) -> list[Said]:
    """The words of a recording, from `start` to `end`, that plays over the main track from `at`."""
    touching = ((index, transcript.words[index]) for index in transcript.touching(start, end))
    return [
        Said(
            replace(w, start=at + (max(w.start, start) - start) / speed, end=at + (w.end - start) / speed), asset, index
        )
        for index, w in touching
        if start <= (w.start + w.end) / 2 < end
    ]


def by_recording(said: Iterable[Said]) -> list[list[Said]]:
    """Parted wherever the cut goes to another recording, or back in the same one."""
    runs: list[list[Said]] = []
    for one in said:
        if not runs or runs[-1][-1].asset != one.asset or runs[-1][-1].index >= one.index:
            runs.append([])
        runs[-1].append(one)
    return runs


def text_of(words: Iterable[Word]) -> str:
    return " ".join("".join(word.text for word in words).split())


def speaker_of(words: Iterable[Word]) -> str | None:
    return next((word.speaker for word in words if word.speaker), None)


def passages(words: Sequence[Word], pause: Fraction = Fraction(3, 2)) -> Iterator[slice]:
    """Sentences, broken further at a pause that long, where another speaker breaks in, and where one runs on."""
    first, speaker = 0, None
    for after, word in enumerate(words, 1):
        speaker = word.speaker or speaker
        if (
            after == len(words)
            or word.ends_sentence
            or words[after].start - word.end >= pause
            or words[after].goes_back_from(word)
            or (speaker and words[after].speaker not in (None, speaker))
            or after - first == _MOST_WORDS_IN_A_PASSAGE
        ):
            yield slice(first, after)
            first, speaker = after, None
