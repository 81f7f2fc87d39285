from fractions import Fraction

import pytest

from studiobay.video.alignment import Stretch
from studiobay_activities.speech.subtitles.origin import follows_timecode


@pytest.mark.parametrize(
    ("starts", "seconds", "timecode", "follows"),
    [
        pytest.param([3605, 4000], 7200, 3600, True, id="both fit, and the timecode explains a silent hour"),
        pytest.param([700, 900], 7200, 10, False, id="both fit, and it explains nothing"),
        pytest.param([5, 3605, 7000], 7200, 3600, False, id="cues come before it"),
        pytest.param([12, 65], 60, 10, True, id="only it fits"),
        pytest.param([0, 36001, 36002], 60, 36000, True, id="a title cue at zero"),
        pytest.param([3605], 60, 36000, False, id="neither fits"),
    ],
)
def test_the_timecode_is_followed_where_it_fits_better(starts, seconds, timecode, follows):
    stretches = [Stretch(Fraction(start), Fraction(start + 1), "a") for start in starts]
    assert follows_timecode(stretches, Fraction(seconds), Fraction(timecode)) == follows
