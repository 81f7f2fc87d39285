from fractions import Fraction

from studiobay.video.alignment import Stretch, clear_of, fitted, read_aloud, spread
from studiobay.video.transcript import Word


def exact(*pairs):
    return [(Fraction(str(start)), Fraction(str(end))) for start, end in pairs]


def times(words):
    return [(word.start, word.end) for word in words]


def test_words_share_only_the_time_in_which_there_is_sound():
    words = list(spread(Stretch(Fraction(0), Fraction(10), " one two six ten"), exact((2, 8))))
    assert times(words) == exact((0, 1), (1, 2), (8, 9), (9, 10))
    assert [word.start_guessed for word in words] == [False, True, True, True]


def test_estimated_words_move_out_of_a_silence_once_and_other_cues_stay():
    cues = [Stretch(Fraction(start), Fraction(start + 10), " one two six ten", start) for start in (0, 10)]
    even, silences = [word for cue in cues for word in spread(cue, [])], exact((2, 8))
    moved = list(clear_of(silences, even))
    assert moved == [*spread(cues[0], silences), *even[4:]]
    assert list(clear_of(silences, moved)) == moved


def test_text_without_spaces_is_parted_by_character():
    assert [word.text for word in spread(Stretch(Fraction(0), Fraction(3), "你好。ok"), [])] == ["你", "好。", "ok"]


def test_a_sentence_that_is_read_aloud_ends_at_the_pause_however_fast_it_went():
    words = list(read_aloud("One two. Six ten.", Fraction(10), exact((3.5, 4.5))))
    assert words[1].end == Fraction("3.5")
    assert words[2].start == Fraction("4.5")


def test_heard_words_give_up_a_pause_and_reach_to_the_edge_of_one():
    heard = [Word(*span, " a") for span in exact((0, 1.5), (1.5, 1.8), (5.2, 6))]
    assert times(fitted(heard, exact((0, 1), (2, 5)))) == exact((1, 1.5), (1.5, 2), (5, 6))


def test_sound_that_no_word_claims_goes_mostly_to_the_next_one():
    heard = [Word(*span, " a") for span in exact((0, 1), (1.2, 1.3), (3, 4))]
    assert times(fitted(heard, [])) == exact((0, 1.06), (1.06, 1.3), (3, 4))
