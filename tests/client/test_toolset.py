"""A Pydantic AI agent on a session. The model is a scripted stand-in on loopback."""

import json

import pytest
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from studiobay_activities.models.roles import ROLES
from studiobay_client.toolset import SessionToolset
from tests.support.models import ScriptedModel, call
from tests.support.reversal import SLOW_FRAMES, clips


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


def agent_on(session, model):
    provider = OpenAIProvider(base_url=f"{model.url}/v1", api_key="none")
    instructions = ROLES["worker"].instructions  # The stand-in finds its script by them.
    return Agent(
        OpenAIChatModel("local", provider=provider), system_prompt=instructions, toolsets=[SessionToolset(session)]
    )


async def test_it_edits_in_order_sees_and_asks_for_a_yes_that_it_cannot_give(bay, model):
    await bay.edit(SLOW_FRAMES)
    cards = [call("add_title_card", text=name, id=name) for name in "abc"]
    mistakes = [call("trim_clip", clip="z", end=end) for end in (1, 2)]
    last = [call("look", at=[1]), call("render", preset="draft"), call("publish", channel="local")]
    model.script(worker=[cards, *mistakes, call("undo"), *last, "It waits for you."])

    async with bay.client.session("p", actor="bot", agent=True) as session:
        result = await agent_on(session, model).run("Make three cards.")

    (waiting,) = await bay.client.runs(waiting=True)
    heard = json.dumps(model.requests[-1].body)
    assert (result.output, await clips(bay), bay.published()) == ("It waits for you.", [("a", 3), ("b", 3)], [])
    assert waiting.run in heard and "no clip `z`" in heard and "data:image/jpeg" in heard and "Cut on words" in heard
    assert waiting.gates[0].digest not in heard and waiting.gates[0].review_url[-20:] not in heard


async def test_a_history_that_is_taken_up_again_doubles_no_edit(bay, model):
    card = call("add_title_card", text="a")
    model.script(worker=[card, "Done.", "Done.", card, "Done."])
    async with bay.client.session("p", agent=True, envelope=["add_title_card"]) as session:
        agent = agent_on(session, model)
        up_to_its_call = (await agent.run("Add a card.")).all_messages()[:2]

        await agent.run(message_history=up_to_its_call)
        assert len(await clips(bay)) == 1
        await agent.run("Add a card.")

    assert len(await clips(bay)) == 2
    assert set(model.requests[0].tools) == {"add_title_card", "undo", "redo", "log", "status"}


async def test_a_session_without_the_rules_for_agents_is_refused(bay):
    with pytest.raises(ValueError, match="agent=True"):
        SessionToolset(bay.client.session("p"))
