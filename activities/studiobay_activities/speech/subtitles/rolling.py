"""Rolling captions show a line again as the next one comes, or as it grows. Each word is read once."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise

from studiobay_activities.speech.subtitles.words import CueWords

_FLASH = Fraction(1, 20)
"""A cue this short is not there to be read."""
_GAP = Fraction(1, 4)
"""Cues no further apart than this follow on from each other."""
_FEWEST_IN_A_RUN = 3


def without_repeats(cues: Sequence[CueWords]) -> list[CueWords]:
    """The cues that have new words, with only those. They are given in order, and an empty one clears the screen."""
    kept = [cue for cue in cues[:1] if cue.words]
    repeats = [_repeated(before, cue) for before, cue in pairwise(cues)]
    for (before, cue), repeated, rolls in zip(pairwise(cues), repeats, _rolling(cues, repeats), strict=True):
        if not _is_shown_again(before, cue, repeated, rolls):
            kept += [cue] if cue.words else []
            continue
        last, new = kept[-1], cue.words[repeated:]
        times = {index - repeated: time for index, time in cue.times.items() if index > repeated}
        if not new:
            kept[-1] = replace(last, end=max(last.end, cue.end)) if _is_flash(last) else last
        elif new[0].startswith("\n") or len(last.words) > repeated:
            kept[-1] = replace(last, end=min(last.end, cue.start)) if last.start < cue.start else last
            kept.append(CueWords(cue.start, cue.end, new, times))
        else:
            moved = {len(last.words) + index: time for index, time in ({0: cue.start} | times).items()}
            kept[-1] = CueWords(last.start, cue.end, last.words + new, last.times | moved)
    return kept


def in_turn(cues: Sequence[CueWords]) -> list[CueWords]:
    """Where each line is a cue that stays up until the next but one comes, its words end when the next one starts."""
    scrolled = sum(
        first.start < second.start < first.end < second.end and abs(first.end - third.start) <= _FLASH
        for first, second, third in zip(cues, cues[1:], cues[2:], strict=False)
    )
    if scrolled < max(2, len(cues) / 3):
        return list(cues)
    return [
        replace(cue, end=following.start) if cue.start < following.start < cue.end <= following.end else cue
        for cue, following in pairwise([*cues, cues[-1]])
    ]


def _repeated(before: CueWords, cue: CueWords) -> int:
    """How many words `cue` opens with that `before` closed with: whole lines, or else two words or more."""
    old, new = ([word.strip() for word in one.words] for one in (before, cue))
    counts = [
        count
        for count in range(min(len(old), len(new), *cue.times), 0, -1)
        if old[-count] == new[0]
        and (count > 1 or len(old) == 1 or before.words[-1].startswith("\n"))
        and old[-count:] == new[:count]
    ]
    # When a line that is said again scrolls up, the screen looks as it did.
    scrolls = (count for count in counts if count < len(new) and cue.words[count].startswith("\n"))
    longest = max(counts, default=0)
    return next(scrolls, longest) if old == new and not (_is_flash(cue) or _is_flash(before)) else longest


def _rolling(cues: Sequence[CueWords], repeats: Sequence[int]) -> list[bool]:
    """For each cue after the first, whether the captions roll there. One repeat alone may be chance."""
    follows = [bool(cue.words) and _follows(before, cue) for before, cue in pairwise(cues)]
    signs = [
        follow and repeated > 0 and (repeated < len(cue.words) or _is_flash(cue))
        for cue, repeated, follow in zip(cues[1:], repeats, follows, strict=True)
    ]
    runs = (list(run) for _, run in groupby(signs))
    in_runs = [sign and len(run) >= _FEWEST_IN_A_RUN for run in runs for sign in run]
    # People often pick up their last few words, so those are a weaker sign than a whole line.
    lines = sum(sign and _is_whole_lines(cue, count) for cue, count, sign in zip(cues, repeats, signs, strict=False))
    certain = any(in_runs) or lines >= 2 or (any(signs) and any(cue.times for cue in cues))
    return [True] * len(signs) if certain and sum(signs) >= max(sum(follows) / 2, len(signs) / 4) else in_runs


def _is_whole_lines(cue: CueWords, last_words: int) -> bool:
    return last_words == len(cue.words) or cue.words[-last_words].startswith("\n")


def _is_shown_again(before: CueWords, cue: CueWords, repeated: int, rolls: bool) -> bool:
    if not repeated:
        return False
    if repeated < len(cue.words):
        return rolls and (_follows(before, cue) or cue.words[repeated].startswith("\n"))
    has_lines = any(word.startswith("\n") for word in before.words[1:])
    is_copy = (before.start, before.end, before.words) == (cue.start, cue.end, cue.words)
    return is_copy or (_follows(before, cue) and (_is_flash(cue) or _is_flash(before) or (rolls and has_lines)))


def _follows(before: CueWords, cue: CueWords) -> bool:
    return before.start < cue.start <= before.end + _GAP


def _is_flash(cue: CueWords) -> bool:
    return cue.end - cue.start <= _FLASH
