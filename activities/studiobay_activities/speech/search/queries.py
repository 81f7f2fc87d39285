"""What an English query is about, apart from how it is asked."""

import re

from studiobay.video.phrases import terms

_SMALL_WORDS = frozenset(
    terms(
        "a about after again against all also am an and another any are as at be because been before being between "
        "both but by can could did do does doing down during each for from had has have he her here hers him himself "
        "his how i if in instead into is it its just many me more most my no nor not of off on once only or other our "
        "out over own same she should so some something such than that the their them then there these they this "
        "those through to too under until up very was we were what when where whether which while who whom why will "
        "with would you your yourself"
    )
)
_FRAME = re.compile(
    r"""^(find\ )?(the\ (part|bit|moment|section|passage)\ )?
        ((where|when|what)\ (do\ |does\ |did\ )?(i|we|you|he|she|they|someone)
            \ ((talk|speak|say|said|spoke)(s|ed)?\ about|(mention|discuss)(s|es|ed)?)|about|where|when)
        \ (do\ |does\ |did\ |is\ |are\ )?
     |\ ((comes?|came)\ up|((is|are|was|were)\ )?(mentioned|discussed))\W*$""",
    re.IGNORECASE | re.VERBOSE,
)


def subject_of(query: str) -> str:
    """Of "where the price comes up", "the price". The rest would draw the model to any talk about talking."""
    subject = _FRAME.sub("", " ".join(query.split()))
    return subject if content_words(subject) else query


def content_words(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _SMALL_WORDS]
