"""Runs of two projects take turns at a thing outside, and neither waits for ever."""

import asyncio
from datetime import UTC, datetime, timedelta

from studiobay import Plugin, Postponed, Refusal
from tests.governance.kit import together, told
from tests.support.bay import eventually, step
from tests.support.trouble import Notice


async def test_a_run_says_which_project_is_writing_its_file(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[notice := Notice()]))
    reached, go_on = notice.stall("run")
    await bay.start(step("notice", text="p"))
    await reached.wait()
    second = await bay.start(step("notice", text="q"), project="q")

    async def says_so():
        return "p is working on board hall" in (await second.status()).note

    await eventually(says_so)
    go_on.set()
    assert ((await second.result()).state, notice.boards) == ("completed", {"hall": "q"})


async def test_a_cancel_is_not_lost_on_a_step_that_is_told_to_wait(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[notice := Notice()]))
    preparing, prepared = notice.stall("prepare deaf")
    second = await bay.start(step("notice", text="p"))
    await preparing.wait()
    running, done = notice.stall("run")
    first = await bay.start(step("notice", text="q"), project="q")
    await running.wait()

    await bay.temporal.get_workflow_handle(second.id).cancel()
    await eventually(lambda: notice.ignored_cancels)
    prepared.set()

    assert ((await second.result()).state, await bay.states()) == ("cancelled", [])
    done.set()
    assert (await first.result()).state == "completed"


class Unreachable(Notice):
    """Each project's second notice comes once both first ones are left unfinished."""

    retries = 0

    def __init__(self):
        super().__init__()
        self.failed, self.both_failed = set(), asyncio.Event()

    async def prepare(self, args, ctx):
        if args.text == "second":
            await self.both_failed.wait()
        return await super().prepare(args, ctx)

    async def run(self, args, ctx):
        raise Refusal("The board is down.")

    async def undo(self, inverse, ctx):
        self.failed.add(ctx.run)
        if len(self.failed) == 2:
            self.both_failed.set()
        raise Refusal("The board is down.")


async def test_projects_do_not_wait_for_each_others_acts_that_have_failed(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[Unreachable()]))

    runs = [
        await bay.start(together(step("notice", board=one), step("notice", board=other, text="second")), project=one)
        for one, other in ("pq", "qp")
    ]

    assert [(await run.result()).state for run in runs] == ["failed"] * 2


class Postponing(Notice):
    async def run(self, args, ctx):
        if args.text == "p" and not self.boards:
            raise Postponed("The quota is used up.", datetime.now(UTC) + timedelta(seconds=1))
        return await super().run(args, ctx)


async def test_an_act_that_was_postponed_does_not_go_on_over_another_projects(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[notice := Postponing()]))
    postponed = await bay.start(step("notice", text="p"))

    async def has_begun():
        return "quota" in str((await bay.temporal.get_workflow_handle(postponed.id).query("status"))["note"])

    await eventually(has_begun)
    await bay.edit(step("notice", text="q"), project="q")

    assert ("entry 1 of q (wrote q) came later" in told(await postponed.result()), notice.boards) == (
        True,
        {"hall": "q"},
    )
