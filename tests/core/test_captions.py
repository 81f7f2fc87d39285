from fractions import Fraction
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from studiobay.video.captions import CaptionStyle, set_in_cues
from studiobay.video.transcript import Said, Word


def spoken(texts, each=Fraction(3, 10)):
    return [Said(Word(n * each, (n + 1) * each, text), "a", n) for n, text in enumerate(texts)]


def texts(sentence, **style):
    said = spoken(f" {word}" for word in sentence.split())
    return [cue.text for cue in set_in_cues(said, CaptionStyle(**style), Fraction(1000))]


def test_a_cue_ends_with_its_sentence_and_its_lines_are_even():
    assert texts("Hello. This sentence is a little too long for a single line.") == [
        "Hello.",
        "This sentence is a little\ntoo long for a single line.",
    ]


def test_a_long_sentence_breaks_at_a_comma():
    assert texts("When the timer has fired, the workflow wakes and goes on", lines=1) == [
        "When the timer has fired,",
        "the workflow wakes and goes on",
    ]


def test_an_accent_counts_once_however_it_is_encoded():
    assert len(texts("e\u0301te\u0301 de\u0301ja\u0300", line_length=8, lines=1)) == 1


def test_wide_characters_count_twice():
    cues = set_in_cues(spoken("一二三四五六七八九十"), CaptionStyle(line_length=10), Fraction(1000))
    assert [cue.text for cue in cues] == ["一二三四五\n六七八九十"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("ab,.", min_size=1, max_size=10), max_size=60), st.integers(10, 42), st.integers(1, 3))
def test_every_word_is_shown_once_in_order_and_within_the_limits(words, line_length, lines):
    said = spoken(f" {word}" for word in words)
    until = len(words) * Fraction(3, 10)
    cues = set_in_cues(said, CaptionStyle(line_length=line_length, lines=lines), until)
    assert [word for cue in cues for word in cue.text.split()] == words
    assert all(first.end <= second.start for first, second in pairwise(cues))
    for cue in cues:
        assert cue.start < cue.end <= until
        assert len(cue.text.split("\n")) <= lines
        assert max(map(len, cue.text.split("\n"))) <= line_length
