"""The windows, with a listener that is told what to hear. `test_real_models.py` has Whisper itself."""

from studiobay_activities.speech.utterances import windows, words_in


def test_windows_end_in_pauses_and_leave_long_ones_out():
    speech = [(1, 10), (11, 20), (100, 108), (109, 120)]
    padded = [[utterance.padded for utterance in window] for window in windows(speech, 120.25)]
    assert padded == [[(0.6, 10.5), (10.5, 20.4), (99.6, 108.5)], [(108.5, 120.25)]]
    assert list(windows([], 5)) == []


def test_words_get_the_times_of_the_sound_and_none_reaches_over_a_pause_that_was_left_out():
    (window,) = windows([(0.4, 1), (50.4, 51)], 60)
    words = words_in(window, lambda parts: [(0.4, 1, " one"), (1, 2.4, " two")])
    assert [(round(start, 2), round(end, 2)) for start, end, _ in words] == [(0.4, 1), (50, 51)]


def test_speech_that_was_passed_over_is_heard_again_by_itself():
    (window,) = windows([(0.4, 1.2), (2, 2.8)], 4)
    asked = []

    def hear_it_once(parts):
        asked.append(len(parts))
        return [(0.4, 1.2, " again")]

    assert [round(start, 2) for start, _, _ in words_in(window, hear_it_once)] == [0.4, 2]
    assert asked == [2, 1, 1]


def test_all_that_follows_is_heard_again_when_the_listener_stops_at_another_voice():
    (window,) = windows([(second + 0.4, second + 1.1 + second / 100) for second in range(0, 20, 2)], 20)

    def stop_at_the_second(parts):
        heard = parts[:1] if parts[0][0] < 1 else parts
        return [(start + 0.4 - parts[0][0], end - 0.4 - parts[0][0], " word") for start, end in heard]

    assert len(words_in(window, stop_at_the_second)) == 10


def test_two_attempts_that_one_word_straddles_are_heard_apart():
    (window,) = windows([(0.4, 1.2), (1.8, 2.6)], 3)
    answers = iter(
        [[(0.4, 0.8, " it"), (0.8, 2.3, " should"), (2.3, 2.6, " cut")], [(0.4, 1.2, " a")], [(0.3, 1.1, " b")]]
    )
    assert [text for _, _, text in words_in(window, lambda parts: next(answers))] == [" a", " b"]


def test_speech_that_never_gives_words_is_given_up():
    (window,) = windows([(second, second + 0.8) for second in range(25)], 25)
    asked = []
    assert words_in(window, lambda parts: asked.append(parts) or []) == []
    assert len(asked) == 7
