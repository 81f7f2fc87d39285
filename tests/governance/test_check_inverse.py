"""The helper for authors passes a sound tool, and names each kind of fault in an unsound one."""

import itertools

import pytest

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Done
from studiobay_worker.testing import RecordedAct, check_inverse
from tests.governance.kit import Announce, Buy, Jot, Memo

NUMBERS = itertools.count()


class BuysInPrepare(Buy):
    async def prepare(self, args, ctx):
        self.bought[ctx.key] = args.id
        return {"key": ctx.key}


class NeedsTheActToHaveHappened(Buy):
    async def undo(self, inverse, ctx):
        del self.bought[inverse["key"]]


class BuysAgainOnRetry(Buy):
    async def run(self, args, ctx):
        self.bought[next(NUMBERS)] = args.id
        return Done("bought")


class DoesNothing(Buy):
    async def run(self, args, ctx):
        return Done("bought")


class TakesBackEverything(Buy):
    async def undo(self, inverse, ctx):
        self.bought.clear()


class LeavesATrace(Buy):
    async def undo(self, inverse, ctx):
        if inverse["key"] in self.bought:
            self.bought[inverse["key"]] = "returned"


class TakesBackOnlyOnce(Buy):
    async def run(self, args, ctx):
        await ctx.save({"sent": True})
        return await super().run(args, ctx)

    async def undo(self, inverse, ctx):
        if ctx.checkpoint:
            del self.bought[inverse["key"]]


class LearnsItsReceiptTooLate(Buy):
    async def run(self, args, ctx):
        done = await super().run(args, ctx)
        await ctx.save({"receipt": ctx.key})
        return done

    async def undo(self, inverse, ctx):
        self.bought.pop(ctx.checkpoint.get("receipt"), None)


class AlwaysInConflict(Buy):
    async def conflict(self, inverse, ctx):
        return "It was edited."


class SetsAValueThatItDoesNotDeclare(Buy):
    def footprint(self, args):
        return Footprint()

    async def prepare(self, args, ctx):
        return {"was": dict(self.bought)}

    async def run(self, args, ctx):
        self.bought["the one"] = args.id
        return Done("bought")

    async def undo(self, inverse, ctx):
        self.bought = inverse["was"]


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        (BuysInPrepare, "`prepare` changed the world"),
        (NeedsTheActToHaveHappened, "of an act that never happened raised KeyError"),
        (BuysAgainOnRetry, "had a second effect"),
        (DoesNothing, "shows no effect"),
        (TakesBackEverything, "of one act among others did not leave"),
        (LeavesATrace, "did not leave the world as the act found it"),
        (TakesBackOnlyOnce, "for a second time raised"),
        (LearnsItsReceiptTooLate, "died before `ctx.save` number 1"),
        (AlwaysInConflict, "`conflict` objects"),
        (SetsAValueThatItDoesNotDeclare, "name what they share in the footprint's `outside`"),
    ],
)
def test_an_unsound_inverse_is_named(kind, fault):
    tool = kind()
    with pytest.raises(AssertionError, match=fault):
        check_inverse(tool, {}, world=lambda: tool.bought)


class DeclaresIt(SetsAValueThatItDoesNotDeclare):
    def footprint(self, args):
        return Footprint(outside=("shelf/top",))


class OrdersFromAServiceThatNamesThings(Buy):
    """It answers a key that it has seen with the same order, even one that was cancelled since."""

    def __init__(self):
        super().__init__()
        self.answers = {}

    def footprint(self, args):
        return Footprint()

    def order(self, key):
        if key not in self.answers:
            self.answers[key] = next(NUMBERS)
            self.bought[self.answers[key]] = "ordered"
        return self.answers[key]

    async def run(self, args, ctx):
        return Done("ordered", {"order": self.order(ctx.key)})

    async def undo(self, inverse, ctx):
        self.bought.pop(self.order(ctx.key), None)


@pytest.mark.parametrize("kind", [DeclaresIt, OrdersFromAServiceThatNamesThings])
def test_a_sound_inverse_passes(kind):
    tool = kind()
    check_inverse(tool, {}, world=lambda: tool.bought)


class RenamedItsInverse(Buy):
    async def prepare(self, args, ctx):
        return {"order": ctx.key}

    async def undo(self, inverse, ctx):
        self.bought.pop(inverse["order"], None)


def test_a_recorded_act_catches_a_newer_version_that_cannot_read_the_old_inverse(tmp_path):
    RecordedAct(project="p", tool="buy", key="k", args={}, cells={}, inverse={"key": "k"}).save(tmp_path / "act.json")
    act, sound, newer = RecordedAct.load(tmp_path / "act.json"), Buy(), RenamedItsInverse()
    check_inverse(sound, act, world=lambda: sound.bought)
    check_inverse(newer, {}, world=lambda: newer.bought)

    with pytest.raises(AssertionError, match="with the recorded inverse raised KeyError"):
        check_inverse(newer, act, world=lambda: newer.bought)
    with pytest.raises(AssertionError, match="recorded from `buy`, not `jot`"):
        check_inverse(Jot(), act)


class JotsTheTime(Jot):
    async def run(self, args, ctx):
        ctx.project.put(Memo(text=str(next(NUMBERS))), args.id)
        return Done("jotted")


class CallsItselfAnEdit(Jot):
    sent = 0

    async def run(self, args, ctx):
        self.sent += 1
        return Done("sent")


def test_an_edit_must_be_repeatable_and_stay_inside_the_project():
    check_inverse(Jot(), {"id": "b"}, cells={Memo.key("b"): Memo(text="old")})
    with pytest.raises(AssertionError, match="A retry wrote something else"):
        check_inverse(JotsTheTime(), {})
    with pytest.raises(AssertionError, match=r"must be `Effect\.OUTSIDE`"):
        check_inverse(tool := CallsItselfAnEdit(), {}, world=lambda: tool.sent)
    with pytest.raises(AssertionError, match="no inverse to check"):
        check_inverse(Announce(), {})
