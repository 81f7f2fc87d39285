import pytest

from studiobay.acts.requests import SnapshotRequest
from studiobay.base.problems import Refusal
from studiobay_engine.operations import forks
from studiobay_engine.store import points
from tests.governance.kit import Jot


@pytest.fixture
async def store(open_engine):
    engine = await open_engine(Jot())
    for id in "abc":
        await engine.session("p").call("jot", {"id": id})
    return engine.store


async def revision(store, spelling):
    return (await store.read("p", points.resolve, spelling)).revision


async def test_a_moment_at_either_end_of_time_is_a_point_or_a_refusal(store):
    assert [await revision(store, it) for it in ("9999-12-31T23:59-05:00", "9999-12-31")] == [3, 3]
    with pytest.raises(Refusal, match="did not exist yet"):
        await revision(store, "0001-01-01T00:00+05:00")


async def test_no_snapshot_gets_the_name_of_another_kind_of_point(store):
    for name in "2", " 12 ", "R7", "2031-03-01", "2031-W09-6", "2031-03-01t09:00z":
        with pytest.raises(Refusal, match=r"would be taken for a (revision|date)"):
            forks.snapshot(store, SnapshotRequest(project="p", name=name))
    for name in "take 2", "v2", "before-lunch", "2031-03-01 final":
        forks.snapshot(store, SnapshotRequest(project="p", name=name))
        assert await revision(store, name) == 3


async def test_a_stored_name_that_could_mean_two_points_says_how_to_spell_each(store):
    for name in "1", "3", "40":
        await store.write("p", points.snapshot, name)

    with pytest.raises(Refusal, match=r"`snapshot/1`.*`revision/1`"):
        await revision(store, "1")
    assert [await revision(store, it) for it in ("snapshot/1", "revision/1", "3", "40")] == [3, 1, 3, 3]


async def test_a_runs_own_snapshot_is_not_mistaken_for_one_that_had_its_name(store, open_engine):
    await store.write("p", points.snapshot, "before-lunch")
    await (await open_engine(Jot())).session("p").call("jot", {"id": "d"})

    await store.write("p", points.snapshot_run, "lunch")

    with pytest.raises(Refusal, match=r"`snapshot/before-lunch`.*`revision/4`"):
        await revision(store, "before-lunch")
