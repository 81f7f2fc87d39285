from fractions import Fraction

import pytest

from studiobay.video.alignment import words_of
from studiobay.video.nearest import nearest
from studiobay.video.transcript import Word, text_of

SAID = "We run Cuber Netties on a cat. The temporal server holds each work flow, as Shivon said. 今天学习分数。"


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("Kubernetes", ["Cuber Netties"]),
        ("cut", ["cat."]),
        ("every workflow", ["each work flow,"]),
        ("as Siobhan said", ["as Shivon said."]),
        ("学习份数", ["学习分数。"]),
        ("photosynthesis", []),
    ],
)
def test_the_nearest_phrase_is_found_by_its_spelling(phrase, found):
    words = [Word(Fraction(n), Fraction(n + 1), text) for n, text in enumerate(words_of(SAID))]
    assert [text_of(words[part]) for _, part in nearest(phrase, {"a": words})][:1] == found
