from hypothesis import given, settings
from hypothesis import strategies as st

from studiobay.acts.footprint import EVERYTHING, Footprint, overlap
from studiobay.acts.project import Project
from studiobay.video.clips import Clip


def clip(position):
    return Clip(asset="a", start=0, end=1, rate=30, position=(position,))


def draft():
    return Project("p", 0, {}, Footprint(writes=(EVERYTHING,)))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from("abcde"), st.none() | st.integers(0, 3))))
def test_the_order_that_is_kept_up_is_the_order_of_all(writes):
    project = draft()
    for id, position in writes:
        project.remove(Clip, id) if position is None else project.put(clip(position), id)
        assert project.peek_order(Clip) == [(one.position, id) for id, one in project.all(Clip).items()]


def test_a_free_id_passes_over_those_that_are_taken_and_stays_free_until_it_is_used():
    project = draft()
    for id in ("a", "a-3"):
        project.put(clip(0), id)
    assert project.free_id(Clip, "a") == project.free_id(Clip, "a") == "a-2"
    project.put(clip(0), "a-2")
    assert (project.free_id(Clip, "a"), project.free_id(Clip, "b")) == ("a-4", "b")


def test_footprints_are_compared_without_trying_every_pair():
    compared = 0

    class Key(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            nonlocal compared
            compared += 1
            return super().__eq__(other)

    clips, titles = ([Key(f"{kind}/{number}") for number in range(200)] for kind in ("clip", "title"))

    assert overlap(clips, titles) is None
    assert overlap([*titles, "clip/*"], clips) == "clip/0"
    assert compared < 200
