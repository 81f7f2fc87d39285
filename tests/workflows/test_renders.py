"""A render is derived from the timeline. It is no edit."""

import asyncio

import pytest

from studiobay import Plugin, Ruling, Verdict
from studiobay_activities.tools.render import RenderTool
from studiobay_engine.files.writing import sha256_of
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


def exported(bay, name="cut.mp4"):
    return sha256_of(bay.home / "exports" / name)


async def test_a_redo_and_a_rerun_export_the_render_that_the_step_first_had(bay):
    status = await bay.edit(SLOW_FRAMES, card("a"), SHARPER, export(), DRAFT, export("preview.mp4"), id="both")
    master = status.results["s2_render"]["sha256"]

    await bay.client.undo("p", steps=2), await bay.client.redo("p", steps=2)
    assert exported(bay) == master != exported(bay, "preview.mp4")
    (bay.home / "exports" / "cut.mp4").unlink()
    await bay.edit(project="again", rerun={"run": "both", "step": "s3_export"})
    assert exported(bay) == master


class AsksBeforeAnExport:
    def check(self, proposal):
        return Verdict(Ruling.PAUSE if proposal.tool == "export" else Ruling.ALLOW)


async def test_a_yes_is_for_the_render_that_there_was_when_its_gate_opened(open_bay):
    bay = await open_bay(plugin=Plugin(guards=[AsksBeforeAnExport()]))
    master = (await bay.edit(SLOW_FRAMES, card("a"), SHARPER)).render.sha256
    by_a_plan = await bay.run(export("a.mp4"), expect="waiting")
    by_a_call = await bay.client.run((await bay.client.session("p").call("export", {"to": "b.mp4"})).run).status()
    await bay.edit(DRAFT)

    await bay.decide(by_a_plan), await bay.decide(by_a_call)
    assert exported(bay, "a.mp4") == exported(bay, "b.mp4") == master


async def test_a_session_uses_its_own_render_and_a_rejected_one_takes_nobodys_place(bay):
    await bay.edit(SLOW_FRAMES, card("a"))
    session = bay.client.session("p")
    master = (await session.call("render", SHARPER["args"])).result["sha256"]
    asking = await bay.run(DRAFT, PUBLISH, expect="waiting")

    assert (await session.call("export", {"to": "cut.mp4"})).result["sha256"] == master != (await shown(bay))[1]
    await bay.decide(asking, "reject")
    assert await shown(bay) == (2, master)


@pytest.mark.parametrize("how", ["stop_calls", "halt", "cancel"])
async def test_a_render_that_is_under_way_can_be_stopped(bay, rendering, how):
    await bay.edit(SLOW_FRAMES, card("a"))
    session = bay.client.session("p")
    rendering.close()
    render = asyncio.create_task(session.call("render"))
    await rendering.reached.wait()

    if how == "halt":
        await bay.client.halt("p", by="ops")
    else:
        await (session.stop_calls() if how == "stop_calls" else bay.temporal.get_workflow_handle(session.id).cancel())

    assert ((await render).problems[0].message, await shown(bay)) == ("The call was stopped.", (2, None))
