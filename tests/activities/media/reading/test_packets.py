"""A picture's frame rate is its usual pace."""

import random

import pytest

from studiobay_activities.media.reading.packets import read_timings


def jittered(times):
    chance = random.Random(0)
    return [time + chance.uniform(0, 0.005) for time in times]


STEADY = [frame / 30 for frame in range(600)]
CASES = {
    "steady": (STEADY, 30),
    "in milliseconds": ([round(frame * 1.001 / 30, 3) for frame in range(600)], 30 / 1.001),
    "a long first frame": ([0, *(time + 0.023 for time in STEADY[1:])], 30),
    "dropped frames": ([time for frame, time in enumerate(STEADY) if frame % 100 != 50], 30),
    "jitter": (jittered(STEADY), 30),
    "a screen that stands still": ([*STEADY[:300], 14, 15, *(time + 6 for time in STEADY[300:])], 30),
}


@pytest.mark.parametrize(("times", "rate"), CASES.values(), ids=CASES)
def test_the_rate(tmp_path, times, rate):
    (listing := tmp_path / "packets.csv").write_text("".join(f"0,{time:f},{time:f},N/A,K_\n" for time in times))
    assert read_timings(listing, 0)[0].rate == pytest.approx(rate, abs=0.01)
