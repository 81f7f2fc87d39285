"""A thing outside has one order of acts, across all projects."""

import asyncio

import pytest

from studiobay.acts.calls import BusyOutside
from studiobay_engine.store import outside
from tests.governance.kit import told
from tests.support.trouble import Notice


@pytest.fixture
def notice():
    return Notice()


@pytest.fixture
async def engine(open_engine, notice):
    return await open_engine(notice)


@pytest.fixture
async def turned_away(monkeypatch):
    """Set once an act has been told to wait for another project's."""
    event, loop, await_turn = asyncio.Event(), asyncio.get_running_loop(), outside.await_turn

    def noting(tx, names):
        try:
            return await_turn(tx, names)
        except BusyOutside:
            loop.call_soon_threadsafe(event.set)
            raise

    monkeypatch.setattr(outside, "await_turn", noting)
    return event


async def test_an_undo_under_another_projects_act_is_a_conflict_until_that_is_undone(engine, notice):
    p, q = engine.session("p"), engine.session("q")
    for session, args in (p, {}), (q, {}), (q, {"board": "porch"}):
        await session.call("notice", args)

    for dry_run in True, False:
        assert "entry 1 of q (wrote hello) came later and also uses board hall" in told(await p.undo(dry_run=dry_run))
    assert notice.boards["hall"] == "hello"

    assert [(await it.undo(entry=1)).state for it in (q, p)] == ["completed"] * 2
    assert notice.boards == {"hall": None, "porch": "hello"}


async def test_an_act_that_is_redone_is_the_latest(engine, notice):
    p, q = engine.session("p"), engine.session("q")
    await p.call("notice", {"text": "p"})
    await p.undo()
    await q.call("notice", {"text": "q"})
    await p.redo()

    assert "entry 1 of p" in told(await q.undo())
    await p.undo()
    assert notice.boards == {"hall": "q"}


async def test_what_was_skipped_is_still_there_and_only_a_skip_gets_past_it(engine, notice):
    p, q = engine.session("p"), engine.session("q")
    await p.call("notice", {"text": "p"})
    await q.call("notice", {"text": "q"})
    await q.undo(skip=1, reason="it is read already")

    assert "--skip 1" in told(await p.undo())
    assert ((await p.undo(skip=1, reason="likewise")).state, notice.boards) == ("completed", {"hall": "q"})


@pytest.mark.parametrize(("method", "restored"), [("run", "p"), ("undo", None)])
async def test_an_act_waits_for_another_projects_that_is_under_way(engine, notice, turned_away, method, restored):
    p, q = engine.session("p"), engine.session("q")

    async def first():
        await p.call("notice", {"text": "p"})
        return method == "undo" and await p.undo()

    reached, go_on = notice.stall(method)
    async with asyncio.TaskGroup() as group:
        group.create_task(first())
        await reached.wait()
        group.create_task(q.call("notice", {"text": "q"}))
        await turned_away.wait()
        go_on.set()

    assert notice.boards == {"hall": "q"}
    await q.undo()
    assert notice.boards == {"hall": restored}


async def test_an_inverse_is_made_anew_if_another_project_got_in_before_it_was_journaled(engine, notice):
    p, q = engine.session("p"), engine.session("q")
    reached, go_on = notice.stall("prepare")
    slow = asyncio.create_task(p.call("notice", {"text": "p"}))
    await reached.wait()
    await q.call("notice", {"text": "q"})
    go_on.set()
    await slow

    await p.undo()

    assert notice.boards == {"hall": "q"}
