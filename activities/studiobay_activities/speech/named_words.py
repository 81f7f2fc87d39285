"""Words that are named by their place in a transcript, which no cut changes."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.video.layout import Placed
from studiobay.video.phrases import terms
from studiobay.video.transcript import Said, Word, said_in, text_of
from studiobay_activities.speech.finding import quoted
from studiobay_activities.speech.spoken import Spoken

BY_TEXT = "Leave `words` out to find them by their text."


class WordId(Input):
    asset: Name
    """The recording."""
    index: Annotated[int, Field(ge=0)]
    """Its place in that recording's transcript, from 0."""
    showing: Name | None = None
    """Where it is said twice, the id that its clip has, or had when it was placed."""

    def __str__(self) -> str:
        return f"Word {self.index} of {self.asset}"


WordRange = Annotated[tuple[WordId, ...], Field(min_length=1, max_length=2)]
"""The first and the last."""


def check_text(words: Sequence[Word], text: str, through: str | None = None) -> None:
    """A correction or a new transcript gives words other indexes, and then the wrong ones must not be edited."""
    there = text_of(words)
    spelt, opening, closing = ("".join(terms(one)) for one in (there, text, through or ""))
    if not (spelt.startswith(opening) and spelt.endswith(closing) if through else spelt == opening):
        raise Refusal(f"The words there are {quoted(there)}, and not {quoted(text)}.", BY_TEXT)


def out_of_order() -> Refusal:
    return Refusal("The last of `words` comes before the first.", "Give them in the order that they are said.")


def said_between(spoken: Spoken, words: WordRange) -> list[Said]:
    """It looks only in the clips from the first word to the last."""
    layout = list(spoken.layout.values())
    first, last = (_clip_with(word, layout, spoken) for word in (words[0], words[-1]))
    said = said_in(layout[first : last + 2], spoken.transcripts)  # A split may fall inside the last word.
    ends = [
        next((at for at, one in enumerate(said) if one.index == word.index and layout[clip].id in one.clips), None)
        for word, clip in ((words[0], first), (words[-1], last))
    ]
    if ends[0] is None or ends[1] is None or ends[1] < ends[0]:
        raise out_of_order()
    return said[ends[0] : ends[1] + 1]


def _clip_with(word: WordId, layout: Sequence[Placed], spoken: Spoken) -> int:
    transcript = spoken.transcripts.get(word.asset)
    heard = [
        at
        for at, placed in enumerate(layout)
        if transcript and placed.clip.asset == word.asset and word.showing in (None, placed.showing, placed.id)
        if not placed.clip.muted and word.index in transcript.audible(placed.clip.start, placed.clip.end)
    ]
    heard = [at for at in heard if layout[at].showing == word.showing] or heard
    # A word that a split falls in is said once, unless the pieces have been parted.
    found = [at for at in heard if not (at - 1 in heard and layout[at - 1].clip.end <= layout[at].clip.start)]
    found = [at for at in found if layout[at].id == word.showing] or found
    if not found:
        raise Refusal(f"{word} is not said in {spoken.clip or 'the cut'}.", f"It may be cut already. {BY_TEXT}")
    if len(found) > 1:
        clips = ", ".join(layout[at].id for at in found)
        raise Refusal(f"{word} is said more than once.", f"Give its `showing`: {clips}.")
    return found[0]
