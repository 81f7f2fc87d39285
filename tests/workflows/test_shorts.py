"""A short is made on a fork."""

import json
from hashlib import sha256

import numpy as np
import pytest

from studiobay import Plugin
from studiobay.messages.requests import PlanRequest
from studiobay.plans.compiled import leaves
from studiobay.video.clips import Clip
from studiobay.video.templates import BUILT_IN_TEMPLATES
from studiobay_engine import Engine
from tests.governance.test_plugins import Jot, variant
from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, step

WORDS = "1\n00:00:00,000 --> 00:00:01,000\nHello there.\n\n2\n00:00:02,000 --> 00:00:03,000\nHalves are easy.\n"
TRANSCRIBE = step("transcribe", src="inbox/a.srt")
FORK = {"project": "p-short", "fork_of": "p", "new_project": True}


async def episode(bay, *more):
    src = bay.footage(seconds=4, rate=2, picture="color=blue")
    (bay.home / "inbox" / "a.srt").write_text(WORDS)
    await bay.edit(step("set_format", rate=2), step("ingest", src=src), step("assemble"), *more)


async def as_it_is(bay):
    return await bay.client.show("p"), await bay.client.log("p")


@pytest.mark.slow
async def test_one_command_makes_it_and_the_same_again_takes_it_to_a_gate(bay):
    await episode(bay, TRANSCRIBE, step("chapters"))
    before = await as_it_is(bay)

    made = (await bay.cli("short", "p", "--text", "halves", "--through", "easy", "--json")).json

    assert (made["state"], made["project"]) == ("completed", "p-short"), made
    video = footage.streams(made["render"]["path"])["video"]
    assert (video["width"], video["height"], float(video["duration"])) == (1080, 1920, pytest.approx(1.5, abs=0.5))
    assert (footage.frames(made["render"]["path"], 108, 192)[..., 0] > 150).any(), "captions are burned in"

    again = ("short", "p", "--text", "halves", "--through", "easy", "--channel", "local", "--title", "Halves", "--json")
    asking = (await bay.cli(*again)).json
    (gate,) = asking["gates"]
    assert (asking["project"], gate["subject"]["media"]["sha256"]) == ("p-short", made["render"]["sha256"])
    assert (gate["subject"]["title"], gate["subject"]["chapters"]) == ("Halves", [])
    assert any(warning.startswith("It is an excerpt, made from 0:0") for warning in gate["warnings"])
    assert await as_it_is(bay) == before


async def test_a_blur_holds_in_it_and_without_captions_it_has_none_of_the_episodes(bay):
    src = bay.footage(seconds=4, rate=2, picture="color=blue,drawgrid=w=20:h=20:t=4:c=red")
    (bay.home / "inbox" / "a.srt").write_text(WORDS)
    blur, burn = step("blur", asset="a", box=[0, 0, 0.5, 1]), step("captions", burn=True)
    await bay.edit(step("set_format", rate=2), step("ingest", src=src), step("assemble"), TRANSCRIBE, burn, blur)

    made = await bay.edit(**FORK, template="short_of_range", parameters={"start": 2, "end": 3, "captions": False})

    frames = footage.frames(made.render.path, 108, 192)
    across = abs(np.diff(frames[:, 70:120, :, 0], axis=2)).max(axis=(0, 1))
    assert across[:48].max() < 50 < 100 < across[60:].max()
    assert frames[..., 1].max() < 150, "no white lettering"
    assert {it.key: it.summary for it in (await bay.client.show("p-short")).others}["studiobay_excerpt"] == (
        "0:02–0:03 of 0:04"
    )


async def test_other_edits_or_a_changed_episode_get_another_fork(bay):
    await episode(bay)

    async def forked(end, fork_of="p", **fields):
        status = await bay.run(
            step("cut_range", start=1, end=end, excerpt=True), **FORK | fields | {"fork_of": fork_of}
        )
        return status.project if status.state == "completed" else status.problems[0].message

    assert [await forked(3), await forked(2), await forked("0:03")] == ["p-short", "p-short-2", "p-short"]
    assert (await bay.client.show("p-short")).seconds == 2
    assert await forked(2, "p-short", project="shorter") == "shorter"
    assert await forked(2, new_project=False) == "There is already a project `p-short`."
    await bay.edit(step("add_title", text="New"))
    assert await forked(3) == "p-short-3"


async def test_it_is_the_same_passage_whatever_was_done_to_its_fork(bay):
    await episode(bay)

    async def asked(*more):
        fork = (await bay.edit(step("cut_range", start=0.5, end=2, excerpt=True), *more, **FORK)).project
        assert [(clip.asset, clip.start, clip.end) for clip in (await bay.client.show(fork)).clips] == [("a", 0.5, 2)]
        return fork

    assert await asked() == "p-short"
    await bay.edit(step("add_title", text="Mine"), project="p-short")
    assert await asked(DRAFT) == "p-short"

    other = step("ingest", src=bay.footage("b.mp4", 3, rate=2))
    await bay.edit(other, step("assemble"), project="p-short", existing="replace")
    assert await asked() == "p-short-2"

    await bay.cli("undo", "p-short-2")
    assert await asked() == "p-short-2"
    await bay.cli("undo", "p-short-2")
    await bay.cli("redo", "p-short-2")
    assert await asked() == "p-short-2"
    await bay.cli("undo", "p-short-2")
    await bay.edit(step("cut_range", start=0, end=1), project="p-short-2")
    assert await asked() == "p-short-3"


async def test_a_request_that_cannot_be_met_says_why_and_makes_no_fork(bay):
    await episode(bay)

    async def why(template, fork_of="p", **parameters):
        status = await bay.run(
            **FORK | {"fork_of": fork_of}, template=template, parameters=parameters, expect="refused"
        )
        return str(status.problems[0])

    assert "`studiobay call p transcribe`" in await why("short_of_text", text="halves")
    assert "--no-captions" in await why("short_of_range", start=1, end=2)
    await bay.client.check(
        PlanRequest(**FORK, template="short_of_range", parameters={"start": 1, "end": 2, "captions": False})
    )
    await bay.edit(TRANSCRIBE)
    assert "The nearest is at 0:02" in await why("short_of_text", text="halfs are easy")
    assert "past the end" in await why("short_of_range", start=1, end=9)
    assert "needs the parameter `end`" in await why("short_of_range", start=1)
    assert "no channel `tube`" in await why("short_of_text", text="halves", channel="tube")
    assert "no project `q`" in await why("short_of_text", "q", text="halves")
    await bay.serve(Plugin(tools=[variant(Jot, name="reframe")]))
    assert "built-in `reframe`" in await why("short_of_text", text="halves")
    assert await bay.client.projects() == ["p"]


async def kept(bay, project="p"):
    async with Engine(f"sqlite:///{bay.home}/studiobay.db") as engine:
        clips = (await engine.session(project).read()).all(Clip)
    return [clip.reframe and clip.reframe.keep for clip in clips.values()]


@pytest.fixture
async def quick(bay):
    """Runs the `short` template less its render, and gives what each clip then keeps."""
    short = BUILT_IN_TEMPLATES["short"]
    (bay.home / "templates").mkdir()
    (bay.home / "templates" / "quick.json").write_text(json.dumps(short | {"steps": short["steps"][:-2]}))

    async def run(src, existing=None, **parameters):
        await bay.edit(template="quick", sources=[src], existing=existing, parameters=parameters)
        return await kept(bay)

    return run


async def test_the_short_template_reframes_what_it_cropped_before_and_what_is_added(bay, quick):
    first, second = bay.footage("a.mp4", 1, rate=2), bay.footage("b.mp4", 2, rate=2)
    assert await quick(first, reframe=False) == [None]
    await bay.client.session("p").call("add_title", {"text": "An edit of my own"})

    assert await quick(first) == ["all"]
    assert await quick(second, "append") == ["all", "all"]
    await bay.client.session("p").call("reframe", {"clip": "a", "box": [0, 0, 0.5, 1]})
    await bay.edit(template="quick")
    assert await kept(bay) == ["box", "all"]


async def test_the_short_template_does_not_call_a_plugins_reframe(bay):
    async def tools():
        checked = await bay.client.check(PlanRequest(project="p", template="short", sources=[src]))
        return [it.tool for it in leaves(checked.steps)]

    src = bay.footage(seconds=1, rate=2)
    assert await tools() == ["ingest", "assemble", "silence_cut", "reframe", "render", "publish"]
    await bay.serve(Plugin(tools=[variant(Jot, name="reframe")]))
    assert await tools() == ["ingest", "assemble", "silence_cut", "render", "publish"]


async def test_a_short_keeps_the_box_that_the_episode_chose(bay):
    await episode(bay, step("reframe", box=[0, 0, 0.5, 1]))
    await bay.edit(**FORK, template="short_of_range", parameters={"start": 1, "end": 2, "captions": False})
    assert await kept(bay, "p-short") == ["box"]


async def test_a_thumbnail_is_exported_as_it_would_be_published(bay):
    await episode(bay, step("thumbnail", text="Halves"), step("export", to="a.jpg"))
    (gate,) = (await bay.run(DRAFT, PUBLISH, expect="waiting")).gates
    assert sha256((bay.home / "exports" / "a.jpg").read_bytes()).hexdigest() == gate.subject["thumbnail"]["sha256"]


async def test_a_fork_gives_out_nothing_that_its_original_has_blurred_since(bay):
    await episode(bay)
    await bay.client.fork("p", "q")
    await bay.edit(step("cut_range", start=2, end=4), project="q")
    await bay.client.fork("q", "r")
    await bay.edit(step("blur", asset="a", box=[0, 0, 0.5, 1], start=3))
    run = await bay.start(DRAFT, PUBLISH, project="r")
    gate = (await run.wait()).gates[0]

    await bay.edit(step("blur", asset="a", box=[0.1, 0, 0.2, 1], start=0.5, end=1))
    await run.decide(gate, "approve", by="editor")

    failed = await run.result()
    assert (failed.state, failed.live) == ("failed", ())
    (problem,) = failed.problems
    assert "r shows what p has blurred since" in problem.message
    assert "`studiobay call r blur asset=a box=0.1,0.0,0.2,1.0 start=0.5 end=1.0`" in problem.hint
    await bay.run(DRAFT, step("export", to="r.mp4"), project="r", expect="failed")
    covered = step("blur", asset="a", box=[0, 0, 0.3, 1], end=1)
    await bay.run(covered, DRAFT, step("export", to="r.mp4"), PUBLISH, project="r", expect="waiting")
