"""Finds the words that a caller named, or says where they are instead."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted, shortened
from studiobay.base.times import clock
from studiobay.video.clips import Asset
from studiobay.video.nearest import nearest
from studiobay.video.phrases import exact_occurrences, occurrences, relevance
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Said, Word, passages, said_in, text_of
from studiobay_activities.speech import stored
from studiobay_activities.speech.spoken import Spoken

T = TypeVar("T")

Occurrence = Annotated[int, Field(ge=1, le=100_000)] | Literal["first", "last", "all"]

_Search = Callable[[str, Sequence[Word]], Iterable[slice]]

_MOST_TIMES = 30
_MUCH_OF_IT = 1 / 3


def quoted(text: str, most: int = 80) -> str:
    return f"“{shortened(text, most)}”"


def quoted_passage(said: Sequence[Said]) -> str:
    """By its ends, if it is long."""
    text = text_of(one.word for one in said)
    if len(text) <= 70:
        return f"“{text}”"
    return f"“{text[:35].rpartition(' ')[0] or text[:35]} … {text[-30:].partition(' ')[2] or text[-30:]}”"


async def find_passages(
    spoken: Spoken, text: str, through: str | None, occurrence: Occurrence | None, *, just_one: bool = False
) -> tuple[list[Sequence[Said]], list[str]]:
    """Each from `text` to the next `through`, with a warning if that is said again later."""
    said, warnings = spoken.said, []
    parts = await _find(spoken, text)
    if through:
        endings = await _find(spoken, through)
        starts, stops = [ending.start for ending in endings], [ending.stop for ending in endings]
        following = ((part, max(bisect_left(starts, part.start), bisect_left(stops, part.stop))) for part in parts)
        opens = said[parts[0].start].word.start
        if not (parts := [slice(part.start, stops[at]) for part, at in following if at < len(endings)]):
            raise Refusal(
                f"{quoted(through)} is said at {clock(said[starts[-1]].word.start)}, "
                f"but not after {quoted(text)} at {clock(opens)}.",
                "Give the passage's first words as `text`, and its last as `through`.",
            )
    parts = chosen(parts, occurrence, text, lambda part: clock(said[part.start].word.start), just_one=just_one)
    if through and len(parts) == 1 and (later := bisect_left(starts, parts[0].stop)) < len(starts):
        ends, again = said[parts[0].stop - 1].word.end, said[starts[later]].word.start
        warnings.append(f"the passage ends at {clock(ends)}, though {quoted(through)} is said again at {clock(again)}")
    return [said[part] for part in parts], warnings


def chosen(
    found: list[T], occurrence: Occurrence | None, text: str, when: Callable[[T], str], *, just_one: bool = False
) -> list[T]:
    if occurrence == "all" or (occurrence is None and len(found) == 1):
        return found
    number = {"first": 1, "last": len(found)}.get(str(occurrence), occurrence)
    if not isinstance(number, int) or number > len(found):
        times = ", ".join(map(when, found[:_MOST_TIMES])) + ", …" * (len(found) > _MOST_TIMES)
        hint = f"Set `occurrence` to {'`first`, `last`' if just_one else '`all`'} or a number up to {len(found)}."
        raise Refusal(f"{quoted(text)} is said {counted(len(found), 'time')}, at {times}.", hint)
    return [found[number - 1]]


def nearest_hint(text: str, texts: Mapping[str, Sequence[Word]], when: Callable[[str, slice], str]) -> str:
    """By spelling, or else the sentence that has most of its words."""
    if not (found := nearest(text, texts)):
        sentences = [(key, part) for key, words in texts.items() for part in passages(words)]
        scores = relevance(text, [text_of(texts[key][part]) for key, part in sentences])
        found = [sentences[scores.index(max(scores))]] if max(scores, default=0) >= _MUCH_OF_IT else []
    listed = [f"at {when(key, part)}: {quoted(text_of(texts[key][part]), 200)}" for key, part in found]
    return (
        f"The nearest is {', then '.join(listed)}" if found else "Nothing like it is. `read_transcript` shows what is."
    )


async def _find(spoken: Spoken, text: str) -> list[slice]:
    words = [one.word for one in spoken.said]
    if found := exact_occurrences(text, words):
        return found
    # With other signs only if it is nowhere with its own, or "C#" would take "C" once it has been cut itself.
    await _refuse_if_elsewhere(spoken, text, exact_occurrences)
    if found := list(occurrences(text, words)):
        return found
    await _refuse_if_elsewhere(spoken, text, occurrences)
    hint = nearest_hint(text, {"": words}, lambda _, part: clock(words[part.start].start))
    sounding = (placed.clip.asset for placed in spoken.layout.values() if not placed.clip.muted)
    unheard = [name for name in dict.fromkeys(sounding) if name and name not in spoken.transcripts]
    if unheard := [name for name in unheard if (asset := spoken.project.peek(Asset, name)) and asset.sound_tracks]:
        hint += f" There is no transcript of {shortened(', '.join(unheard), 200)}, which `transcribe` would make."
    raise Refusal(f"{quoted(text)} is not said in {spoken.clip or 'the cut'}.", hint)


async def _refuse_if_elsewhere(spoken: Spoken, text: str, search: _Search) -> None:
    transcripts = await stored.load(stored.references(spoken.project), spoken.media)
    layout = Timeline(spoken.project).layout()
    everywhere = said_in(layout, transcripts)
    if spoken.clip and (part := next(iter(search(text, [one.word for one in everywhere])), None)):
        first = everywhere[part.start]
        where = f"{quoted(text)} is not said in {spoken.clip}, but in {first.clips[0]}, at {clock(first.word.start)}."
        raise Refusal(where, "Name that clip, or none.")
    kept = {(one.asset, one.index): one for one in everywhere}
    played = {placed.clip.asset for placed in layout}
    for asset in sorted(transcripts, key=lambda name: name not in played):
        words = transcripts[asset].words
        if not (part := next(iter(search(text, words)), None)):
            continue
        start, end = words[part.start].start, words[part.stop - 1].end
        where = f"at {clock(start)} of {asset}"
        if left := [kept[asset, index] for index in range(part.start, part.stop) if (asset, index) in kept]:
            hint = f"What is left of it starts at {clock(left[0].word.start)}: {quoted_passage(left)}"
            raise Refusal(f"{quoted(text)} is said {where}, but a part of it has been cut or moved.", hint)
        if asset not in played:
            hint = "Only clips are cut by their words. `place_clip` makes one, and `set_narration` changes narration."
            raise Refusal(f"{quoted(text)} is not said in the cut, but {where}, which no clip plays.", hint)
        clips = (placed for placed in layout if placed.clip.asset == asset and placed.clip.muted)
        if muted := next((it for it in clips if it.clip.start < end and start < it.clip.end), None):
            hint = f"`cut_range` can cut it: it is at {clock(muted.episode_time(max(start, muted.clip.start)))}."
            raise Refusal(f"{quoted(text)} is not said in the cut, since {muted.id} is muted.", hint)
        hint = "`restore_text` brings it back."
        raise Refusal(f"{quoted(text)} is not said in the cut: it is {where}, and has already been cut.", hint)
