"""The protocol, on standard input and output, with the workers elsewhere."""

import asyncio
import base64
import json

import pytest
from mcp import MCPError

from studiobay import Done, Plugin
from tests.governance.kit import Count
from tests.support.bay import eventually
from tests.support.mcp import served
from tests.support.reversal import Hold, Pin, card


class Ponder(Count):
    """Takes its time."""

    name = "ponder"

    def __init__(self):
        self.hold = Hold()

    async def run(self, args, ctx):
        ctx.progress(0.25, "a quarter")
        await self.hold.passed()
        return Done("pondered")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_from_a_recording_to_a_publish_that_a_person_decides(bay, tmp_path, mode):
    bay.footage(rate=5)
    (bay.home / "inbox/a.srt").write_text("1\n00:00:00,100 --> 00:00:01,800\nHello, um, there.\n")
    async with served(bay.env, tmp_path, "--project", "p", mode=mode) as agent:
        assert {it["src"] for it in (await agent("status"))["result"]["files"]} == {"inbox/a.srt", "inbox/a.mp4"}
        await agent("ingest", src="inbox/a.mp4")
        await agent("transcribe", src="inbox/a.srt", language=None)
        await agent("assemble")
        await agent("cut_text", text="um")
        (picture,) = (await agent("look", at=[0.2]))["pictures"]
        await agent("render", preset="draft", audio="lossless")
        waiting = await agent("publish", "waiting", channel="local")
        (line,) = await bay.client.runs(waiting=True)
        before = await agent("status", run=waiting["run"])
        await agent("log")
        for resource in (await agent.client.list_resources()).resources:
            agent.heard.append((await agent.client.read_resource(resource.uri)).contents[0].text)
        assert bay.published() == []

        await bay.decide(await bay.client.run(line.run).status())
        after = await agent("status", run=waiting["run"])
        overview = await agent("status")

    assert (picture.mime_type, base64.b64decode(picture.data)[:2]) == ("image/jpeg", b"\xff\xd8")
    assert (line.run, before["result"]["state"], after["result"]["state"]) == (waiting["run"], "waiting", "completed")
    assert after["result"]["results"][0]["url"] == overview["result"]["live"][0]["url"]
    everything = "".join([*agent.heard, agent.log.read_text()])
    assert "Hello" in everything and line.gates[0].review_url
    assert line.gates[0].digest not in everything
    assert line.gates[0].review_url[-20:] not in everything
    assert {entry.actor for entry in await bay.client.log("p")} == {"Test Client (MCP)"}
    assert "Test Client (MCP) proposed: ingest" in str(await bay.client.audit("p"))


async def test_a_plugins_tool_is_listed_reports_progress_and_is_cancelled_alone(open_bay, tmp_path):
    ponder, pin = Ponder(), Pin()
    bay = await open_bay(plugin=Plugin(tools=[ponder, pin]))
    ponder.hold.close(), pin.acting.close()
    reports = []

    async def hear(*report):
        reports.append(report)

    async with served(bay.env, tmp_path, "-p", "p", "--envelope", "ponder", "pin,publish") as agent:
        tools = {it.name: it for it in (await agent.client.list_tools()).tools}
        pinning = asyncio.create_task(agent("pin", name="x"))
        await pin.acting.reached.wait()
        pondering = asyncio.create_task(agent.client.call_tool("ponder", {}, progress_callback=hear))
        await eventually(lambda: sum(note == "a quarter" for *_, note in reports) > 1)
        pondering.cancel()
        await eventually(ponder.hold.held.done)
        pin.acting.open()
        await pinning
        denied = await agent("add_title_card", "refused", text="no")

    hints = {name: (it.annotations.read_only_hint, it.annotations.destructive_hint) for name, it in tools.items()}
    assert hints == dict.fromkeys(("status", "log", "ponder"), (True, False)) | dict.fromkeys(
        ("undo", "redo", "pin"), (False, False)
    ) | {"publish": (False, True)}
    assert (tools["pin"].description, tools["pin"].input_schema["required"]) == (Pin.__doc__, ["name"])
    numbers = [number for number, *_ in reports]
    assert numbers == sorted(set(numbers)) and 25 <= numbers[-1] < 26
    assert (pin.board, "outside the envelope" in denied["problems"][0]["message"]) == ({"x"}, True)


async def test_resources_come_in_pages_and_the_prompt_takes_a_request(bay, tmp_path):
    await bay.edit(*(card(f"c{number}") for number in range(61)), project="week 1?")
    async with served(bay.env, tmp_path) as agent:
        uri = next(it.uri for it in (await agent.client.list_resources()).resources if it.name == "week 1?: timeline")
        for _ in range(5):  # More often than a model may repeat itself.
            first = json.loads((await agent.client.read_resource(uri, cache_mode="bypass")).contents[0].text)
        second = json.loads((await agent.client.read_resource(first["next"])).contents[0].text)
        prompt = await agent.client.get_prompt("edit_episode", {"request": "a lesson"})
        for wrong, told in ("studiobay://projects/week/timeline", "Did you mean"), ("file:///etc", "no such resource"):
            with pytest.raises(MCPError, match=told):
                await agent.client.read_resource(wrong)

    assert (len(first["clips"]), [clip["id"] for clip in second["clips"]]) == (60, ["c60"])
    assert prompt.messages[0].content.text.endswith("The request: a lesson")
    assert await bay.client.projects() == ["week 1?"]
