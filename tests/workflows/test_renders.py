"""A render is derived from the timeline. It is no edit."""

import asyncio

import pytest

from studiobay_activities.tools.render import RenderTool
from tests.support.bay import DRAFT, PUBLISH, step
from tests.support.reversal import SLOW_FRAMES, Hold, card, clips, export, trim

SHARPER = step("render", preset="draft", audio="lossless", crf=10)


@pytest.fixture
def rendering(monkeypatch):
    """Holds the next render up, once it is closed."""
    hold, run = Hold(), RenderTool.run

    async def held(self, args, ctx):
        await hold.passed()
        return await run(self, args, ctx)

    monkeypatch.setattr(RenderTool, "run", held)
    return hold


async def shown(bay, project="p"):
    view = await bay.client.show(project)
    return view.revision, view.render and view.render.sha256


async def test_it_moves_no_revision_and_comes_back_with_its_cut(bay):
    long = (await bay.edit(SLOW_FRAMES, card("a"), DRAFT)).render.sha256
    short = (await bay.edit(trim("a", 1), DRAFT)).render.sha256
    assert await shown(bay) == (3, short)

    assert [act.tool for act in (await bay.client.undo("p")).acts] == ["trim_clip"]
    assert await shown(bay) == (4, long)
    await bay.client.fork("p", "q")
    await bay.client.redo("p")
    assert (await shown(bay), await shown(bay, "q")) == ((5, short), (4, long))
    await bay.edit(export(), project="q")


async def test_an_edit_goes_through_while_a_call_renders_even_in_the_same_session(bay, rendering):
    await bay.edit(SLOW_FRAMES, card("a"))
    session = bay.client.session("p")
    rendering.close()
    render = asyncio.create_task(session.call("render", DRAFT["args"]))
    await rendering.reached.wait()

    assert (await session.call("trim_clip", {"clip": "a", "end": 1})).state == "done"
    await bay.edit(card("b"))
    rendering.open()

    reply = await render
    assert (reply.entry, reply.revision, reply.result["seconds"], await shown(bay)) == (None, 2, 4, (4, None))
    await bay.client.undo("p", steps=2)
    assert await shown(bay) == (6, reply.result["sha256"])


@pytest.mark.parametrize(("after", "state"), [([], "completed"), ([PUBLISH], "superseded")])
async def test_an_edit_goes_through_while_a_run_renders(bay, rendering, after, state):
    rendering.close()
    run = await bay.start(SLOW_FRAMES, card("a"), DRAFT, *after)
    await rendering.reached.wait()

    assert (await bay.client.session("p").call("trim_clip", {"clip": "a", "end": 1})).state == "done"
    rendering.open()

    status = await run.result()
    assert (status.state, status.render.seconds, await clips(bay)) == (state, 4, [("a", 1)])


async def test_a_run_publishes_its_own_render_whatever_others_render_meanwhile(bay):
    reviewed = step("read_timeline") | {"gate": "human_review"}
    waiting = await bay.run(SLOW_FRAMES, card("a"), SHARPER, reviewed, PUBLISH, expect="waiting")
    other = (await bay.edit(DRAFT)).render.sha256

    asking = await bay.decide(waiting)
    assert asking.gates[0].subject["media"]["sha256"] == waiting.render.sha256 != other
    assert (await bay.decide(asking)).state == "completed"
