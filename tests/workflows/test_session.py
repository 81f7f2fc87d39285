"""The `Session` workflow: single calls, among runs and other sessions."""

import asyncio
import itertools

import pytest
from temporalio.client import WorkflowExecutionStatus

from studiobay import Done, Plugin, Ruling
from studiobay_workflows import session as session_workflow
from tests.governance.kit import Announce, Buy, Count, Jot, OnceThereIsAMemo, told
from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.reversal import SLOW_FRAMES, Hold, Pin, card, clips, pin, trim


class Recite(Count):
    name = "recite"

    async def run(self, args, ctx):
        return Done("recited", {"text": "é\n" * 600_000})


class Ramble(Jot):
    name = "ramble"

    async def run(self, args, ctx):
        await super().run(args, ctx)
        return Done("rambled", {"text": "x" * int(args.text)})


@pytest.fixture
def tools():
    return {tool.name: tool for tool in (Jot(), Count(), Buy(), Announce(), Pin(), Recite(), Ramble())}


@pytest.fixture
async def bay(open_bay, tools):
    return await open_bay(plugin=Plugin(tools=list(tools.values()), guards=[OnceThereIsAMemo(Ruling.PAUSE)]))


async def call(session, one, **options):
    reply = await session.call(one["tool"], one["args"], **options)
    assert reply.state in ("done", "waiting"), reply
    return reply


async def test_any_temporal_client_gets_replies_and_bad_input_wedges_nothing(bay):
    handle = await bay.workflow("Session", {"project": "p", "actor": "bot"}, id="mine")

    for bad in [], ["jot"], [{}], [{"tool": "jot", "expected_revision": -1}], [{"tool": "studiobay.undo"}]:
        reply = await handle.execute_update("call", args=bad)
        assert (reply["state"], bool(reply["problems"])) == ("refused", True), reply
    reply = await handle.execute_update("call", card("a"))
    await handle.signal("close")

    assert {name: reply[name] for name in ("state", "entry", "revision", "problems")} == {
        "state": "done", "entry": 1, "revision": 1, "problems": []
    }  # fmt: skip
    assert (reply["result"]["clip"], (await handle.result())["calls"]) == ("a", 6)
    assert [(line.run, line.actor) for line in await bay.client.log("p")] == [("mine", "bot")]
    await bay.client.undo("p", run="mine")
    assert await clips(bay) == []


async def test_a_session_that_cannot_open_says_why_to_its_call(bay):
    await bay.edit(card("a"), id="taken")

    assert "belongs to a Production of p" in told(await bay.client.session("p", id="taken").call("jot"))
    assert (await (await bay.workflow("Session", {"projcet": "p"})).result())["state"] == "refused"


async def test_a_call_never_joins_a_session_with_another_project_or_wider_limits(bay):
    await call(owner := bay.client.session("p", id="s"), step("jot"))

    for project, limits in ("q", {}), ("p", {"envelope": ["count"]}):
        async with bay.client.session(project, id="s", **limits) as other:
            assert "another project, actor or limits" in told(await other.call("jot", {"id": "b"}))
    assert (await call(owner, step("jot", id="c"))).entry == 2


async def test_a_call_whose_session_is_terminated_says_how_to_learn_its_outcome(bay, tools):
    bay.store.lease_s = 1
    tools["pin"].acting.close()
    session = bay.client.session("p")
    lost = asyncio.create_task(session.call("pin", {"name": "x"}))
    await tools["pin"].acting.reached.wait()
    await bay.temporal.get_workflow_handle(session.id).terminate()

    key = told(await lost).rpartition("the key `")[2].rstrip("`.")
    assert ((await session.call("pin", {"name": "x"}, key=key)).state, tools["pin"].board) == ("done", {"x"})


async def test_calls_that_always_overlap_still_let_it_continue_as_new(bay, monkeypatch):
    monkeypatch.setattr(session_workflow, "_CALLS_A_RUN", 2)
    monkeypatch.setattr(session_workflow, "_MOST_CALLS_A_RUN", 5)
    session = bay.client.session("p")

    async def caller(name):
        return [(await call(session, step("jot", id=f"{name}{number}"))).entry for number in range(5)]

    assert sorted(itertools.chain(*await asyncio.gather(*map(caller, "abcd")))) == list(range(1, 21))
    history = await bay.temporal.get_workflow_handle(session.id).fetch_history()
    assert sum(it.HasField("workflow_execution_update_accepted_event_attributes") for it in history.events) <= 5


async def test_people_agents_and_runs_share_a_project(bay):
    person, agent = bay.client.session("p", actor="ed"), bay.client.session("p", actor="bot", agent=True)
    await call(person, card("a"))
    await bay.edit(card("b"))
    first = await call(agent, trim("a", 2), key="k", expected_revision=2)

    assert (await person.call("trim_clip", {"clip": "a", "end": 3}, expected_revision=2)).state == "refused"
    assert await person.call("trim_clip", {"clip": "a", "end": "0:02"}, key="k") == first
    await call(person, trim("b", 1))
    for _ in range(2):  # Edits alone are meant each time, whoever made the last.
        await bay.edit(step("add_title_card", text="again"))
        await call(person, step("jot", text=str(_)))
    assert [end for _, end in await clips(bay)] == [2, 1, 3, 3]


async def test_an_act_waits_for_a_run_and_keeps_its_order_while_a_read_does_not_wait(bay, tools):
    tools["pin"].acting.close()
    run, session = await bay.start(card("a"), pin(), card("b")), bay.client.session("p")
    await tools["pin"].acting.reached.wait()
    edit = asyncio.create_task(call(session, card("c")))

    assert (await call(session, step("count"))).revision == 1
    assert not edit.done()
    tools["pin"].acting.open()
    assert ((await edit).entry, (await run.result()).state) == (4, "completed")


async def test_a_run_waits_for_a_call_and_either_takes_over_from_one_that_was_terminated(bay, tools):
    tools["pin"].acting.close()
    handle = await bay.workflow("Session", {"project": "p"})
    lost = asyncio.create_task(handle.execute_update("call", pin()))
    await tools["pin"].acting.reached.wait()
    run = await bay.start(card("a"))

    async def is_behind():
        return (await run.status()).waiting_for == handle.id

    await eventually(is_behind)
    bay.store.lease_s = 1
    await handle.terminate()
    await asyncio.wait([lost])
    assert (lost.exception() is not None, (await run.result()).state) == (True, "completed")
    assert await bay.states() == [("pin", "aborted"), ("add_title_card", "applied")]

    tools["pin"].acting = Hold()
    tools["pin"].acting.close()
    doomed = await bay.start(pin())
    await tools["pin"].acting.reached.wait()
    await bay.temporal.get_workflow_handle(doomed.id).terminate()
    await call(bay.client.session("p"), card("b"))


async def test_a_call_that_needs_a_yes_is_a_run_and_a_no_undoes_nothing_else(bay):
    session = bay.client.session("p", agent=True)
    for one in SLOW_FRAMES, card("a"), DRAFT:
        await call(session, one)

    first = await call(session, PUBLISH, key="first")
    assert (first.state, first.gate.review_url.startswith("http")) == ("waiting", True)
    assert (await bay.client.run(first.run).decide(first.gate, "reject", by="editor")).counted
    assert ((await bay.client.run(first.run).result()).state, await clips(bay)) == ("rejected", [("a", 4)])
    assert await call(session, PUBLISH, key="first") == first

    second = await call(session, PUBLISH)
    await bay.temporal.get_workflow_handle(second.run).signal(
        "decide", {"gate": second.gate.id, "digest": second.gate.digest, "decision": "approve", "by": "editor"}
    )
    done = await bay.client.run(second.run).result()
    assert (done.state, done.results["s0_publish"]["url"]) == ("completed", bay.published()[0].as_uri())


async def test_an_edit_closes_the_gates_that_it_makes_untrue(bay):
    session = bay.client.session("p")
    run = await bay.run(card("a"), step("announce"), expect="waiting")
    asked = await call(session, step("announce"))

    await call(session, card("b"))

    for id in run.run, asked.run:
        ended = await bay.client.run(id).result()
        assert (ended.state, ended.superseded_by) == ("superseded", session.id)


async def test_a_paused_call_keeps_its_sessions_budget_and_undo(bay, tools):
    session = bay.client.session("p", budget_usd=1)
    await call(session, step("buy", usd=0.5)), await call(session, step("jot"))
    asked = await call(session, step("buy", id="b", usd=0.4))
    await bay.client.run(asked.run).decide(asked.gate, "approve", by="editor")

    assert (await bay.client.run(asked.run).result()).state == "completed"
    assert "$0.10 left" in told(await session.call("buy", {"usd": 0.2}))
    await bay.client.undo("p", run=session.id)
    assert tools["buy"].bought == {}


async def test_it_continues_as_new_with_its_budget_and_its_count_of_repeats(bay, monkeypatch):
    monkeypatch.setattr(session_workflow, "_CALLS_A_RUN", 2)
    session = bay.client.session("p", agent=True, budget_usd=1)
    await call(session, step("buy", usd=1))

    assert [(await session.call("count")).state for _ in range(4)] == ["done"] * 3 + ["refused"]
    assert "$0.00 left" in told(await session.call("buy", {"id": "b", "usd": 0.1}))
    await session.close()
    handle = bay.temporal.get_workflow_handle(session.id)
    started = (await handle.fetch_history()).events[0].workflow_execution_started_event_attributes
    assert ((await handle.result())["calls"], bool(started.continued_execution_run_id)) == (6, True)


async def test_it_ends_when_idle_but_not_during_a_call_and_the_next_call_starts_it_again(bay, tools):
    session, hold = bay.client.session("p", idle_timeout_s=0.2), tools["pin"].acting
    handle = bay.temporal.get_workflow_handle(session.id)
    hold.close()
    slow = asyncio.create_task(call(session, pin()))
    await hold.reached.wait()

    async def timers_have_fired():
        return (
            sum(event.HasField("timer_fired_event_attributes") for event in (await handle.fetch_history()).events) > 1
        )

    await eventually(timers_have_fired)
    assert (await handle.describe()).status is WorkflowExecutionStatus.RUNNING
    hold.open()
    assert ((await slow).entry, (await handle.result())["calls"]) == (1, 1)
    assert (await call(session, step("jot"))).entry == 2


async def test_results_reach_the_caller_and_large_ones_stay_whole_in_the_store(bay):
    medium = [step("ramble", text=16_000)] * 18
    status = await bay.edit(card("a"), step("count"), step("recite"), step("ramble", text=20_000), *medium)
    results, run = status.results, bay.client.run(status.run)

    assert (results["s0_add_title_card"]["clip"], results["s1_count"]) == ("a", {"memos": 0})
    assert f"studiobay result {status.run} s2_recite" in results["s2_recite"]["hint"]
    assert [id for id, it in results.items() if "too_large" in it] == [
        "s2_recite",
        "s3_ramble",
        "s20_ramble",
        "s21_ramble",
    ]
    assert await run.step_result("s2_recite") == {"text": "é\n" * 600_000}
    assert await run.step_result("s3_ramble") == {"text": "x" * 20_000}
    assert (await run.status()).results == results
    for session in bay.client.session("p"), bay.client.session("p"):
        assert (await session.call("recite", key="k")).result == {"text": "é\n" * 600_000}
    assert (
        await bay.temporal.get_workflow_handle(session.id).describe()
    ).raw_description.workflow_execution_info.history_size_bytes < 50_000


async def test_an_undo_of_its_run_first_stops_the_calls_that_are_under_way(bay, tools):
    session = bay.client.session("p", id="left")
    await call(session, card("a"))
    tools["pin"].acting.close()
    calls = [asyncio.create_task(session.call("pin", {"name": "x"}))]
    await tools["pin"].acting.reached.wait()
    calls.append(asyncio.create_task(session.call("add_title_card", {"text": "behind it"})))
    handle = bay.temporal.get_workflow_handle("left")

    async def has_both():
        return await handle.query("calls_under_way") == 2

    await eventually(has_both)
    await bay.client.undo("p", run="left")

    assert [reply.state for reply in await asyncio.gather(*calls)] == ["failed", "failed"]
    assert (await clips(bay), tools["pin"].board) == ([], set())
