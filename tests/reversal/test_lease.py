"""One writer at a time, and what becomes of a gate when another gets in."""

import asyncio

import pytest

from tests.support.bay import DRAFT, PUBLISH, eventually
from tests.support.reversal import SLOW_FRAMES, card, clips, pin, trim


async def test_a_second_run_and_an_undo_wait_their_turn_and_say_for_whom(bay, tool):
    tool.acting.close()
    first = await bay.start(pin(), card("a"), id="first")
    await tool.acting.reached.wait()
    second = await bay.start(card("b"), card("c"))

    async def behind():
        return (await second.status()).waiting_for

    assert await eventually(behind) == "first"
    undo = asyncio.create_task(bay.client.undo("p"))
    await bay.edit(card("a"), project="another")
    assert await clips(bay) == []
    tool.acting.open()

    assert [(await run.result()).state for run in (first, second)] == ["completed", "completed"]
    assert [act.entry for act in (await undo).acts] == [4]
    assert await clips(bay) == [("a", 4), ("b", 4)]


@pytest.mark.parametrize("change", ["edit", "undo", "walkback"])
async def test_a_change_under_an_open_gate_supersedes_the_run(bay, change):
    waiting = await bay.run(SLOW_FRAMES, card("a"), DRAFT, PUBLISH, expect="waiting")

    changes = {
        "edit": lambda: bay.edit(trim("a", 1)),
        "undo": lambda: bay.client.undo("p"),
        "walkback": lambda: bay.client.walkback("p", "1"),
    }
    await changes[change]()
    changed = await bay.digest()

    assert (await bay.client.run(waiting.run).result()).state == "superseded"
    assert not (await bay.client.run(waiting.run).decide(waiting.gates[0], "approve", by="editor")).counted
    assert (bay.published(), await bay.digest()) == ([], changed)


async def test_a_snapshot_a_fork_and_a_dry_run_leave_the_gate_open(bay):
    waiting = await bay.run(SLOW_FRAMES, card("a"), DRAFT, PUBLISH, expect="waiting")

    await bay.client.snapshot("p", "shown")
    await bay.client.fork("p", "q")
    await bay.client.undo("p", dry_run=True)

    assert (await bay.decide(waiting)).state == "completed"
