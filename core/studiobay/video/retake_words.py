"""What `retakes.py` needs to know of words. The lists are English, so other languages get less leeway."""

import re
from functools import lru_cache

from studiobay.video.phrases import HESITATIONS, terms


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


BROKEN_OFF = ("-", "–", "—", "…", "...")
CLAUSE_ENDS = (",", ";", ":", "\u3001", "\uff0c", *BROKEN_OFF)

_FILLERS = frozenset({*HESITATIONS, "um", "er", "ah", "oh"})
LIGHT = _listed("a an the so and but well now okay ok alright just really very actually basically that also")
"""A sentence says the same with or without them."""

DANGLING = _listed(
    "a an the and or but to of for with from at into if because than i we they he she my your our their is are am was "
    "were will would can could should have has going"
)
"""Few sentences end with one."""

_DECISIVE = _listed(
    "not no never none nothing without only except again twice too instead double half first second third last next "
    "left right up down more less before after hundred thousand million"
)
"""A sentence that gains or loses one, or a number, says something else."""

ASIDE = LIGHT | _listed(
    "sorry oops whoops no nope wait hang hold on let us me i will am we say said try do start redo rephrase repeat "
    "scratch strike cut it this again over 1 2 3 more time once take from top mean meant excuse pardon was is not "
    "right wrong go back going to messed up got all yeah ugh please second sentence line part bit"
)
ASIDE_ENDS = _listed("sorry oops whoops again over mean meant")
APOLOGY = re.compile(
    r"\b((?<!am )(?<!are )(?<!so )sorry|w?h?oops|excuse me|(scratch|strike) that|let (me|us) (\w+ ){0,4}(again|over)"
    r"|rephrase|redo|start (again|over)|take [23]|i meant?|no wait|hang on|messed)\b"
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
    """A word's terms, the same however they are contracted, with small numbers in figures, and none for a filler."""
    text = text.casefold().replace("’", "'")
    for short, long in _SHORT_FORMS.items():
        text = re.sub(short, long, text)
    return tuple(_SAME.get(term, term) for term in terms(text) if term not in _FILLERS)


def is_number(term: str) -> bool:
    return any(map(str.isdigit, term))


def is_decisive(term: str) -> bool:
    return term in _DECISIVE or is_number(term)
