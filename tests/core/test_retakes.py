from fractions import Fraction

import pytest

from studiobay.video.alignment import words_of
from studiobay.video.retake_words import is_in_english
from studiobay.video.retakes import alike_sentences, find_retakes
from studiobay.video.transcript import Transcript, Word


def spoken(text):
    """`|` is a pause of a second, `||` one of a minute, and `@` before a name gives the speaker."""
    words, at, speaker = [], Fraction(0), None
    for word in words_of(text.replace("<", "").replace(">", "")):
        if word.strip().startswith("@"):
            speaker = word.strip()
        elif word.strip() in ("|", "||"):
            at += 1 if word.strip() == "|" else 60
        else:
            words.append(Word(at, at := at + Fraction(1, 3), word, speaker=speaker))
    return words


def marked(words):
    texts = [word.text for word in words]
    for retake in find_retakes(words, Fraction(10)):
        first = texts[retake.start]
        texts[retake.start] = f"{first[: -len(first.lstrip())]}<{first.lstrip()}"
        texts[retake.stop - 1] += ">"
    return "".join(texts).split()


@pytest.mark.parametrize(
    "text",
    [
        "Hi. <The legs are made of oak.> The legs are made of oak. Bye.",
        "<Today we are going to> Today we are going to build a bench.",
        "<Today we're going to.> Today we are going to build a bench.",
        "<So, today we build a bench.> So, today we build a bench.",
        "<so today we build> so today we build a bench",
        "<Today we build a small bench.> So today we build a small bench.",
        "<Now we,> <now we drill the,> now we drill the holes.",
        "<Leave it on overnight.> <Leave it on overnight.> Leave it on overnight.",
        "<Leave it on overnight.> <Leave it—> Leave it on overnight.",
        "Wipe it off, <leave the clamps on overnight.> Leave the clamps on overnight.",
        "<We—> We drill the holes.",
        "<It should cut bas-> It should cut based on my volume.",
        "<When the time reach.> When the time reaches 40, stop.",
        "<We cut it from pine—> we cut it from oak.",
        "And then <we go to the> we go to the shop.",
        "<A little glue goes a long way.> A little glue goes a really long way.",
        "<If the bench rocks on the.> If the bench rocks on the floor, sand it.",
        "<Melt the butter in a.> Melt the butter in a pan.",
        "<The frame should,> the frame should stand.",
        "<This is point A.> This is point A.",
        "<I write it in C++ at -5.> I write it in C++ at -5.",
        "<The legs are cut from oak. Sorry, I mean,> the legs are cut from ash.",
        "<It is forty inches long.> It is 40 inches long.",
        "<Welcome back to my work shop today.> Welcome back to my workshop today.",
        "<Measure it, um, twice. Uh,> Measure it twice.",
        "<Measure each piece twice. Sorry, let me say that again.> Measure each piece twice.",
        "<Measure each piece twice. Sorry, the dog barked.> Measure each piece twice.",
        "<Measure each piece twice. One more time.> Measure each piece twice.",
        "<Welcome back. Oops.> Welcome back.",
        "<The legs are 30 inches long. Sorry.> The legs are 40 inches long.",
        "<These legs are cut from oak. Let me try that again.> All four legs are cut from solid oak.",
        "<Take a plank. Cut it in half.> Take a plank. Cut it in half.",
        "<Die Beine sind aus Eiche.> Die Beine sind aus Eiche.",
        "<今天我们来学习分数。>今天我们来学习分数。",
        "@ann <The legs are made of oak.> | The legs are made of oak. @bob Are they?",
    ],
)
def test_every_attempt_but_the_last_goes(text):
    assert marked(spoken(text)) == [word for word in text.split() if word[0] not in "@|"]


@pytest.mark.parametrize(
    "text",
    [
        "This is very, very important.",
        "No, no, no, no. Thank you, thank you so much. Bye bye.",
        "It went on again and again and again and again.",
        "He had had enough. I know that that is so.",
        "It was a long time, a long time ago.",
        "The front legs are 40 inches long. The front legs are 30 inches long.",
        "Turn the handle on the door to the left. Turn the handle on the door to the right.",
        "You should always sand along the grain of the wood. You should never sand along the grain of the wood.",
        "You can use this glue on the outside of the house. You can't use this glue on the outside of the house.",
        "The answer to it is twenty. The answer to it is twenty five.",
        "This is a car. This is a carpet.",
        "This is a cat. This is a cats.",
        "I walk to school each day. I walked to school each day.",
        "Press the red button. Press the red button again.",
        "We shall fight on the beaches, we shall fight on the hills.",
        "We went to the old mill. The old mill was shut.",
        "It is a mill called the old mill. Called the old way, it stuck.",
        "It works. It works on Linux.",
        "It costs ten dollars? It costs ten dollars.",
        "Call 5 5 1 2 9. 5 5 1 2 9.",
        "Lift your left arm. Do it again. Lift your right arm.",
        "We lost the game. I am sorry. We lost the cup.",
        "@ann The legs are made of oak. @bob The legs are made of oak.",
        "@ann The legs are made of oak. @bob Sorry? @ann The legs are made of oak.",
        "Measure twice and cut once. || Measure twice and cut once.",
        "Measure twice and cut once. My father told me so. Measure twice and cut once.",
        "我们研究研究。谢谢谢谢。",
        "Some people can. Some people can't.",
        "Some people can, some people can't.",
        "Sometimes it is. Sometimes it isn't.",
        "This is point A. This is point B.",
        "This is point B. This is point A.",
        "this is point a. this is point b.",
        "This is point A... This is point B.",
        "Here is option A, here is option B.",
        "That is what we have. That is what we have lost.",
        "What is it for? What is it for in the end?",
        "I love the work. I love the work ethic of this team.",
        "If it rains we stay. If it rains we stay inside.",
        "It was a great year. I mean we doubled revenue and hired ten people. It was a great year.",
        "Stir it all well. Take two eggs. Stir it all well.",
        "It was a great year. Sorry to those who left. It was a great year.",
        "The first version was slow. I mean, the second version was slow too.",
        "You can take the train to work. I mean, you can take the bus to work.",
        "Ich habe das Buch gestern gelesen. Ich habe das Buch gestern nicht gelesen.",
        "The left side of the equation is positive. The left side of the equation is almost positive.",
        "Salt water boils at sea level when heated. Water boils at sea level when heated.",
        "The answer is 5. The answer is -5.",
        "The answer is -5. The answer is 5.",
        "The price of this thing went up by 1.5. The price of this thing went up by 15.",
        "So then we write x + y here. So then we write x - y here.",
        "So then we write x - y here. So then we write x + y here.",
        "I learned to program in C. I learned to program in C++.",
        "I learned to program in C, I learned to program in C++.",
        "I learned to program in C#. I learned to program in C.",
    ],
)
def test_what_may_be_meant_stays(text):
    assert find_retakes(spoken(text), Fraction(10)) == []


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("Ich rufe dich morgen früh an. Ich rufe dich morgen früh nicht an.", []),
        ("Er kommt um acht Uhr nach Hause. Er kommt acht Uhr nach Hause.", []),
        ("Die Beine sind aus Eiche. Ähm, die Beine sind aus Eiche.", [0]),
        ("Die Beine sind— Die Beine sind aus Eiche.", [0]),
    ],
)
def test_a_word_of_another_language_is_not_taken_for_the_english_one(text, cut):
    words = spoken(text)
    assert [it.start for it in find_retakes(words, Fraction(10), not_english=range(len(words)))] == cut


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [("en-GB", "Hi.", True), ("de", "the end", False), ("und", "Cut the legs.", True), ("und", "Was ist das?", False)],
)
def test_a_transcript_that_names_no_language_is_judged_by_its_words(language, text, expected):
    assert is_in_english(Transcript(language, spoken(text))) == expected


def test_each_attempt_is_told_apart_and_names_the_one_that_stays():
    found = find_retakes(spoken("Leave it on overnight. Leave it— Leave it on overnight."), Fraction(10))
    assert [(it.start, it.stop, it.kept, it.kind) for it in found] == [(0, 4, 6, "repeat"), (4, 6, 6, "false_start")]


def test_sentences_that_differ_in_a_word_are_pointed_out():
    words = spoken("Hello there. Turn it to the left. Turn it to the right.")
    assert list(alike_sentences(words)) == [(slice(2, 7), slice(7, 12))]
