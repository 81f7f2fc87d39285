"""Starting the same run twice never runs it twice."""

import asyncio

import pytest

from studiobay.video.plugin import Plugin
from studiobay_client import Refusal
from tests.governance.kit import Announce, Buy, events, told
from tests.support.bay import step


async def test_an_id_is_one_run_for_good(open_bay):
    buy, announce = Buy(), Announce()
    bay = await open_bay(plugin=Plugin(tools=[buy, announce]))
    steps = [step("buy", usd=1), step("announce")]

    at_once = await asyncio.gather(*(bay.run(*steps, id="r", expect="waiting") for _ in range(4)))
    with pytest.raises(Refusal, match="belongs to a run with another input"):
        await bay.start(step("buy"), id="r")
    done = await bay.decide(at_once[0])
    story = await events(bay)

    respelt = {"plan": {"steps": steps}, "on_reject": "compensate", "project": "p"}
    assert await (await bay.workflow("Production", respelt, id="r")).result() == done.model_dump(mode="json")
    assert "another input" in told(await bay.run(step("buy"), id="r", expect="refused"))
    assert await bay.client.run("r").status() == done
    assert (buy.attempts, len(announce.approvals), await events(bay)) == (1, 1, story)


async def test_an_undo_that_is_sent_twice_under_one_id_undoes_once(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[Buy()]))
    await bay.edit(step("buy"), step("buy", id="b"))

    reports = [await (await bay.workflow("Compensation", {"project": "p", "steps": 1}, id="u")).result() for _ in "12"]

    assert reports[0] == reports[1]
    assert await bay.states() == [("buy", "applied"), ("buy", "undone")]
