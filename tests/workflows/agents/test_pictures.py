"""A tool's pictures reach a model that can see, and are references everywhere else."""

import base64
import hashlib
import json

import pytest

from studiobay.base.media import MediaRef
from studiobay_activities.models import pictures
from studiobay_activities.models.provider import Provider
from tests.support import footage
from tests.support.bay import step
from tests.support.models import ACCEPT, Http, call, loop


def images(request):
    parts = (part for it in request.body["messages"] if isinstance(it["content"], list) for part in it["content"])
    return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts if "image_url" in part]


async def test_the_latest_are_sent_and_reserved_for_and_one_that_is_gone_stops_nothing(
    open_bay, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(pictures, "MOST_SENT", 3)
    reserved, reservation = [], Provider.reservation
    monkeypatch.setattr(Provider, "reservation", lambda it, tokens: reserved.append(tokens) or reservation(it, tokens))
    bay = await open_bay(model.settings("images = true"))

    def shown(request):
        for index, content in enumerate(contents := images(request)):
            (tmp_path / f"{index}.jpg").write_bytes(content)
        return [footage.frame_numbers(tmp_path / f"{index}.jpg")[0] for index in range(len(contents))]

    def stored(content):
        return bay.services.engine.media.file(MediaRef(sha256=hashlib.sha256(content).hexdigest(), suffix=".jpg"))

    def lose_the_last(request):
        stored(images(request)[-1]).unlink()
        return call("read_timeline")

    looks = [call("look", at=[0.2, 0.4]), call("look", at=[1, 1.2])]
    model.script(worker=[*looks, lose_the_last, "Done."], reviewer=[ACCEPT])

    status = await bay.edit(step("ingest", src=bay.footage(make=footage.numbered, rate=5)), step("assemble"), loop())

    asked = model.asked("worker")
    assert list(map(shown, asked)) == [[], [1, 2], [1, 5, 6], [1, 2, 5]]
    assert ["left out here: 1 of 2" in reply for reply in asked[2].replies] == [True, False]
    assert 6000 < reserved[1] - len(json.dumps(asked[0].body)) // 4 < 7000
    history = await bay.temporal.get_workflow_handle(status.run).fetch_history()
    recorded = b"".join(event.SerializeToString() for event in history.events)
    assert base64.b64encode(images(asked[1])[0])[:200] not in recorded
    assert all(stored(content).exists() for content in images(asked[3]))
    await bay.client.collect_garbage(dry_run=False, grace_hours=0, prune_conversations_days=0)
    assert not any(stored(content).exists() for content in images(asked[3]))


@pytest.mark.slow
async def test_a_model_that_cannot_see_gets_the_facts_and_is_told_so(bay, model, first_cut):
    model.script(worker=[call("look", at=2, cut=True), "Done."], reviewer=[ACCEPT])

    await bay.edit(*first_cut(bay), loop())

    result, note = model.asked("worker")[1].replies[0].splitlines()
    assert json.loads(result)["cuts"][0]["before"]["source_at"] == 2
    assert "no pictures" in note
    assert "image_url" not in str(model.requests)


@pytest.mark.slow
async def test_anthropics_api_has_them_inside_the_tools_result(open_bay, model, first_cut, monkeypatch):
    def says(**block):
        usage = {"input_tokens": 1000, "output_tokens": 100}
        message = {"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "usage": usage}
        return Http(200, message | {"content": [block], "stop_reason": "end_turn"})

    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    bay = await open_bay('[model]\nname = "anthropic:claude-sonnet-4-6"')
    model.script(
        worker=[says(type="tool_use", id="t", name="look", input={"at": [0, 1]}), says(type="text", text="Done.")],
        reviewer=[says(type="tool_use", id="t", name="final_result", input={"accepted": True})],
    )

    await bay.edit(*first_cut(bay), loop(budget_usd=1))

    [result] = model.asked("worker")[1].last
    assert [block["type"] for block in result["content"]] == ["text", "image", "image"]
