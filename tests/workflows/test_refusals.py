"""Bad input ends as `refused`, with every problem, and with nothing done."""

import pytest
from temporalio.api.common.v1 import Payload
from temporalio.client import WorkflowFailureError
from temporalio.common import RawValue

from studiobay.plans.plan import MOST_BYTES, MOST_STEPS
from tests.support.bay import DRAFT, PUBLISH, step

MALFORMED = {
    "one JSON object": [[], ["text"], [{"project": "p"}, {}], [RawValue(Payload(metadata={"encoding": b"x"}))]],
    "`project`": [[{"plan": {"steps": []}}], [{"project": ["p"], "sources": ["a"]}], [{"project": "a/b"}]],
    "nothing to do": [[{"project": "p"}]],
    "Did you mean `sources`": [[{"project": "p", "source": "a.mp4"}]],
    "`gate_timeout_s`": [[{"project": "p", "sources": ["a"], "gate_timeout_s": -1}]],
    "`steps`": [[{"project": "p", "plan": {"steps": 3}}]],
    "no steps": [[{"project": "p", "plan": {"steps": []}}]],
    "more than 1,000 steps": [[{"project": "p", "plan": {"steps": [step("assemble")] * (MOST_STEPS + 1)}}]],
    "512 KB": [[{"project": "p", "plan": {"steps": [step("assemble", style="x" * MOST_BYTES)]}}]],
}


async def test_malformed_input_is_refused_with_its_reason(bay):
    for reason, inputs in MALFORMED.items():
        for args in inputs:
            with pytest.raises(WorkflowFailureError) as failure:
                await (await bay.workflow("Production", *args)).result()
            (status,) = failure.value.cause.details
            assert status["state"] == "refused", args
            assert reason in " ".join(f"{it['message']} {it['hint']}" for it in status["problems"]), status


@pytest.mark.parametrize("name", ["Compensation", "Redo", "Walkback", "ReadLog", "Prodution"])
async def test_every_other_workflow_refuses_too(bay, name):
    reply = await (await bay.workflow(name, {"projcet": "p"})).result()

    assert reply["state"] == "refused"
    assert any("Did you mean" in problem["hint"] for problem in reply["problems"])


async def test_policy_reports_every_problem_at_once(bay):
    status = await bay.run(
        step("ingest", src=bay.footage()),
        step("ingest", src="inbox/gone.mp4"),
        step("asemble"),
        step("trim_clip", clip="a", start="soon", ende=3),
        step("assemble") | {"reversible": False},
        step("publish", channel="lokal"),
        step("silence_cut"),
        expect="refused",
    )

    expected = [
        ("s1_ingest", "no file inbox/gone.mp4"),
        ("s2_asemble", "Did you mean `assemble`?"),
        ("s3_trim_clip", "Write a time as"),
        ("s3_trim_clip", "Did you mean `end`?"),
        ("s4_assemble", "is reversible"),
        ("s5_publish", "Did you mean `local`?"),
        ("s5_publish", "Add a `render` step"),
        ("s6_silence_cut", "comes after s5_publish"),
    ]
    assert len(status.problems) == len(expected), status.problems
    for problem, (id, words) in zip(status.problems, expected, strict=True):
        assert problem.step == id
        assert words in str(problem)
    assert await bay.states() == []


async def test_a_publish_needs_a_render_of_the_final_timeline(bay):
    steps = [step("ingest", src=bay.footage()), step("assemble"), DRAFT, step("trim_clip", clip="a", end=1), PUBLISH]

    status = await bay.run(*steps, expect="refused")

    assert "as s3_trim_clip leaves it" in status.problems[0].message


async def test_no_path_leaves_the_roots(bay, tmp_path):
    inside = bay.footage()
    (bay.home / inside).rename(outside := tmp_path / "private.mp4")
    (bay.home / "inbox" / "link.mp4").symlink_to(outside)
    (bay.home / "exports").mkdir()
    (bay.home / "exports" / "way-out").symlink_to(tmp_path)
    sources = [str(outside), "inbox/../../private.mp4", "inbox/link.mp4", f"missing:{outside}"]
    targets = [str(tmp_path / "out.mp4"), "../out.mp4", "way-out/out.mp4"]

    status = await bay.run(
        *(step("ingest", src=src) for src in sources), DRAFT, *(step("export", to=to) for to in targets)
    )

    assert status.state == "refused"
    assert len({problem.step for problem in status.problems} - {"s4_render"}) == len(sources) + len(targets)


@pytest.mark.slow
async def test_the_largest_plan_fits_temporals_limits_once_compiled(bay):
    name = "語" * 75
    await bay.edit(step("ingest", src=bay.footage()), step("place_clip", asset="a", id=name))
    last = step("trim_clip", clip=name, end="9:00")
    steps = [step("move_clip", clip=name) | {"budget_usd": 1, "when": {"fact": "clips", "above": 0}}] * 200
    steps += [step("trim_clip", clip=name, start=0.123456789, end=1.987654321)] * (MOST_STEPS - len(steps) - 1)

    status = await (await bay.start(*steps, last, on_failure="keep")).result()

    assert (status.state, status.steps_done) == ("failed", MOST_STEPS - 1), status
    assert len(await bay.client.log("p")) == MOST_STEPS + 2
