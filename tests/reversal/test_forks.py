"""Forks, diffs, and going back into a run."""

import json

import pytest

from studiobay.video.regions import Blur
from studiobay_engine.store import cells
from tests.support.bay import DRAFT, PUBLISH, step
from tests.support.reversal import SLOW_FRAMES, card, clips, files_under, pin, refusal_of, trim

pytestmark = pytest.mark.slow


async def test_a_fork_starts_from_a_past_point_shares_media_and_goes_its_own_way(bay):
    await bay.edit(step("ingest", src=bay.footage()), step("assemble"))
    then, media = await bay.digest(), files_under(bay.home / "media")
    await bay.edit(trim("a", 1), id="short")

    await bay.client.fork("p", "q", at="before-short")

    assert (await bay.digest("q"), files_under(bay.home / "media")) == (then, media)
    assert "nothing to undo" in await refusal_of(bay.client.undo("q"))
    assert "already a project `q`" in await refusal_of(bay.client.fork("p", "q"))
    await bay.edit(trim("a", 1.5), project="q")
    await bay.client.undo("p", steps=3)
    assert (await clips(bay), await clips(bay, "q")) == ([], [("a", 1.5)])


async def test_a_fork_or_a_rerun_from_before_a_blur_has_it_unless_that_very_step_runs_again(bay):
    def blur(width):
        return step("blur", asset="a", box=[0, 0, width, 1])

    async def widths(project):
        with bay.store.reading(project) as tx:
            return sorted(it.box[2] for it in cells.project_at(tx).all(Blur).values())

    await bay.edit(step("ingest", src=bay.footage()))
    await bay.edit(step("assemble"), blur(0.1), id="first")
    await bay.edit(blur(0.2))

    await bay.client.fork("p", "q", at="1")
    plan = bay.home / "plan.yaml"
    plan.write_text(json.dumps({"steps": [step("assemble"), blur(0.3)]}))
    rerun = await bay.cli("run", "--from", "first", "--at", "s1_blur", "--plan", plan, "--project", "r")

    assert (rerun.code, await widths("q"), await widths("r")) == (0, [0.1, 0.2], [0.2, 0.3])


async def test_a_diff_goes_clip_by_clip_and_names_the_act_behind_each_change(bay):
    await bay.edit(card("a"), card("b"), card("c"))
    await bay.client.fork("p", "q")
    await bay.edit(trim("a", 1), step("move_clip", clip="c", before="a"), id="recut")
    await bay.edit(step("remove_clip", clip="b"), project="q")

    def told(changes):
        return [(change.key, change.change, change.by) for change in changes]

    trimmed = ("clip/a", "changed", "p entry 4 (trimmed a to 0:00–0:01)")
    moved = ("clip/c", "moved", "p entry 5 (moved c before a)")
    assert told(await bay.client.diff("p", at="before-recut")) == [trimmed, moved]
    removed = ("clip/b", "removed", "q entry 1 (removed b)")
    assert told(await bay.client.diff("p", other="q")) == [trimmed, removed, moved]
    await bay.client.undo("p", entry=4)
    assert (await bay.client.diff("p", at="5"))[0].by.startswith("the undo of p entry 4")


async def test_a_rerun_repeats_no_earlier_work_and_inherits_no_yes(bay, tool):
    plan = [SLOW_FRAMES, card("a"), pin(), DRAFT, PUBLISH]
    first = await bay.decide(await bay.run(*plan, id="first"))

    again = await bay.run(project="q", rerun={"run": "first", "step": "s3_render"}, expect="waiting")

    assert (await bay.states("q"), tool.calls) == ([], ["run"])
    assert ([gate.id for gate in again.gates], again.publications) == (["s4_publish"], ())
    assert (again.render.sha256, len(bay.published())) == (first.render.sha256, 1)


async def test_a_rejected_run_is_rerun_with_a_changed_plan_under_the_name_that_a_refused_try_had(bay):
    gated = card("b") | {"gate": "human_review"}
    await bay.decide(await bay.run(card("a"), trim("a", 3), gated, id="first"), "reject")
    rerun = {"project": "q", "rerun": {"run": "first", "step": "s1_trim_clip"}}

    refused = await bay.run(card("other"), trim("other", 2), **rerun, expect="refused")
    assert "differs from that of first before s1_trim_clip" in refused.problems[0].message
    await bay.edit(step("add_title_card", text="a", id="a", seconds="0:04"), trim("a", 2), **rerun)

    assert (await clips(bay), await clips(bay, "q")) == ([], [("a", 2)])
    assert "already a project `q`" in (await bay.run(**rerun, expect="refused")).problems[0].message


async def test_a_rerun_cannot_start_beyond_where_the_run_got_to(bay):
    await bay.decide(await bay.run(card("a") | {"gate": "human_review"}, card("b"), id="first"), "reject")

    refused = await bay.run(project="q", rerun={"run": "first", "step": "s1_add_title_card"}, expect="refused")

    assert refused.problems[0].message == "first never finished s0_add_title_card."
    assert await bay.client.projects() == ["p"]
