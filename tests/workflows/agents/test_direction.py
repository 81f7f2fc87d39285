"""A person steers the agents: by their settings, at their gates, and by answering their questions."""

import json

import pytest

from studiobay.video.plugin import Plugin
from tests.support.bay import step
from tests.support.models import ACCEPT, AskBeforeRemoving, answer, call, loop

CUT = [step("ingest", src="a.mp4"), step("assemble")]
CARD = step("add_title_card", text="Welcome", seconds=1)


async def test_each_role_has_its_model_and_the_house_style(open_bay, model, first_cut):
    roles = '[model.worker]\ninstructions = "Never cut a joke."\n[model.reviewer]\nname = "larger"'
    bay = await open_bay(model.settings('instructions = "We are a calm show."') + roles)
    model.script(worker=["Done."], reviewer=[ACCEPT])

    await bay.edit(*first_cut(bay), loop(budget_usd=1))

    (worker, of_worker), (reviewer, of_reviewer) = (
        (it.body["model"], it.body["messages"][0]["content"]) for it in model.requests
    )
    assert (worker, reviewer) == ("scripted", "larger")
    assert of_worker.endswith("We are a calm show.\n\nNever cut a joke.")
    assert of_reviewer.endswith("We are a calm show.")


async def test_a_declined_call_is_not_carried_out_and_the_agent_reads_why(open_bay, model, first_cut):
    bay = await open_bay(model.settings(), plugin=Plugin(guards=[AskBeforeRemoving()]))
    calls = [call("remove_clip", clip="a"), call("trim_clip", clip="a", end=1)]
    model.script(worker=[calls, "Done."], reviewer=[ACCEPT])
    waiting = await bay.run(*first_cut(bay), loop(), step("remove_clip", clip="a"), expect="waiting")

    at_the_plans_own = await bay.decide(waiting, "decline", reason="Only trim it")

    assert "Only trim it" in model.asked("worker")[1].replies[0]
    assert [tool for tool, _ in await bay.states()] == ["ingest", "assemble", "trim_clip"]
    assert [it.gates[0].choices for it in (waiting, at_the_plans_own)] == [
        ("approve", "decline", "reject"),
        ("approve", "reject"),
    ]
    done = await bay.decide(at_the_plans_own)
    assert (done.state, done.rejection) == ("completed", None)


async def test_a_declined_publish_leaves_the_run_free_to_be_undone(bay, model, first_cut):
    moves = [call("render"), call("publish", channel="local"), "Not published."]
    model.script(worker=moves, reviewer=[ACCEPT])
    failing = step("trim_clip", clip="gone", end=1)
    waiting = await bay.run(*first_cut(bay), loop(may=["ask_to_publish"]), failing, expect="waiting")

    status = await bay.decide(waiting, "decline")

    assert (status.state, bay.published(), (await bay.states())[0]) == ("failed", [], ("ingest", "undone"))


async def test_an_outside_agents_call_can_be_declined_and_it_reads_the_reason(open_bay, first_cut):
    bay = await open_bay(plugin=Plugin(guards=[AskBeforeRemoving()]))
    await bay.edit(*first_cut(bay))
    async with bay.client.session("p", agent=True) as session:
        reply = await session.call("remove_clip", {"clip": "a"})

        status = await bay.decide(await bay.client.run(reply.run).wait(), "decline", reason="Keep it")

        assert (status.state, status.rejection.reason) == ("rejected", "Keep it")
        assert (await session.call("trim_clip", {"clip": "a", "end": 1})).state == "done"


async def test_revise_sends_a_plan_back_and_the_new_gate_shows_the_difference(bay, model, source):
    plans = [CUT, [*CUT, step("no_such_tool")], [*CUT, CARD], [*CUT, CARD]]
    model.script(producer=[answer(steps=plan) for plan in plans])
    request = {"sources": [source(bay)], "request": "A lesson"}
    first = await bay.run(**request, approve_plan=True, expect="waiting")

    second = await bay.decide(first, "revise", reason="Add a welcome")
    third = await bay.decide(second, "revise", reason="Make it warmer")

    assert "Add a welcome" in model.requests[1].prompt
    assert model.requests[1].facts["your_last_plan"] == [CUT[0], {"tool": "assemble"}]
    assert "inbox" not in json.dumps(model.requests[1].body)
    assert "Add a welcome" in model.requests[3].prompt and "Make it warmer" in model.requests[3].prompt
    gate = second.gates[0]
    assert (gate.id, gate.subject["note"], second.steps_total) == ("plan.review2", "Add a welcome", 3)
    assert [line.split()[:2] for line in gate.subject["changes"]] == [["+", "add_title_card"]]
    assert (third.gates[0].subject["changes"], await bay.states()) == ([], [])
    done = await bay.decide(third)
    assert (done.state, done.spent_usd) == ("completed", pytest.approx(model.served_usd))
    assert [tool for tool, _ in await bay.states()] == ["ingest", "assemble", "add_title_card"]

    again = await bay.edit(**request)
    assert (again.steps_total, len(model.requests)) == (3, 4)


async def test_a_plan_that_cannot_be_revised_waits_again_as_it_was(bay, model, source):
    model.script(producer=[answer(steps=CUT)])
    first = await bay.run(sources=[source(bay)], request="A lesson", approve_plan=True, expect="waiting")

    (gate,) = (second := await bay.decide(first, "revise", reason="Add a welcome")).gates

    assert ("HTTP 400" in gate.reason, gate.subject["plan"]) == (True, first.gates[0].subject["plan"])
    assert (await bay.decide(second)).state == "completed"


async def test_a_plan_that_a_person_wrote_has_nobody_to_revise_it(bay, first_cut):
    waiting = await bay.run(*first_cut(bay), approve_plan=True, expect="waiting")
    gate = waiting.gates[0]
    decision = {"gate": gate.id, "digest": gate.digest, "decision": "revise", "by": "editor", "reason": "Shorter"}

    receipt = await bay.temporal.get_workflow_handle(waiting.run).execute_update("submit_decision", decision)

    assert (receipt["counted"], "Here, approve or reject." in receipt["reason"]) == (False, True)


async def test_a_question_is_answered_in_a_new_run_whose_worker_knows_the_edits_and_the_notes(bay, model, first_cut):
    steps, moves = (*first_cut(bay), CARD), [call("trim_clip", clip="a", end=1), "Done."]
    model.script(worker=[*moves, call("ask_user", question="Which guest?")], reviewer=[ACCEPT])
    waiting = await bay.run(*steps, loop(request="Credit them", gate="human_review"), expect="waiting")
    status = await bay.decide(waiting, "revise", reason="Use capitals")
    assert (status.state, status.questions) == ("needs_clarification", ("Which guest?",))

    model.script(worker=["Done."], reviewer=[ACCEPT])
    status = await bay.edit(*steps, loop(request="Credit them: it is the second guest"))

    assert status.render.seconds == 2
    assert all(told in model.requests[0].prompt for told in ("trimmed a", "Use capitals", "Which guest?"))

    model.script(worker=["Done."], reviewer=[ACCEPT])
    await bay.edit(loop(request="Something else"))
    assert "earlier run" not in model.requests[0].prompt


async def test_a_model_that_cannot_call_tools_edits_by_json(open_bay, model, first_cut):
    def says(tool, **args):
        return json.dumps({"tool": tool, "args": args})

    bay = await open_bay(model.settings('calls = "json_schema"'))
    moves = [says("trim_clip", clip="b", end=1), says("trim_clip", clip="a", end=1), says("done", summary="Halved.")]
    model.script(worker=moves, reviewer=['{"accepted": true}'])

    status = await bay.edit(*first_cut(bay), loop())

    *_, last, review = model.requests
    assert (status.render.seconds, last.tools, "Halved." in review.prompt) == (1, {}, True)
    system, _, *turns = (message["content"] for message in last.body["messages"])
    assert "trim_clip(clip, start?, end?)" in system and "cut_text(text)" in system
    assert (turns[0], turns[1][:10], turns[3][:7]) == (moves[0], "It failed:", "Result:")
