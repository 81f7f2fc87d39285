"""Calls that need a yes, on the engine alone."""

from studiobay import OutcomeUnknown, Ruling
from studiobay_engine import Limits
from tests.governance.kit import Announce, Buy, Jot, Memo, OnceThereIsAMemo, told


async def test_a_yes_carries_the_call_out_once_even_from_another_engine(open_engine):
    tool = Announce()
    session = (await open_engine(tool)).session("p", agent=True)
    waiting = await session.call("announce", key="k")
    assert (waiting.state, waiting.gate.subject, tool.approvals) == ("waiting", {"channel": "local"}, [])
    assert await session.call("announce", key="k") == waiting

    other = await open_engine(tool)
    assert await other.waiting() == {waiting.run: waiting.gate}
    assert "digest is not this gate's" in told(await other.approve(waiting.run, by="editor", digest="0"))
    done = await other.approve(waiting.run, by="editor", digest=waiting.gate.digest)

    assert (done.state, done.entry, await other.waiting()) == ("done", 1, {})
    assert await other.approve(waiting.run, by="editor") == done
    assert "did not count" in told(await other.reject(waiting.run, by="editor"))
    assert [approval["by"] for approval in tool.approvals] == ["editor"]
    assert "cannot be undone" in told(await session.undo())


async def test_a_no_undoes_nothing_else_and_no_later_yes_counts(open_engine):
    engine = await open_engine(Jot(), tool := Announce())
    await (session := engine.session("p")).call("jot")
    waiting = await session.call("announce")

    assert told(await engine.reject(waiting.run, by="editor", reason="Too soon")) == "Rejected by editor: Too soon"
    assert (await engine.approve(waiting.run, by="editor")).state == "refused"
    assert (tool.approvals, list((await session.read()).all(Memo))) == ([], ["a"])


async def test_a_waiting_call_holds_nobody_up_and_an_edit_voids_it(open_engine):
    engine = await open_engine(Jot(), tool := Announce())
    waiting = await engine.session("p").call("announce")

    assert (await engine.session("p").call("jot")).state == "done"
    assert await engine.waiting() == {}
    assert ("no longer holds" in told(await engine.approve(waiting.run, by="editor")), tool.approvals) == (True, [])


async def test_a_call_that_a_guard_paused_is_its_sessions_for_budget_and_undo(open_engine):
    engine = await open_engine(Jot(), buy := Buy(), guards=[OnceThereIsAMemo(Ruling.PAUSE)])
    await (session := engine.session("p", budget_usd=1)).call("jot")
    first, second = [await session.call("buy", {"id": id, "usd": 0.6}) for id in "ab"]

    assert (await engine.approve(first.run, by="editor")).state == "done"
    assert "$0.40 left" in told(await engine.approve(second.run, by="editor"))
    assert ((await session.undo(run=session.id)).summary, buy.bought) == ("undid 2 acts", {})
    assert "needs a new yes" in told(await engine.session("p").redo(steps=2))


async def test_spending_past_what_needs_no_approval_waits_for_a_yes_to_as_much_again(open_engine):
    engine = await open_engine(Buy(), limits=Limits(auto_approve_usd=1))
    session = engine.session("p")

    async def buy():
        return await session.call("buy", {"usd": 0.4})

    assert [(await buy()).state for _ in range(2)] == ["done", "done"]
    await engine.reject((await buy()).run, by="editor")
    await engine.approve((await buy()).run, by="editor")
    assert [(await buy()).state for _ in range(2)] == ["done", "waiting"]


class InDoubt(Announce):
    async def run(self, args, ctx):
        raise OutcomeUnknown("The line went dead.")


async def test_an_outcome_that_is_not_known_is_left_for_a_person_to_resolve(open_engine):
    engine = await open_engine(InDoubt())
    session = engine.session("p")

    reply = await engine.approve((await session.call("announce")).run, by="editor")
    assert (reply.state, "resolve" in told(reply)) == ("failed", True)
    await engine.resolve("p", 1, "absent", by="editor")
    assert [line.state for line in await session.log()] == ["aborted"]


class SendsAndThenRaises(Announce):
    async def run(self, args, ctx):
        await super().run(args, ctx)
        raise TimeoutError("no reply")


async def test_one_yes_is_one_try_unless_the_tool_says_that_it_may_be_repeated(open_engine):
    for tool, tries in (SendsAndThenRaises(), 1), (type("Idempotent", (SendsAndThenRaises,), {"retries": 1})(), 2):
        engine = await open_engine(tool)
        reply = await engine.approve((await engine.session(f"p{tries}").call("announce")).run, by="editor")
        assert (reply.state, reply.entry, len(tool.approvals)) == ("failed", 1, tries)


async def test_only_a_waiting_call_can_be_answered(open_engine):
    engine = await open_engine(Jot())
    await (session := engine.session("p")).call("jot")

    assert "no call that waits" in told(await engine.approve(session.id, by="editor"))
    assert "There is no run" in told(await engine.approve("nonsense", by="editor"))
