"""Agents that were given no budget still cannot spend without end."""

from studiobay_activities.models import exchange
from tests.support.models import ACCEPT, call, loop

TRIMS = [call("trim_clip", clip="a", end=2 - tenths / 10) for tenths in range(1, 9)]


async def test_agents_pause_for_a_yes_each_time_that_they_have_spent_the_default(open_bay, model, first_cut):
    bay = await open_bay(model.settings("max_output_tokens = 16") + "[rules]\nagent_budget_usd = 0.025")
    model.script(worker=[*TRIMS, "Done."], reviewer=[ACCEPT])
    status, spent_at_gates = await bay.run(*first_cut(bay), loop(), expect="waiting"), [0]

    while status.gates:
        assert "need a yes for each $0.0" in status.gates[0].reason
        assert 0 < model.served_usd - spent_at_gates[-1] <= 0.025
        spent_at_gates.append(model.served_usd)
        status = await bay.decide(status)

    assert status.state == "completed"
    assert 2 < len(spent_at_gates) < len(model.requests)


async def test_a_budget_takes_the_place_of_the_default(open_bay, model, first_cut):
    bay = await open_bay(model.settings() + "[rules]\nagent_budget_usd = 0")
    model.script(worker=["Done."], reviewer=[ACCEPT])

    assert (await bay.edit(*first_cut(bay), loop(budget_usd=5))).spent_usd > 0


async def test_a_model_with_no_price_pauses_after_so_many_requests(open_bay, model, first_cut, monkeypatch):
    monkeypatch.setattr(exchange, "_UNPRICED_REQUESTS", 3)
    bay = await open_bay(model.settings(priced=False))
    model.script(worker=[*TRIMS[:3], "Done."], reviewer=[ACCEPT])

    status = await bay.run(*first_cut(bay), loop(), expect="waiting")

    assert len(model.requests) == 3
    assert (await bay.decide(status)).state == "completed"
