"""What a run is charged for its model requests, and how it ends when they fail."""

import json

import pytest

from studiobay.acts.guards import ALLOW, Ruling, Verdict
from studiobay.video.plugin import Plugin
from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.models import ACCEPT, HANG, Http, answer, call, loop
from tests.support.providers import CLAUDE, Providers, anthropic

pytestmark = pytest.mark.slow

PLAN = answer(steps=[step("ingest", src="a.mp4")])
AT_ONCE = {"Retry-After": "0"}


@pytest.fixture
def produce(source):
    return lambda bay, expect, **fields: bay.run(
        sources=[source(bay)], request="Take it in", plan_only=True, expect=expect, **fields
    )


async def test_a_request_that_could_break_the_budget_is_never_sent(bay, model, first_cut):
    model.script(worker=lambda request: call("trim_clip", clip="a", end=1 + len(request.replies) % 2))

    status = await bay.run(*first_cut(bay), loop(budget_usd=0.15), DRAFT, PUBLISH, expect="halted")

    assert "left of its budget of $0.15" in status.problems[0].message
    assert 0.05 < status.spent_usd == pytest.approx(model.served_usd)
    assert status.spent_usd < 0.15
    assert {state for _, state in await bay.states()} == {"applied"}
    assert not bay.published()


async def test_an_unpriced_model_runs_but_not_under_a_budget(open_bay, model, first_cut, produce):
    bay = await open_bay(model.settings(priced=False))
    model.script(producer=[PLAN])

    for status in (await produce(bay, "refused", budget_usd=1), await bay.run(*first_cut(bay), loop(budget_usd=1))):
        assert status.state == "refused"
        assert "usd_per_million_tokens" in status.problems[0].hint
    assert model.requests == []
    assert (await produce(bay, "completed")).spent_usd == 0


async def test_a_busy_or_failing_provider_is_tried_again_for_nothing_and_then_given_up(bay, model, first_cut, produce):
    model.script(producer=[Http(429, headers=AT_ONCE), Http(500, headers=AT_ONCE), PLAN])
    status = await produce(bay, "completed")
    assert (status.spent_usd, status.spent_is_estimate) == (pytest.approx(model.served_usd), False)

    model.script(worker=lambda _: Http(503, {"error": {"message": "Not now"}}, AT_ONCE))
    status = await bay.run(*first_cut(bay), loop(), expect="halted")
    assert "HTTP 503: Not now. It was tried 4 times." in status.problems[0].message
    assert (len(model.requests), status.spent_usd) == (4, 0)
    assert {state for _, state in await bay.states()} == {"applied"}


async def test_a_hung_provider_is_given_up_and_charged_as_an_estimate(open_bay, model, produce):
    bay = await open_bay(model.settings("timeout_s = 1", "max_output_tokens = 100000"))
    model.script(producer=lambda _: HANG)

    status = await produce(bay, "refused", budget_usd=10)

    assert "gave no answer in 1 s. It was tried 2 times." in status.problems[0].message
    assert status.spent_is_estimate
    assert 3 < status.spent_usd < 3.2


async def test_a_halt_does_not_wait_for_a_hung_provider(bay, model, first_cut):
    model.script(worker=[HANG])
    run = await bay.start(*first_cut(bay), loop())
    await eventually(lambda: model.requests)

    await bay.temporal.get_workflow_handle(run.id).signal("halt", {"by": "operator"})

    status = await run.wait()
    assert (status.state, status.spent_is_estimate) == ("halted", True)


async def test_a_bad_key_is_not_tried_again_and_never_recorded(open_bay, model, produce):
    key = "correct-horse-battery"
    bay = await open_bay(model.settings(f'api_key = "{key}"'))
    model.script(producer=lambda _: Http(401, {"error": {"message": f"Incorrect key: {key}"}}))

    status = await produce(bay, "refused")

    assert [request.headers["authorization"] for request in model.requests] == [f"Bearer {key}"]
    assert "Check the key" in status.problems[0].hint
    history = await bay.temporal.get_workflow_handle(status.run).fetch_history()
    recorded = b"".join(event.SerializeToString() for event in history.events).decode(errors="ignore")
    for text in (recorded, str(await bay.client.audit("p"))):
        assert "Incorrect key" in text
        assert key not in text


async def test_a_hosted_model_is_asked_in_its_own_protocol_and_priced_from_the_list(
    open_bay, model, first_cut, monkeypatch
):
    def says(**block):
        message = {"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "content": [block]}
        return Http(200, message | {"stop_reason": "end_turn", "usage": {"input_tokens": 1000, "output_tokens": 100}})

    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stand-in-key")
    bay = await open_bay('[model]\nname = "anthropic:claude-sonnet-4-6"')
    model.script(
        worker=[
            says(type="tool_use", id="t", name="trim_clip", input={"clip": "a", "end": 1}),
            says(type="text", text="Done."),
        ],
        reviewer=[says(type="tool_use", id="t", name="final_result", input={"accepted": True})],
    )

    status = await bay.edit(*first_cut(bay), loop(budget_usd=1))

    assert (status.render.seconds, status.spent_usd) == (1, pytest.approx(3 * 0.0045))
    assert [block["type"] for block in model.requests[-1].last] == ["text", "image"]


async def test_anthropic_takes_the_strict_schema_of_a_plan(open_bay, produce, monkeypatch):
    plan = {"steps": [{"tool": "ingest", "args": '{"src": "a.mp4"}'}], "questions": []}
    with Providers() as providers:
        for name, value in providers.variables.items():
            monkeypatch.setenv(name, value)
        providers.replies = [anthropic({"type": "text", "text": json.dumps(plan)})]
        bay = await open_bay(f'[model]\nname = "{CLAUDE}"\nanswers = "json_schema"\nthinking = "low"')

        await produce(bay, "completed")

    (body,) = providers.bodies
    assert "steps" in body["output_config"]["format"]["schema"]["required"]


async def test_a_model_that_cannot_be_opened_refuses_the_plan(open_bay, first_cut):
    bay = await open_bay('[model]\nname = "gpt"')

    status = await bay.run(*first_cut(bay), loop(), expect="refused")

    assert "names no provider" in status.problems[0].message


async def test_a_guard_can_pause_a_model_request(open_bay, model, first_cut):
    class AskFirst:
        def check(self, proposal):
            return Verdict(Ruling.PAUSE, "reviews are dear") if proposal.args.get("role") == "reviewer" else ALLOW

    bay = await open_bay(model.settings(), plugin=Plugin(guards=[AskFirst()]))
    model.script(worker=["Done."], reviewer=[ACCEPT])

    status = await bay.run(*first_cut(bay), loop(), expect="waiting")

    assert (status.gates[0].reason, model.asked("reviewer")) == ("reviews are dear", [])
    assert (await bay.decide(status)).state == "completed"
