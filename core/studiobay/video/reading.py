"""A transcript as people read it: a sentence to a line, with its time, its speaker and what was cut from it."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count, groupby, takewhile

from studiobay.base.spelling import counted
from studiobay.video.transcript import Said, Transcript, Word, by_recording, passages, speaker_of, text_of

_MOST_CUT_LINES = 5
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Part:
    text: str
    is_cut: bool = False


@dataclass(frozen=True)
class Line:
    start: Fraction
    end: Fraction
    speaker: str | None
    text: str
    parts: Sequence[Part] = ()
    """Only if something was cut from it."""
    said: Sequence[Said] = ()
    """In the episode, the words that are left."""


def kept_words(everyone: Iterable[Iterable[Said]]) -> dict[str, set[int]]:
    """By asset, the indexes of the words that are heard anywhere in the episode."""
    kept = defaultdict(set)
    for said in everyone:
        for one in said:
            kept[one.asset].add(one.index)
    return dict(kept)


def episode_lines(everyone: Sequence[Sequence[Said]]) -> list[Line]:
    lines = []
    for run in (run for said in everyone for run in by_recording(said)):
        words = [one.word for one in run]
        lines += [replace(_line(words[part]), said=run[part]) for part in passages(words)]
    return sorted(lines, key=lambda line: line.start)


def episode_lines_with_cuts(everyone: Sequence[Sequence[Said]], transcripts: Mapping[str, Transcript]) -> list[Line]:
    """What the main track leaves out of a recording follows the word that it followed there. It takes no time."""
    unplaced = {asset: set(range(len(transcripts[asset].words))) - kept for asset, kept in kept_words(everyone).items()}
    lines = episode_lines(everyone[1:])
    for run in by_recording(everyone[0] if everyone else ()):
        words, cut = transcripts[run[0].asset].words, unplaced[run[0].asset]
        before = list(takewhile(cut.__contains__, count(run[0].index - 1, -1)))
        indexes = before[::-1] if before[-1:] == [0] else []
        for one in run:
            indexes += [one.index, *takewhile(cut.__contains__, count(one.index + 1))]
        cut.difference_update(indexes)
        lines += _abridged(_lines_of_run(run, indexes, words))
    return sorted(lines, key=lambda line: line.start)


def recording_lines(transcript: Transcript, kept: Container[int] | None = None) -> list[Line]:
    """Whole, and in its own times. With `kept`, the other words are marked as cut."""
    words, lines = transcript.words, []
    for part in passages(words):
        marks = [kept is not None and index not in kept for index in range(part.start, part.stop)]
        lines.append(replace(_line(words[part]), parts=_parts(words[part], marks)))
    return sorted(lines, key=lambda line: line.start)


def written(lines: Sequence[tuple[Fraction | float, str | None, str]]) -> Iterator[tuple[str, str]]:
    """Each line's time, in a column, and its words after their speaker. An empty line comes before a new speaker."""
    stamps = [_stamp(start) for start, _, _ in lines]
    width, last = max(map(len, stamps), default=0), lines[0][1] if lines else None
    for stamp, (_, speaker, text) in zip(stamps, lines, strict=True):
        if speaker != last:
            yield "", ""
        last = speaker
        yield f"{stamp:>{width}}  ", _CONTROL.sub(" ", f"{speaker}: {text}" if speaker else text)


def _lines_of_run(run: Sequence[Said], indexes: Sequence[int], words: Sequence[Word]) -> Iterator[Line]:
    heard, at = {one.index: one for one in run}, run[0].word.start
    source = [words[index] for index in indexes]
    for part in passages(source):
        said = [heard[index] for index in indexes[part] if index in heard]
        parts = _parts(source[part], [index not in heard for index in indexes[part]])
        start, at = (said[0].word.start, said[-1].word.end) if said else (at, at)
        yield Line(start, at, speaker_of(source[part]), text_of(one.word for one in said), parts, said)


def _abridged(lines: Iterable[Line]) -> Iterator[Line]:
    for is_heard, together in groupby(lines, key=lambda line: bool(line.said)):
        run = list(together)
        if is_heard or len(run) <= _MOST_CUT_LINES:
            yield from run
        else:
            between = Part(f"… {counted(len(run) - 2, 'more line')} …", is_cut=True)
            yield from (run[0], replace(run[0], parts=[between]), run[-1])


def _line(words: Sequence[Word]) -> Line:
    return Line(words[0].start, words[-1].end, speaker_of(words), text_of(words))


def _parts(words: Sequence[Word], are_cut: Sequence[bool]) -> list[Part]:
    runs = groupby(zip(words, are_cut, strict=True), key=lambda pair: pair[1])
    return [Part(text_of(word for word, _ in run), is_cut) for is_cut, run in runs] if any(are_cut) else []


def _stamp(time: Fraction | float) -> str:
    """Rounded down to a tenth, so that a cut from that time takes all of the line."""
    minutes, tenths = divmod(math.floor(round(time * 100) / 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"
