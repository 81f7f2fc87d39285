"""What `retakes.py` needs to know of words. The lists are English, so other languages get less leeway."""

import re
from collections.abc import Sequence
from functools import lru_cache

from studiobay.video.phrases import HESITATIONS, terms
from studiobay.video.signs import SIGN, signs
from studiobay.video.transcript import UNKNOWN_LANGUAGE, Transcript, Word


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


BROKEN_OFF = ("-", "–", "—", "…", "...")
CLAUSE_ENDS = (",", ";", ":", "\u3001", "\uff0c", *BROKEN_OFF)

_FILLERS = frozenset({*HESITATIONS, "um", "er", "ah", "oh"})
LIGHT = _listed("a an the so and but well now okay ok alright just really very actually basically that also")
"""A sentence says the same with or without them."""

NEVER_LAST = _listed(
    "a an the and or but to of for with from at into if because than i we they he she my your our their"
)
"""What ends with one is unfinished, though Whisper may well give it a full stop."""
DANGLING = NEVER_LAST | _listed("is are am was were will would can could should have has going")
"""What ends with one and no full stop is unfinished."""
SUBORDINATING = _listed("if when whenever while although unless")

_ONLY_ENGLISH = _listed("the and you it this that with they are have what")
_ENGLISH_SHARE = 0.05

_DECISIVE = _listed(
    "not no never none nothing without only except again twice too instead double half first second third last next "
    "left right up down more less before after hundred thousand million"
)
"""A sentence that gains or loses one, a number, a letter or a sign says something else."""

ASIDE = LIGHT | _listed(
    "sorry oops whoops no nope wait hang hold on let us me i will am we say said try do start redo rephrase repeat "
    "scratch strike cut it this again over 1 2 3 more time once take from top mean meant excuse pardon was is not "
    "right wrong go back going to messed up got all yeah ugh please second sentence line part bit"
)
ASIDE_ENDS = _listed("sorry oops whoops again over mean meant")
AFTER_SORRY = _listed("to for about if")
"""With one, it is said to the listener and meant."""
APOLOGY = re.compile(
    r"\b((?<!am )(?<!are )(?<!so )sorry|w?h?oops|excuse me|(scratch|strike) that|let (me|us) (\w+ ){0,4}(again|over)"
    r"|rephrase|redo|start (again|over)|take [23]|no wait|hang on|messed)\b"
)
"""It disowns what came before, which may then be said in other words."""
AGAIN = re.compile(r"\b(again|more time|once more|from the top|no|nope|wait|hold on|sorry)\b")

_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_SAME = {
    **{name: str(number) for number, name in enumerate(_NUMBERS.split())},
    **{name: str(10 * number) for number, name in enumerate(_TENS.split(), 3)},
}
_SHORT_FORMS = {
    r"\bcan(?:'t|not)": "can not",
    r"\bwon't": "will not",
    r"\blet's": "let us",
    r"\b(it|that|there|here|what|he|she)'s": r"\1 is",
    r"\bgonna\b": "going to",
    r"\bwanna\b": "want to",
    r"n't\b": " not",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'ve\b": " have",
    r"'m\b": " am",
}


@lru_cache(maxsize=1 << 15)
def plain(text: str) -> tuple[str, ...]:
    """An English word's terms, the same however contracted, with small numbers in figures, and none for a filler."""
    text = text.casefold().replace("’", "'")
    for short, long in _SHORT_FORMS.items():
        text = re.sub(short, long, text)
    return tuple(_SAME.get(term, term) for term in _with_signs(text) if term not in _FILLERS)


def spelt(words: Sequence[Word], *, is_english: bool = True) -> list[tuple[str, ...]]:
    """The terms of each. Those of another language, and the A of "plan A", are in capitals, which no list here has."""
    if not is_english:
        return [tuple(it.upper() for it in _with_signs(word.text) if it not in HESITATIONS) for word in words]
    found = [plain(word.text) for word in words]
    for at, word in enumerate(words):
        if found[at] == ("a",) and "A" in word.text:
            opens = at == 0 or words[at - 1].ends_sentence or words[at - 1].text.endswith(CLAUSE_ENDS)
            if not opens or word.ends_sentence or word.text.endswith(","):
                found[at] = ("A",)
    return found


def is_in_english(transcript: Transcript) -> bool:
    """Imported captions seldom name their language, and are then judged by their words."""
    if transcript.language != UNKNOWN_LANGUAGE:
        return transcript.language.partition("-")[0] == "en"
    common = sum(not _ONLY_ENGLISH.isdisjoint(plain(word.text)) for word in transcript.words)
    return common >= _ENGLISH_SHARE * len(transcript.words)


def is_number(term: str) -> bool:
    return any(map(str.isdigit, term))


def is_symbol(term: str) -> bool:
    """A sign, or a letter that stands for something."""
    return len(term) == 1 and term not in "ai" and (term.isascii() or bool(signs(term))) and not term.isdigit()


def is_decisive(term: str) -> bool:
    return term in _DECISIVE or is_number(term) or is_symbol(term)


def _with_signs(text: str) -> list[str]:
    between = [terms(part) for part in SIGN.split(text)]
    return [*between[0], *(it for sign, part in zip(signs(text), between[1:], strict=True) for it in (sign, *part))]
