"""Single calls on the engine alone."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from studiobay import Done, Effect, Footprint, Input, Model, Postponed, Refusal, Ruling, Seconds, Tool
from studiobay.acts.requests import HaltRequest, VerifyRequest
from studiobay_engine import Engine, Limits
from studiobay_engine.operations.control import halt
from studiobay_engine.operations.verification import verify_audit
from tests.governance.kit import Buy, Count, Jot, Linger, Memo, OnceThereIsAMemo, told


async def memos(session):
    return {id: memo.text for id, memo in (await session.read()).all(Memo).items()}


async def states(session):
    return [(line.tool, line.state) for line in await session.log()]


async def test_a_call_is_journaled_audited_undone_and_redone(open_engine):
    engine = await open_engine(Jot())
    session = engine.session("p", actor="bot")

    reply = await session.call("jot", {"text": "one"})
    assert (reply.state, reply.summary, reply.entry, reply.revision) == ("done", "jotted a", 1, 1)
    assert [(line.actor, line.run) for line in await session.log()] == [("bot", session.id)]
    assert ((await session.undo()).summary, await memos(session)) == ("undid 1 act", {})
    assert ((await session.redo()).summary, await memos(session)) == ("redid 1 act", {"a": "one"})
    verdict = verify_audit(engine.store, VerifyRequest(project="p"))
    assert (verdict.state, verdict.records) == ("completed", 4)


async def test_a_key_gives_the_first_reply_again_from_any_session_and_refuses_another_call(open_engine):
    engine = await open_engine(Jot(), Count())
    first, second = engine.session("p"), engine.session("p")
    edit, read = await first.call("jot", {"id": "1"}, key="edit"), await first.call("count", key="read")
    await first.call("jot", {"id": "2"})

    assert await second.call(" JOT", {"ID": 1, "text": "hello"}, key="edit", expected_revision=0) == edit
    assert (await second.call("count", key="read"), read.entry, read.result) == (read, None, {"memos": 1})
    for key in "edit", "read":
        other = await second.call("jot", {"id": "3"}, key=key)
        assert (other.state, "another call" in told(other)) == ("refused", True)
    assert (await engine.session("q").call("jot", {"id": "3"}, key="edit")).state == "done"
    await first.undo(steps=2)
    assert (await first.call("jot", {"id": "1"}, key="edit"), await memos(first)) == (edit, {})


async def test_calls_side_by_side_take_turns_and_one_key_acts_once(open_engine):
    engine = await open_engine(Jot(), buy := Buy())
    sessions = [engine.session("p") for _ in range(8)]

    same = await asyncio.gather(*(session.call("buy", key="k") for session in sessions))
    distinct = await asyncio.gather(*(sessions[n % 2].call("jot", {"id": n}) for n in range(8)))

    assert (len(buy.bought), buy.attempts, {reply.entry for reply in same}) == (1, 1, {1})
    assert sorted(reply.revision for reply in distinct) == list(range(1, 9))


async def test_of_calls_that_expect_one_revision_one_wins_and_the_others_may_catch_up(open_engine):
    engine = await open_engine(Jot())
    await engine.session("p").call("jot")

    def racing(n, revision):
        return engine.session("p").call("jot", {"text": n}, key=str(n), expected_revision=revision)

    replies = await asyncio.gather(*(racing(n, 1) for n in range(6)))

    assert sorted(reply.state for reply in replies) == ["done"] + ["refused"] * 5
    loser = next(n for n, reply in enumerate(replies) if reply.state == "refused")
    assert (replies[loser].revision, "revision 2, not 1" in told(replies[loser])) == (2, True)
    assert (await racing(loser, 2)).revision == 3


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("jott", {}, "Did you mean `jot`?"),
        ("undo", {}, "a command of its own"),
        ("jot", {"txt": "a"}, "Did you mean `text`?"),
        ("jot", "text", "Expected an object"),
        ("jot", {"text": "x" * 300_000}, "larger than 256 KB"),
        ("jot", {"text": object()}, "JSON"),
        ("jot", {"text": "\ud800"}, "text"),
        ("buy", {}, "There is a memo."),
        ("count", {}, "outside the envelope"),
    ],
    ids=lambda value: str(value)[:20].encode(errors="replace").decode(),
)
async def test_a_refusal_has_a_hint_and_changes_nothing_and_the_session_goes_on(open_engine, tool, args, expected):
    engine = await open_engine(Jot(), Buy(), Count(), guards=[OnceThereIsAMemo(Ruling.DENY)])
    session = engine.session("p", envelope=["jot", "Buy"])
    await session.call("jot")

    reply = await session.call(tool, args)

    assert (reply.state, reply.entry, expected in told(reply)) == ("refused", None, True), reply
    assert (await session.call("jot", {"text": "next"})).entry == 2


class Needs(Jot):
    name = "needs"

    def footprint(self, args):
        return Footprint(needs=(Memo.key(args.id),))


async def test_a_call_that_cannot_work_makes_no_project_of_a_misspelt_name(open_engine):
    engine = await open_engine(Jot(), Needs())
    await engine.session("lesson").call("jot")

    for tool, args in ("needs", {}), ("jot", {"nonsense": 1}), ("nonsense", {}):
        assert (await engine.session("lessno").call(tool, args)).state == "refused"
    assert "Did you mean `lesson`" in told(await engine.session("Lesson").call("jot"))
    assert "There is no project `lessno`. Did you mean `lesson`?" in told(await engine.session("lessno").undo())


async def test_a_budget_covers_all_of_a_sessions_calls_and_outlives_its_object(open_engine):
    engine = await open_engine(buy := Buy())
    session = engine.session("p", budget_usd=1)

    assert (await session.call("buy", {"usd": 0.6, "paid": 0.5})).state == "done"
    over = await engine.session("p", budget_usd=1, id=session.id).call("buy", {"usd": 0.6})
    assert (over.state, "$0.50 left" in told(over), len(buy.bought)) == ("refused", True, 1)
    assert (await session.call("buy", {"usd": 0.5})).state == "done"


async def test_the_kill_switch_stops_calls(open_engine):
    engine = await open_engine(Jot())
    await (session := engine.session("p")).call("jot")
    halt(engine.store, HaltRequest(project="p", by="operator"), "halt-1")

    assert "Halted by operator" in told(await session.call("jot", {"text": "no"}))


async def test_only_an_agent_is_stopped_from_repeating_itself(open_engine):
    engine = await open_engine(Count(), limits=Limits(most_repeats=2))

    for agent, last in (True, "refused"), (False, "done"):
        session = engine.session("p", agent=agent)
        assert [(await session.call("count")).state for _ in range(3)] == ["done", "done", last]


async def test_a_passing_failure_is_retried_and_a_lasting_one_is_taken_back(open_engine):
    engine = await open_engine(buy := Buy())
    session = engine.session("p")

    assert ((await session.call("buy", {"failures": 2})).state, len(buy.bought)) == ("done", 1)
    failed = await session.call("buy", {"id": "b", "failures": 99}, key="k")
    assert (failed.state, "The answer was lost" in told(failed), len(buy.bought)) == ("failed", True, 1)
    assert (await session.call("buy", {"id": "b", "failures": 99}, key="k"), buy.attempts) == (failed, 6)
    assert await states(session) == [("buy", "applied"), ("buy", "aborted")]


def breaking(method, fault):
    def broken(self, *_):
        if isinstance(fault, Exception):
            raise fault
        return fault

    async def broken_later(self, *_):
        return broken(self)

    is_async = method in ("run", "prepare")
    return type("Broken", (Buy,), {method: broken_later if is_async else broken, "retries": 0})()


@pytest.mark.parametrize(
    ("method", "fault", "state", "expected"),
    [
        *((it, KeyError("x"), "failed", "KeyError") for it in ("run", "prepare", "foresee", "footprint", "estimate")),
        ("run", None, "refused", "must return `Done"),
        ("prepare", ["no", "object"], "failed", "dictionary|object"),
        ("run", Refusal("No stock.", "Order some."), "refused", "No stock. Order some."),
        ("run", Postponed("Closed.", datetime.now(UTC) + timedelta(days=1)), "refused", "Ask again after"),
    ],
)
async def test_a_faulty_tool_ends_its_call_and_keeps_no_lease(open_engine, method, fault, state, expected):
    session = (await open_engine(breaking(method, fault), Jot(), lease_s=3600)).session("p")
    await session.call("jot")

    reply = await session.call("buy")

    assert (reply.state, any(it in told(reply) for it in expected.split("|"))) == (state, True), reply
    assert (await session.call("jot", {"text": "next"})).state == "done"


async def test_a_tool_that_overruns_its_time_uses_up_its_tries(open_engine):
    slow = type("Slow", (Linger,), {"timeout_s": 0.05, "retries": 1})()
    reply = await (await open_engine(slow)).session("p").call("linger")

    assert (reply.state, "took longer than 0.05 s" in told(reply), slow.running) == ("failed", True, 0)


async def test_a_session_undoes_its_own_acts_among_those_of_others(open_engine):
    engine = await open_engine(Jot(), buy := Buy())
    mine, theirs = engine.session("p"), engine.session("p")
    await mine.call("jot"), await theirs.call("jot", {"id": "b"}), await mine.call("buy")

    assert (await mine.undo(run=mine.id, dry_run=True)).summary == "would undo 2 acts"
    assert (await mine.undo(run=mine.id)).state == "completed"
    assert (await memos(mine), buy.bought) == ({"b": "hello"}, {})
    await mine.redo(run=mine.id)
    assert (await memos(mine), len(buy.bought)) == ({"a": "hello", "b": "hello"}, 1)


async def test_undo_and_redo_are_held_to_the_sessions_envelope_and_budget(open_engine):
    engine = await open_engine(buy := Buy(), Count())
    buyer, reader = engine.session("p", budget_usd=2), engine.session("p", envelope=["count"])
    await buyer.call("buy", {"usd": 1})

    assert ("outside the envelope" in told(await reader.undo()), len(buy.bought)) == (True, 1)
    await buyer.undo(), await buyer.redo(), await buyer.undo()
    assert ("$0.00 left" in told(await buyer.redo()), buy.attempts) == (True, 2)


class Before(Model):
    level: int
    at: datetime


class LevelArgs(Input):
    level: int
    over: Seconds = 0


class Dim(Tool[LevelArgs, Before]):
    name = "dim"
    effect = Effect.OUTSIDE
    Args = LevelArgs

    def __init__(self):
        self.level, self.keys = 10, []

    def footprint(self, args):
        return Footprint(outside=("lamp/desk",))

    async def prepare(self, args, ctx):
        return Before(level=self.level, at=datetime.now(UTC))

    async def run(self, args, ctx):
        self.level = args.level
        self.keys.append(ctx.key)
        return Done("dimmed", {"from": ctx.inverse.level})

    async def undo(self, inverse, ctx):
        assert inverse.at <= datetime.now(UTC)
        self.level = inverse.level


async def test_an_inverse_has_its_type_and_acts_on_one_outside_thing_go_latest_first(open_engine):
    session = (await open_engine(lamp := Dim())).session("p")
    assert (await session.call("dim", {"level": 5})).result == {"from": 10}
    await session.call("dim", {"level": 2})

    beneath = await session.undo(entry=1)
    assert (beneath.state, "also uses lamp desk" in told(beneath), lamp.level) == ("refused", True, 2)
    assert ((await session.undo(steps=2)).state, lamp.level) == ("completed", 10)
    lamp.level = 7
    await session.redo(), await session.undo()
    assert (lamp.level, len(set(lamp.keys))) == (7, 3)


async def test_two_stores_never_give_an_outside_service_the_same_key(tmp_path):
    lamp = Dim()
    for name in "ab":
        async with Engine(f"sqlite:///{tmp_path}/{name}.db", tools=[lamp]) as engine:
            await engine.session("p").call("dim", {"level": 1}, key="k")
    assert len(set(lamp.keys)) == 2
