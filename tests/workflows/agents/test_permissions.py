"""A loop's agents are under the same policy as those behind a session."""

from tests.support.bay import step
from tests.support.models import ACCEPT, call, loop

EVERYTHING = ["ask_to_publish", "name_files", "full_size"]


async def test_with_permission_the_worker_names_a_file_and_its_publish_waits_for_a_person(bay, model, source):
    edits = [call("ingest", src=source(bay)), call("ingest", src="../a.mp4"), call("assemble")]
    asks = [call("render", preset="draft", audio="lossless"), call("publish", channel="local")]
    model.script(worker=[*edits, *asks, "It is out."], reviewer=[ACCEPT])

    waiting = await bay.run(loop(may=EVERYTHING), expect="waiting")

    assert ("draft" in str(waiting.gates[0].warnings), bay.published()) == (True, [])
    assert "outside `media_roots`" in model.requests[2].last
    assert "preset" in model.requests[0].tools["render"]["parameters"]["properties"]
    assert ((await bay.decide(waiting)).state, len(bay.published())) == ("completed", 1)
    assert waiting.gates[0].digest not in str([request.body for request in model.requests])


async def test_a_loop_has_no_permission_that_the_settings_withhold(open_bay, model, source):
    bay = await open_bay(model.settings() + '\n[rules]\nagents_may = ["name_files"]')
    model.script(worker=[call("publish", channel="local"), call("render", preset="2160p"), "Done."], reviewer=[ACCEPT])

    status = await bay.edit(step("ingest", src=source(bay)), step("assemble"), loop(may=EVERYTHING))

    assert {"ingest", "export", "publish"} & model.requests[0].tools.keys() == {"ingest", "export"}
    assert "lacks the permission `ask_to_publish`" in model.requests[1].last
    assert "in draft" in model.requests[2].last and status.render
