"""A session whose real worker processes are killed."""

import asyncio

import pytest

from tests.support.crashing import workers_of
from tests.support.reversal import SLOW_FRAMES, card, clips, files_under

pytestmark = pytest.mark.slow


async def test_no_call_is_lost_or_doubled_when_workers_are_killed(open_bay):
    async def at_each_point(tool, args, points):
        bay = await open_bay(worker=False)
        async with workers_of(bay, restarting=True) as workers:
            session = bay.client.session("p")
            await bay.edit(SLOW_FRAMES, card("a"), {"tool": "render", "args": {"preset": "draft"}})
            replies = []
            for number, point in enumerate(points):
                workers.arm(point, tool)
                replies.append(await session.call(tool, args(number)))
            assert (workers.killed, {reply.state for reply in replies}) == (len(points), {"done"})
            standing = [line.entry for line in await bay.client.log("p") if line.state == "applied"]
            assert standing[2:] == [reply.entry for reply in replies]
            return len(await clips(bay)), sorted(files_under(bay.home / "exports"))

    async def across_a_continue_as_new():
        bay = await open_bay(worker=False)
        async with workers_of(bay, restarting=True) as workers:
            session, replies = bay.client.session("p"), []
            handle = bay.temporal.get_workflow_handle(session.id)
            for number in range(1, 203):
                if number in (200, 201):  # The last call of one execution, and the first of the next.
                    workers.arm("after_commit", "add_title")
                replies.append(await session.call("add_title", {"text": "again", "pinned": True}))
                if number == 200:
                    workers.started[-1].kill()
            started = (await handle.fetch_history()).events[0].workflow_execution_started_event_attributes
            assert started.continued_execution_run_id
            assert [reply.entry for reply in replies] == list(range(1, 203))
            assert (len((await bay.client.show("p")).others), workers.armed) == (202, [])

    points = "before_inverse", "after_inverse", "after_effect", "after_commit"
    edits, exports, _ = await asyncio.gather(
        at_each_point("add_title_card", lambda _: {"text": "again"}, points),
        at_each_point("export", lambda number: {"to": f"{number}.mp4"}, points),
        across_a_continue_as_new(),
    )

    assert (edits, exports) == ((5, []), (1, ["0.mp4", "1.mp4", "2.mp4", "3.mp4"]))
