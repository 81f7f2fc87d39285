"""A part never passes for the episode."""

import json

from studiobay import Plugin
from tests.support.bay import DRAFT, PUBLISH, step
from tests.support.reversal import SLOW_FRAMES, card, export
from tests.workflows.test_renders import AsksBeforeAnExport, exported

PART = step("render", **DRAFT["args"], start=1, end=3)
WORDS = "0:01–0:03 of 0:04"


async def test_it_takes_the_place_of_no_render_of_the_episode(bay):
    whole = (await bay.edit(SLOW_FRAMES, card("a"), DRAFT)).render
    status = await bay.edit(PART)

    assert (whole.part, status.render.part, status.render.seconds) == ("", WORDS, 2)
    assert (await bay.client.show("p")).render == whole
    assert (await bay.client.show("p", run=status.run)).render == status.render
    await bay.client.fork("p", "q")
    await bay.edit(export(), project="q")
    assert exported(bay) == whole.sha256
    (gate,) = (await bay.run(PUBLISH, expect="waiting")).gates
    assert (gate.subject["media"]["sha256"], "part" in gate.subject) == (whole.sha256, False)


async def test_a_plan_that_did_not_make_it_does_not_take_it_and_a_call_says_what_it_took(bay):
    await bay.edit(SLOW_FRAMES, card("a"), PART)

    (problem,) = (await bay.run(PUBLISH, expect="refused")).problems
    assert problem.message == f"The project has no render of all of its timeline, only a part: {WORDS}."
    assert (await bay.client.show("p")).render.part == WORDS
    assert (await bay.client.session("p").call("export", {"to": "a.mp4"})).summary.endswith(f"is a part: {WORDS}")
    assert (await bay.client.session("p").call("publish", PUBLISH["args"])).gate.subject["part"] == WORDS
    assert (await bay.edit(DRAFT | {"when": {"fact": "has_render", "equals": False}})).render.seconds == 4


async def test_any_gate_that_needs_it_says_so_within_its_digest(open_bay):
    bay = await open_bay(plugin=Plugin(guards=[AsksBeforeAnExport()]))
    waiting = await bay.run(SLOW_FRAMES, card("a"), PART, export(), expect="waiting")

    assert waiting.gates[0].subject["part"] == WORDS
    assert waiting.gates[0].warnings[0] == f"The render is a part: {WORDS}."
    assert (await bay.decide(waiting)).state == "completed"


async def test_it_is_published_with_its_own_captions_and_chapters(bay):
    src = bay.footage(seconds=8, rate=5)
    cues = "1\n00:00:00,000 --> 00:00:01,000\nBefore\n\n2\n00:00:03,000 --> 00:00:04,000\nWithin\n"
    (bay.home / "inbox" / "a.srt").write_text(cues)
    waiting = await bay.run(
        *(step("ingest", src=src), step("assemble"), step("transcribe", src="inbox/a.srt"), step("captions")),
        step("chapters", chapters=["0:00 One", "0:04 Two", "0:07 Three"]),
        *(step("render", **DRAFT["args"], start=2, end=6), PUBLISH),
        expect="waiting",
    )
    assert waiting.gates[0].subject["description"] == "00:00 One\n00:02 Two"

    (live,) = (await bay.decide(waiting)).live

    assert live.notes == ("It is a part: 0:02–0:06 of 0:08.",)
    (video,) = bay.published()
    (captions,) = video.parent.glob("*.vtt")
    assert captions.read_text() == "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nWithin\n\n"
    assert json.loads(video.with_suffix(".json").read_text())["part"] == "0:02–0:06 of 0:08"
