from fractions import Fraction

import pytest

from studiobay.base.times import clock, nearest_frame, parse_seconds, standard_rate


@pytest.mark.parametrize("spelling", [90.5, "90.5", " 90.50 ", "90.5s", "90.5 S", "1:30.5", "01:30.500", "0:01:30.5"])
def test_every_spelling_of_a_time_is_the_same_exact_time(spelling):
    assert parse_seconds(spelling) == Fraction(181, 2)


@pytest.mark.parametrize(
    "spelling", ["", "1:60", "1:60:00", "1,5", "-1", -1, True, float("nan"), "1e3", "٣", 1e9, None]
)
def test_what_is_ambiguous_or_impossible_is_refused(spelling):
    with pytest.raises(ValueError, match=r"time|colon"):
        parse_seconds(spelling)


@pytest.mark.parametrize("text", ["0:00", "0:04", "0:59.99", "1:02.5", "10:00", "1:00:00"])
def test_the_clock_writes_what_it_reads(text):
    assert clock(parse_seconds(text)) == text


def test_times_round_to_the_nearest_frame_and_rates_to_a_standard_one():
    assert [nearest_frame(parse_seconds(time), Fraction(30)) for time in (0.1, 0.116, 0.117, 0.15)] == [3, 3, 4, 5]
    assert [standard_rate(Fraction(rate)) for rate in ("29.96", "30.2", "1000")] == [Fraction(30000, 1001), 30, 60]
