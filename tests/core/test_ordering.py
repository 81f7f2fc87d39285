from hypothesis import given, settings
from hypothesis import strategies as st

from studiobay.base.ordering import between


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 50), max_size=50))
def test_a_new_position_falls_in_its_place_and_ties_with_none(places):
    positions = []
    for stamp, place in enumerate(places):
        place %= len(positions) + 1
        low, high = [None, *positions, None][place : place + 2]
        positions.insert(place, between(low, high, stamp))

    assert positions == sorted(set(positions))
