from fractions import Fraction

import pytest
from opentimelineio import opentime

from studiobay.video.timecode import Timecode

NTSC = Fraction(30000, 1001)


@pytest.mark.parametrize(
    ("rate", "drop"), [(Fraction(24000, 1001), False), (25, False), (NTSC, False), (NTSC, True), (2 * NTSC, True)]
)
def test_frames_have_the_numbers_that_another_library_gives_them(rate, drop):
    around_minutes = (int(minute * 60 * rate) + step for minute in (1, 2, 9, 10, 11, 61, 1399) for step in range(-6, 7))
    for frame in (0, *around_minutes):
        text = opentime.to_timecode(opentime.RationalTime(frame, float(rate)), float(rate), drop)
        assert str(Timecode.of(frame, rate, drop=drop)) == text
        assert Timecode.parse(text).frame(rate) == frame


def test_it_starts_again_at_midnight():
    assert str(Timecode.of(Timecode(23, 59, 59, 29, True).frame(NTSC) + 1, NTSC, drop=True)) == "00:00:00;00"
