import numpy as np
import pytest

from studiobay_activities.speech.word_lag import WordLag

RATE = 16_000


@pytest.mark.parametrize(("words", "early", "found"), [(40, 0.08, 0.08), (40, -0.03, -0.03), (10, 0.08, 0)])
def test_the_lag_is_where_the_sound_dips_between_words_once_there_are_enough(words, early, found):
    time = np.arange(words * RATE // 2) / RATE
    sound = (np.sin(2 * np.pi * 300 * time) * np.abs(np.sin(2 * np.pi * time))).astype(np.float32)
    lag = WordLag()
    lag.note([(number / 2 - early, (number + 1) / 2 - early, " word") for number in range(words)], sound, RATE)
    assert lag.seconds == pytest.approx(found, abs=0.011)
