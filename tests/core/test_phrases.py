from fractions import Fraction

import pytest

from studiobay.video.phrases import occurrences, relevance
from studiobay.video.transcript import Word


@pytest.mark.parametrize(
    ("phrase", "said", "found"),
    [
        ("DON'T stop", "I|don’t|— |stop.", [(1, 4)]),
        ("cafe\u0301", "the|Café,|there", [(1, 2)]),
        ("um", "umbrella|drum|um", [(2, 3)]),
        ("well", "well-known", []),
        ("well known", "a|well-known|fact", [(1, 2)]),
        ("no no", "no|no|no", [(0, 2)]),
        ("a part", "apart", []),
        ("世界", "你好|世|界。", [(1, 3)]),
        ("किताब", "कताब|किताब", [(1, 2)]),
    ],
)
def test_a_phrase_is_whole_words_whatever_their_case_and_punctuation(phrase, said, found):
    words = [Word(Fraction(n), Fraction(n + 1), text) for n, text in enumerate(said.split("|"))]
    assert [(part.start, part.stop) for part in occurrences(phrase, words)] == found


def test_a_rare_word_counts_for_more_than_a_common_one():
    both, rare, common, _, neither = relevance("the saga", ["the saga", "a saga", "the end", "the start", "no"])
    assert 1 == both > rare > common > neither == 0
