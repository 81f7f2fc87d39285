import pytest

from studiobay_activities.speech.inventions import Segment, is_invented

PARTS = [(10, 13), (50, 53)]
SPEECH = [(0, 5), (10.4, 12.6), (50.4, 52.6), (60, 65)]


@pytest.mark.parametrize(
    ("heard_from", "start", "end", "words", "probability", "expected"),
    [
        pytest.param(0, 0.4, 2.6, 12, 0.9, False, id="fast speech"),
        pytest.param(0, 0.4, 2.6, 6, 0.3, False, id="unclear speech"),
        pytest.param(0, 0.4, 0.4, 1, 0.2, False, id="a filler with no time"),
        pytest.param(2.6, 3.4, 5.6, 6, 0.9, False, id="speech after the first hearing stopped"),
        pytest.param(5.4, 5.4, 6, 5, 0.9, True, id="the silence after the last word"),
        pytest.param(0, 5.4, 5.6, 9, 0.9, True, id="more words than fit"),
        pytest.param(0, 0.4, 0.8, 1, 0.01, True, id="a wild guess"),
    ],
)
def test_words_are_refused_where_none_can_have_been_said(heard_from, start, end, words, probability, expected):
    step = (end - start) / words
    heard = [(start + at * step, start + (at + 1) * step, " word") for at in range(words)]
    assert is_invented(Segment(heard_from, heard, [probability] * words), PARTS, SPEECH) == expected
