"""Whatever a model or its provider does wrong, the edits stay, and the run says how to go on."""

import json

import pytest

from tests.support.bay import DRAFT, step
from tests.support.models import ACCEPT, Ending, Http, call, loop, raw_call

TRIM = call("trim_clip", clip="a", end=1)
BUSY = Http(503, {"error": {"message": "Not now"}}, {"Retry-After": "0"})
TOO_LONG = Http(400, {"error": {"message": "maximum context length is 8192 tokens", "code": "context_length_exceeded"}})
KEPT = [("ingest", "applied"), ("assemble", "applied"), ("trim_clip", "applied")]


def after_a_trim(move):
    return lambda request: move(request) if request.replies else TRIM


@pytest.mark.parametrize(
    ("move", "requests", "told"),
    [
        (BUSY, 4, "HTTP 503: Not now. It was tried 4 times."),
        (Http(401, {"error": {"message": "No"}}), 1, "Check the key"),
        (Ending("content_filter", "I will"), 1, "content filter"),
        (Ending("length", thinking="Let me see"), 3, "Raise `max_output_tokens`, or lower `thinking`"),
        (Ending("length", call("remove_clip", clip="a")), 3, "was cut off at `max_output_tokens` (4,096)"),
        (raw_call("trim_clip", "{"), 5, "made the same call in vain 5 times"),
    ],
    ids=["busy", "key", "filter", "thinking", "cut off", "invalid"],
)
async def test_it_halts_and_keeps_the_work(bay, model, first_cut, move, requests, told):
    model.script(worker=after_a_trim(lambda _: move))

    status = await bay.run(*first_cut(bay), loop(), DRAFT, expect="halted")

    assert told in str(status.problems[0])
    assert (len(model.requests) - 1, await bay.states()) == (requests, KEPT)
    assert status.spent_usd == pytest.approx(model.served_usd)


async def test_the_same_plan_goes_on_from_a_halt_as_its_hint_says(bay, model, first_cut):
    steps = (*first_cut(bay), step("add_title_card", text="Hello", seconds=1), loop())
    model.script(worker=after_a_trim(lambda _: BUSY))
    assert "`--project p`" in (await bay.run(*steps, expect="halted")).problems[0].hint

    model.script(worker=["Done."], reviewer=[ACCEPT])
    status = await bay.edit(*steps)

    assert (model.requests[0].facts["timeline"]["seconds"], status.render.seconds) == (2, 2)


async def test_mistakes_that_all_differ_halt_too_and_a_subagents_count(bay, model, first_cut):
    model.script(
        worker=lambda _: call("track_editor", task=f"Try {len(model.requests)}"),
        track_editor=lambda _: call("remove_clip", clip=f"x{len(model.requests)}"),
    )

    status = await bay.run(*first_cut(bay), loop(), expect="halted")

    assert (len(model.requests), "no clip `x9`" in status.problems[0].message) == (9, True)


async def test_an_answer_that_was_cut_off_or_only_thought_is_asked_for_again_and_not_sent_back(bay, model, first_cut):
    cut_off = Ending("length", [call("remove_clip", clip="a"), raw_call("trim_clip", '{"clip": ')])
    thought = Ending("stop", thinking="It is long")
    model.script(worker=[cut_off, thought, TRIM, "Done."], reviewer=[Ending("length", ACCEPT), ACCEPT])

    await bay.edit(*first_cut(bay), loop())

    assert await bay.states() == KEPT
    assert ["cut off" in model.requests[1].last, "only thinking" in model.requests[2].last] == [True, True]
    turns = [it for it in model.requests[2].body["messages"] if it["role"] == "assistant"]
    assert turns == [{"role": "assistant", "content": "(no answer)"}] * 2
    assert len(model.asked("reviewer")) == 2


async def test_a_conversation_that_the_provider_calls_too_long_is_shortened_and_stays_so(bay, model, first_cut):
    titles = (call("add_title", text=f"Part {n} " + "x" * 150, at=0, seconds=1) for n in range(12))
    moves, refused = iter([*titles, "Done."]), []

    def worker(request):
        if len(json.dumps(request.body["messages"])) > 5000:
            refused.append(request)
            return TOO_LONG
        return next(moves)

    model.script(worker=worker, reviewer=[ACCEPT])

    status = await bay.edit(*first_cut(bay), loop(request="Number the parts"))

    assert 1 <= len(refused) <= 3
    last = model.asked("worker")[-1]
    assert "Number the parts" in last.prompt and "Part 0" in last.prompt
    assert status.spent_usd == pytest.approx(model.served_usd)

    model.script(worker=[TRIM, *[TOO_LONG] * 20])
    status = await bay.run(loop(), expect="halted")
    assert "cannot be made shorter" in status.problems[0].message
    assert (await bay.states())[-1] == ("trim_clip", "applied")


async def test_a_conversation_is_shortened_before_it_outgrows_the_context(open_bay, model, first_cut):
    bay = await open_bay(model.settings("context_tokens = 3000", "max_output_tokens = 200"))
    titles = [call("add_title", text=f"Part {n} " + "x" * 150, at=0, seconds=1) for n in range(14)]
    model.script(worker=[*titles, "Done."], reviewer=[ACCEPT])

    await bay.edit(*first_cut(bay), loop())

    asked = model.asked("worker")
    assert max(len(json.dumps(request.body)) // 4 for request in asked) <= 2800
    assert len(asked[-1].replies) < len(titles)


async def test_a_mistake_that_is_mended_each_time_is_no_thrash(bay, model, first_cut):
    tries = [[call("add_title", text=f"Part {n}", when=0), call("add_title", text=f"Part {n}")] for n in range(5)]
    model.script(worker=[*(move for pair in tries for move in pair), "Done."], reviewer=[ACCEPT])

    await bay.edit(*first_cut(bay), loop())

    assert len(await bay.states()) == 7


async def test_a_providers_fault_at_a_sub_plan_keeps_the_steps_before_it(bay, model, first_cut):
    model.script(producer=lambda _: BUSY)

    status = await bay.run(*first_cut(bay), {"kind": "compose", "request": "End it"}, expect="halted")

    assert ("HTTP 503" in status.problems[0].message, await bay.states()) == (True, KEPT[:2])
