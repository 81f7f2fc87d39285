"""Single calls from the command line, and from the `temporal` command alone."""

import asyncio
import hashlib
import json
import re
import subprocess
from pathlib import Path

import pytest
import typer

from studiobay_worker.cli import _tools
from tests.support import footage
from tests.support.bay import clean_environment, command, step
from tests.support.recordings import recording


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIOBAY_HOME", str(tmp_path))
    _tools.local_tools.cache_clear()
    yield
    _tools.local_tools.cache_clear()


@pytest.mark.usefixtures("home")
@pytest.mark.parametrize(
    ("tool", "typed", "expected"),
    [
        ("add_title", ["TEXT=a=b, c", "at=1:30"], {"text": "a=b, c", "at": "1:30"}),
        ("add_title", ["text=[1]", "subtitle="], {"text": "[1]", "subtitle": ""}),
        ("fade_clip", ["fade-in=2"], {"fade_in": "2"}),
        ("assemble", ["assets=a, b"], {"assets": ["a", "b"]}),
        ("Assemble", ['assets=["a,b"]'], {"assets": ["a,b"]}),
        ("chapters", ["chapters="], {"chapters": []}),
        ("only_on_the_workers", ['a={"b": 1}', "c=1,2"], {"a": {"b": 1}, "c": "1,2"}),
    ],
)
def test_a_value_is_text_unless_the_tool_wants_a_list_or_an_object(tool, typed, expected):
    assert _tools.arguments(tool, typed, None) == expected


@pytest.mark.usefixtures("home")
@pytest.mark.parametrize(("typed", "as_json"), [(["clip"], None), (["a=1"], '{"a": 2}'), ([], "[1]"), ([], "{a")])
def test_arguments_that_cannot_be_read_are_wrong_usage(typed, as_json):
    with pytest.raises(typer.BadParameter):
        _tools.arguments("trim_clip", typed, as_json)


@pytest.mark.slow
async def test_a_recording_is_ingested_cut_rendered_undone_and_published_by_single_calls(tmp_path):
    env, take = clean_environment(STUDIOBAY_HOME=str(tmp_path / "home")), recording("example.mp4")
    (tmp_path / "words.srt").write_text("1\n00:00:00,500 --> 00:00:02,000\nHello there.\n")

    async def studiobay(*words, code=0, **variables):
        ran = await command(*words, env=env | variables, cwd=tmp_path)
        assert ran.code == code, ran
        return ran

    ingested = await studiobay("call", "ep", "ingest", f"src={take}", "name=a", "--key", "in", "--json")
    assert (ingested.json["state"], ingested.json["result"]["asset"]) == ("done", "a")
    await studiobay("call", "ep", "place_clip", "asset=a", "--args", '{"end": 3}', "--expect-revision", "1")
    stale = await studiobay("call", "ep", "remove_clip", "clip=a", "--expect-revision", "1", code=1)
    assert "ep is at revision 2, not 1" in stale.err
    assert "no transcript" in (await studiobay("transcript", "ep")).err
    await studiobay("call", "ep", "transcribe", "src=words.srt")
    assert (await studiobay("transcript", "ep")).out.split()[1:] == ["Hello", "there."]
    assert "Did you mean `ep`" in (await studiobay("transcript", "epp", code=1)).err

    rendered = (await studiobay("render", "ep", "--preset", "draft", "--json")).json
    trimmed = await studiobay("call", "ep", "trim_clip", "clip=a", "end=0:01")
    assert trimmed.out.startswith("✓ trimmed a to 0:00–0:01 (entry 4, revision 4)\n  clip: a\n")
    assert "no render" in (await studiobay("call", "ep", "publish", "channel=local", code=1)).err
    await studiobay("undo", "ep")

    asked = (await studiobay("call", "ep", "publish", "channel=local", "--json")).json
    assert (await studiobay("approve", asked["run"], "--json")).json["state"] == "completed"
    (published,) = tmp_path.glob("home/published/**/*.mp4")
    assert hashlib.sha256(published.read_bytes()).hexdigest() == rendered["result"]["sha256"]
    assert (await studiobay("result", asked["run"], "s0_publish")).json["url"] == published.as_uri()

    async def completions(line):
        asking = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_STUDIOBAY_COMPLETE": "complete_bash"}
        return (await studiobay(**asking)).out.split()

    assert await completions("studiobay call e") == await completions("studiobay show ") == ["ep"]
    assert await completions("studiobay call ep tr") == ["transcribe", "trim_clip"]
    assert await completions("studiobay call ep trim_clip st") == ["start="]


@pytest.mark.slow
async def test_help_shows_the_tools_and_each_ones_arguments_with_no_server(tmp_path):
    env = clean_environment(STUDIOBAY_HOME=str(tmp_path))
    one, every, none = [await command("call", *it, "--help", env=env) for it in (["p", "trim_clip"], [], ["p", "trim"])]

    assert "clip  (text, required)" in one.out and "Its new start, as a time in the source." in one.out
    assert "--expect-revision" in every.out and "silence_cut" in every.out
    assert (none.code, "`trim_clip`" in none.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.slow
async def test_the_same_with_the_temporal_command_alone(bay):
    async def temporal(*words, send):
        line = ["temporal", "workflow", *words, "--input", json.dumps(send), "--output", "json"]
        return json.loads(await asyncio.to_thread(subprocess.check_output, line, env=bay.env))

    async def update(id, name, **send):
        return (await temporal("update", "execute", "-w", id, "--name", name, send=send))["result"]

    async def call(tool, **args):
        return await update("mine", "call", tool=tool, args=args)

    queue = "--task-queue", "studiobay"
    await temporal("start", "--type", "Session", *queue, "-w", "mine", send={"project": "p"})
    (
        await call("ingest", src=bay.footage(seconds=3, rate=5)),
        await call("assemble"),
        await call("trim_clip", clip="a", end=2),
    )
    rendered = await call("render", preset="draft")
    asked = await call("publish", channel="local")
    decision = {"gate": asked["gate"]["id"], "digest": asked["gate"]["digest"], "decision": "approve", "by": "editor"}
    assert (await update(asked["run"], "submit_decision", **decision))["counted"]
    await bay.client.run(asked["run"]).result()
    await call("trim_clip", clip="a", end=1)
    undone = (await temporal("execute", "--type", "Compensation", *queue, send={"project": "p"}))["result"]

    assert (undone["summary"], (await bay.client.show("p")).render.sha256) == (
        "undid 1 act",
        rendered["result"]["sha256"],
    )
    assert float(footage.streams(*bay.published())["video"]["duration"]) == 2


async def test_it_says_where_a_results_pictures_are(bay):
    await bay.edit(step("add_title_card", text="a"))

    looked = await bay.cli("call", "p", "look", "at=1")

    (path,) = re.findall(r"See (.*)", looked.out)
    assert Path(path).read_bytes()[:2] == b"\xff\xd8"
