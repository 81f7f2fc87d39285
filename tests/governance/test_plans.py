"""Compiled plans are kept, can be compared, and pin their tools' versions."""

import asyncio
import json

import pytest

from studiobay.video.plugin import Plugin
from tests.governance.kit import Buy, together, told
from tests.support.bay import step


@pytest.mark.slow
async def test_plan_show_gives_a_kept_plan_as_text_json_and_mermaid(bay):
    group = together(step("jot", text='say "hi"]'), step("buy", usd=1.5))
    await bay.decide(await bay.run(group, step("announce"), id="r", approve_plan=True), "reject")

    text, data, chart = await asyncio.gather(
        *(bay.cli("plan", "show", "r", "--format", format) for format in ("text", "json", "mermaid"))
    )

    assert text.out.startswith("Plan: 3 steps, at most $1.50, about 0:30 of work\n  Waits for a yes")
    assert [(it["tool"], it["version"]) for it in data.json["steps"][0]["steps"]] == [("jot", 1), ("buy", 1)]
    assert chart.out.splitlines() == [
        "flowchart TD",
        '  plan{{"a yes to the plan"}} --> s0_parallel',
        '  subgraph s0_parallel ["s0_parallel: 2 steps side by side"]',
        '    s0_parallel__s0_jot["s0_parallel.s0_jot: jot text#61;say #34;hi#34;#93;"]',
        '    s0_parallel__s1_buy["s0_parallel.s1_buy: buy usd#61;1.5"]',
        "  end",
        '  s1_announce{{"s1_announce: announce, after a yes"}}',
        "  s0_parallel --> s1_announce",
    ]


@pytest.mark.slow
async def test_plan_diff_shows_what_changed_and_not_what_only_moved_down(bay, tmp_path):
    await bay.edit(step("jot"), step("buy", usd=1), id="old")
    steps = [step("jot", id="first"), step("jot"), step("buy", usd=2) | {"retries": 5}]
    await bay.edit(*steps, id="new", budget_usd=3)
    (tmp_path / "plan.json").write_text(json.dumps({"steps": [step("jot"), step("buy", usd=1)]}))

    changed, same = await asyncio.gather(
        bay.cli("plan", "diff", "old", "new"), bay.cli("plan", "diff", "old", tmp_path / "plan.json")
    )

    assert changed.out.splitlines() == [
        '+ plan  budget="$3.00"',
        '+ s0_jot  jot id="first"',
        "- s1_buy  buy usd=1.0 retries=2",
        "+ s2_buy  buy usd=2.0 retries=5",
    ]
    assert same.out == "The plans are the same.\n"


class NewerBuy(Buy):
    version = 2


async def test_a_worker_with_another_version_refuses_the_step_and_still_runs_the_old_inverse(bay, kit):
    waiting = await bay.run(step("buy"), step("buy", id="b") | {"gate": "human_review"}, expect="waiting")
    newer = NewerBuy()
    newer.bought = kit.buy.bought
    assert list(newer.bought.values()) == ["a"]
    await bay.serve(Plugin(tools=[newer]))

    status = await bay.decide(waiting)

    assert "s1_buy: This step is pinned to version 1 of `buy`, and this worker has version 2." in told(status)
    assert (status.state, newer.attempts, newer.bought) == ("failed", 0, {})


async def test_a_worker_without_the_tool_says_so_and_still_undoes_its_edits(bay):
    waiting = await bay.run(step("jot"), step("jot", id="b") | {"gate": "human_review"}, expect="waiting")
    await bay.serve(Plugin())

    assert "This worker has no tool `jot`" in told(await bay.decide(waiting))
    assert await bay.states() == [("jot", "undone")]
