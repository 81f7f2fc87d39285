from fractions import Fraction

import pytest

from studiobay.video.corrections import corrected, crosses_a_break, mentions
from studiobay.video.transcript import Transcript, Word


def mended(said, text, to, orders=()):
    """The nth word is said from n to n + ½. `|` parts words that no space does."""
    texts = said.split("|") if "|" in said else [f" {word}" for word in said.split()]
    words = [Word(Fraction(n), n + Fraction(1, 2), word) for n, word in enumerate(texts)]
    return corrected(Transcript("en", words), mentions(text, to, words, orders), text, to)[0].words


@pytest.mark.parametrize(
    ("said", "text", "to", "expected"),
    [
        ("Use Cooper, Netties. Cooper Netties!", "cooper netties", "Kubernetes", "Use Kubernetes. Kubernetes!"),
        ("Use Cooper Netties. It", "Cooper Netties.", "Kubernetes", "Use Kubernetes. It"),
        ('He said "alot", twice', "alot", "a lot", 'He said "a lot", twice'),
        ("Their it is. Go their.", "their", "there", "There it is. Go there."),
        ("Eye phone sales", "eye phone", "iPhone", "iPhone sales"),
        ("In Paris, we sea it", "in paris we sea", "in paris we see", "In Paris, we see it"),
        ("Well, sea, it works", "well sea it", "well see it", "Well, see, it works"),
        ("Let's eat, grandma", "eat, grandma", "eat grandma", "Let's eat grandma"),
        ("Is it so. Yes", "so", "so?", "Is it so? Yes"),
        ("Ask Dr. Lee", "Dr.", "Dr", "Ask Dr Lee"),
        ("I like see, too", "see", "C++", "I like C++, too"),
        ("Up 50%.", "50", "15", "Up 15%."),
        ("Up 50%.", "50%", "15 percent", "Up 15 percent."),
        ("It is $50.", "50", "$15", "It is $15."),
        ("C and C++ and C#.", "C#", "F#", "C and C++ and F#."),
        ("C and C++ and C#.", "C++", "Go", "C and Go and C#."),
        ("C, C++ and C#", "c", "Go", "Go, C++ and C#"),
        ("C++ or C#", "C", "C++", "C++ or C#"),
        ("5 not -5", "-5", "-6", "5 not -6"),
        ("5 not -5", "-5", "5", "5 not 5"),
        ("5 not -5", "5", "6", "6 not -5"),
        ("50 or $50 or 50%", "$50", "$15", "50 or $15 or 50%"),
        ("50 or $50 or 50%", "50", "15", "15 or $15 or 15%"),
        ("x + y or x - y", "x + y", "a + b", "a + b or x - y"),
        (" x +| y", "x", "z", "z + y"),
        ("Oh darn.", "darn", "****", "Oh ****."),
        ("we're were", "were", "where", "we're where"),
        ("See its fine", "its", "it's", "See it's fine"),
        ("I don’t go", "don't", "do not", "I do not go"),
        ("Jon's Jon-like Jonas Jon", "Jon", "John", "John's John-like Jonas John"),
        ("Don don't", "Don", "Dawn", "Dawn don't"),
        ("a well-known well", "well", "wall", "a well-known wall"),
        ("Studio Bay and Bay", "Bay", "Studio Bay", "Studio Bay and Studio Bay"),
        ("see the the cat", "the the", "the", "see the cat"),
        ("Yes ha ha ha", "ha", "ho", "Yes ho ho ho"),
        ("你好|视界。", "视界", "世界", "你好世界。"),
        ("我在|见他，|再在在", "在", "再", "我再见他，再再再"),  # noqa: RUF001
        ("สวัส|ดีคับ", "คับ", "ครับ", "สวัสดีครับ"),
    ],
)
def test_the_words_change_and_what_is_around_them_stays(said, text, to, expected):
    assert "".join(word.text for word in mended(said, text, to)).strip() == expected


@pytest.mark.parametrize(
    ("text", "to", "times"),
    [
        ("two six", "too sick", [(0, 0.5), (1, 1.5), (2, 2.5), (3, 3.5)]),
        ("two six", "twenty", [(0, 0.5), (1, 2.5), (3, 3.5)]),
        ("two six", "aa bb cc dd", [(0, 0.5), (1, 1.25), (1.25, 1.5), (2, 2.25), (2.25, 2.5), (3, 3.5)]),
        ("one two six ten", "one two sex six ten", [(0, 0.5), (1, 1.5), (2, 2.25), (2.25, 2.5), (3, 3.5)]),
    ],
)
def test_new_words_have_the_times_of_the_old_and_none_is_put_in_a_pause(text, to, times):
    assert [(word.start, word.end) for word in mended("one two six ten", text, to)] == times


def test_a_phrase_that_a_cut_has_joined_is_mended_around_what_was_cut():
    words = mended("studio um bay rocks", "studio bay", "StudioBay", orders=[[0, 2, 3]])
    assert [(word.text, word.start, word.end) for word in words[:2]] == [(" StudioBay", 0, 0.5), (" um", 1, 1.5)]
    assert len(words) == 3


@pytest.mark.parametrize(("start", "speaker", "crosses"), [(2, "ann", False), (3, "ann", True), (2, "bob", True)])
def test_a_long_pause_and_another_speaker_are_breaks(start, speaker, crosses):
    words = [Word(0, 1, " studio,", speaker="ann"), Word(start, start + 1, " bay", speaker=speaker)]
    (mention,) = mentions("studio bay", "StudioBay", words)
    assert crosses_a_break(mention, "studio bay", words) == crosses
