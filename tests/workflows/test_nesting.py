"""`plan`, `parallel`, `compose`, `when` and users' templates, through the real workflow."""

import asyncio

import pytest

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Done, Effect, Tool
from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay.video.plugin import Plugin
from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.models import ScriptedModel, answer

pytestmark = pytest.mark.slow


def group(kind, *steps, **fields):
    return {"kind": kind, "steps": list(steps), **fields}


def nested(depth, inner):
    return group("plan", nested(depth - 1, inner)) if depth else inner


def card(text, **fields):
    return step("add_title_card", text=text, id=text, seconds=1) | fields


async def clips(bay):
    return [clip.id for clip in (await bay.client.show("p")).clips]


class HoldArgs(Input):
    fails: bool = False


class Hold(Tool[HoldArgs]):
    """Fails at once, or else waits until the test lets it go."""

    name = "hold"
    effect = Effect.EDIT
    Args = HoldArgs

    def __init__(self):
        self.released = asyncio.Event()

    def footprint(self, args):
        return Footprint()

    async def run(self, args, ctx):
        if args.fails:
            raise Refusal("It broke.")
        await self.released.wait()
        return Done("held")


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


async def test_clips_keep_plan_order_whichever_ingest_finishes_first(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[hold := Hold()]))
    src = bay.footage(seconds=1, rate=5, sound=None)
    late = group("plan", step("hold"), step("ingest", src=src, name="z"))
    run = await bay.start(group("parallel", late, step("ingest", src=src, name="y")), step("assemble"))

    async def second_is_in():
        return (await run.status()).steps_done == 1

    await eventually(second_is_in)
    hold.released.set()

    assert (await run.result()).state == "completed"
    assert await clips(bay) == ["z", "y"]
    ingests = [line.step for line in await bay.client.log("p") if line.tool == "ingest"]
    assert ingests == ["s0_parallel.s1_ingest", "s0_parallel.s0_plan.s1_ingest"]


async def test_a_failure_waits_for_its_siblings_and_then_all_is_undone(open_bay):
    bay = await open_bay(plugin=Plugin(tools=[hold := Hold()]))
    run = await bay.start(
        card("a"), group("parallel", step("hold", fails=True), group("plan", step("hold"), card("b")))
    )

    async def one_has_failed():
        return (await run.status()).steps_done and ("hold", "aborted") in await bay.states()

    await eventually(one_has_failed)
    assert ((await run.status()).state, await clips(bay)) == ("running", ["a"])
    hold.released.set()

    status = await run.result()
    assert (status.state, status.problems[0].step) == ("failed", "s1_parallel.s0_hold")
    assert sorted(state for _, state in await bay.states()) == ["aborted", "undone", "undone", "undone"]
    assert await clips(bay) == []


async def test_conflicting_writes_and_nine_levels_are_refused_and_eight_levels_run(bay):
    clash = group("parallel", step("trim_clip", clip="a", end=0.5), group("plan", step("remove_clip", clip="a")))

    assert "clip a" in (await bay.run(card("a"), clash, expect="refused")).problems[0].message
    assert "8 deep" in (await bay.run(nested(9, card("a")), expect="refused")).problems[0].message
    assert await bay.states() == []

    await bay.edit(nested(8, card("a")))
    assert await clips(bay) == ["a"]


async def test_a_condition_is_tested_on_the_project_as_its_step_finds_it(bay):
    status = await bay.edit(
        card("a", when={"fact": "clips", "equals": 0}),
        card("b", when={"fact": "clips", "equals": 0}),
        group("plan", card("c"), card("d"), when={"fact": "has_render", "equals": True}),
        card("e", when={"fact": "seconds", "above": 0.5, "below": "0:02"}),
    )

    assert await clips(bay) == ["a", "e"]
    assert (status.steps_done, status.steps_total) == (5, 5)
    await bay.run(card("f", when="clips > 0"), expect="refused")


async def test_a_users_template_takes_parameters_that_stay_text(bay):
    (bay.home / "templates").mkdir()
    (bay.home / "templates/Series.yaml").write_text("""
parameters: {topic: null, end: "0:01"}
steps:
  - {tool: assemble}
  - kind: plan
    steps:
      - {tool: trim_clip, args: {clip: a, end: "${end}"}}
      - {tool: add_title_card, args: {text: "${project}: ${topic}", before: a, id: card}}
""")
    given = {"template": "series", "sources": [bay.footage(rate=5, sound=None)]}

    assert "--set topic=" in (await bay.run(**given, expect="refused")).problems[0].hint
    await bay.edit(**given, parameters={"topic": '"}} ${end}'})

    assert await clips(bay) == ["card", "a"]
    assert (await bay.client.show("p")).clips[1].end == 1
    assert 'p: "}} ${end}' in (await bay.client.log("p"))[-1].summary


async def test_a_composed_sub_plan_sees_the_project_so_far_and_is_held_to_policy(open_bay, model):
    bay = await open_bay(model.settings())
    compose = {
        "kind": "compose",
        "request": "Halve it",
        "envelope": ["trim_clip", "render", "publish"],
        "budget_usd": 1,
    }
    plans = [[DRAFT, PUBLISH], [step("remove_clip", clip="a")], [step("trim_clip", clip="b", end=1)]]
    model.script(producer=[answer(steps=plan) for plan in (*plans, [step("trim_clip", clip="a", end=1)])])
    first_cut = step("ingest", src=bay.footage(rate=5, sound=None)), step("assemble")

    status = await bay.edit(*first_cut, group("plan", compose), card("end"))

    assert model.requests[0].facts["timeline"]["clips"][0]["id"] == "a"
    for told, reply in zip(
        ["`publish` is not", "`remove_clip` is not", "no clip `b`"], model.requests[-1].replies, strict=True
    ):
        assert told in reply
    assert [line.step for line in await bay.client.log("p")][2:] == [
        "s2_plan.s0_compose.s0_trim_clip",
        "s3_add_title_card",
    ]
    assert (status.steps_done, status.steps_total, status.spent_usd) == (5, 5, pytest.approx(model.served_usd))

    before = await bay.digest()
    model.script(producer=lambda _: answer(steps=plans[0]))
    await bay.run(card("more"), compose, expect="failed")
    assert await bay.digest() == before
    assert "8 deep" in (await bay.run(nested(8, compose), expect="refused")).problems[0].message
