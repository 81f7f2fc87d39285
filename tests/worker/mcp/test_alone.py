"""With no server to use, as on a new machine."""

import asyncio
import os
import signal
from contextlib import suppress

import pytest

from studiobay_client import StudioBay
from studiobay_worker.connection import connect
from studiobay_worker.embedded.locks import is_held
from studiobay_worker.embedded.server import embedded_server
from tests.governance.kit import Person, approvers
from tests.support import footage
from tests.support.bay import clean_environment, command, eventually
from tests.support.mcp import served

pytestmark = pytest.mark.slow

PLUGIN = """
import asyncio, pathlib
from studiobay import Done, Effect, Footprint, Input, Plugin, Tool

print("A plugin that talks.")
HOME = pathlib.Path(__file__).parent

class Post(Tool[Input]):
    '''Post a file, and hang the first time.'''
    name, effect, Args = "post", Effect.OUTSIDE, Input
    def footprint(self, args): return Footprint(outside=("board/post",))
    async def prepare(self, args, ctx): return {}
    async def undo(self, inverse, ctx): (HOME / "posted").unlink(missing_ok=True)
    async def run(self, args, ctx):
        print("Posting.")
        (HOME / "posted").touch()
        if not (HOME / "hung").exists():
            (HOME / "hung").touch()
            await asyncio.Future()
        return Done("posted")

plugin = Plugin(tools=[Post()])
"""


@pytest.fixture
def home(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "talker.py").write_text(PLUGIN)
    (home / "studiobay.toml").write_text('plugins = ["talker"]')
    return home


@pytest.fixture
def env(home):
    return clean_environment(STUDIOBAY_HOME=str(home))


async def test_a_gate_outlasts_the_server_and_nothing_else_is_left_running(env, home, tmp_path, caplog):
    footage.video(home / "inbox/a.mp4", rate=5)
    async with served(env, tmp_path) as agent:
        await agent("ingest", project="p", src="inbox/a.mp4")
        await agent("assemble", project="p")
        await agent("render", project="p", preset="draft")
        waiting = await agent("publish", "waiting", project="p", channel="local")

    await eventually(lambda: not is_held(home / "temporal/server.lock"))
    assert "A plugin that talks." in agent.log.read_text()
    assert not [record for record in caplog.records if record.name.startswith("mcp")]  # It logs a line that is no JSON.
    (line,) = (await command("runs", "--waiting", "--json", env=env | {"STUDIOBAY_PLUGINS": "[]"})).json
    assert line["run"] == waiting["run"]
    assert line["gates"][0]["digest"] not in (home / "worker.log").read_text()
    assert (await command("approve", line["run"], env=env)).code == 0
    assert len(list(home.glob("published/**/*.mp4"))) == 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
async def test_killed_in_a_call_with_another_behind_it_one_undo_takes_back_all(env, home, tmp_path, how):
    footage.video(home / "inbox/a.mp4", rate=5)
    with suppress(ExceptionGroup):
        async with served(env, tmp_path, "--project", "p") as agent:
            await agent("ingest", src="inbox/a.mp4")
            run = (await agent("status"))["result"]["your_run"]
            calls = [asyncio.create_task(agent("post"))]
            await eventually((home / "hung").exists)
            calls.append(asyncio.create_task(agent("add_title_card", text="behind it")))
            await agent("log")
            os.kill(int((tmp_path / "pid").read_text()), how)
            await asyncio.gather(*calls, return_exceptions=True)

    undone = await command("undo", "p", "--run", run, env=env)
    # Another act brings a worker up again, which would carry out any call that had been left behind.
    await command("call", "p", "add_title_card", "text=mine", "--session", run + "-not", env=env)
    shown = (await command("show", "p", "--json", env=env | {"STUDIOBAY_PLUGINS": "[]"})).json

    assert undone.code == 0, undone
    assert (shown["assets"], len(shown["clips"]), (home / "posted").exists()) == ([], 1, False)


async def test_approvers_that_are_listed_while_it_runs_are_needed_at_once(env, home, tmp_path):
    async with served(env, tmp_path, "--project", "p") as agent:
        await agent("add_title_card", text="a", seconds=0.2)
        await agent("render", preset="draft")
        (home / "studiobay.toml").write_text(approvers(Person("editor")))
        await eventually(lambda: "now follows" in agent.log.read_text())
        run = (await agent("publish", "waiting", channel="local"))["run"]

        async with embedded_server(home) as server:  # With no worker of its own.
            waiting = StudioBay(await connect(server.address)).run(run)
            receipt = await waiting.decide((await waiting.status()).gates[0], "approve", by="editor")

    assert (receipt.counted, "not signed" in receipt.reason) == (False, True)


async def test_what_cannot_work_is_said_on_standard_error(env):
    for arguments, told in (["--envelope", "trim"], "`trim`, which is no tool"), (["-p", "a/b"], "`project`"):
        ran = await command("mcp", *arguments, env=env)
        assert (ran.code, ran.out, told in ran.err) == (1, "", True), ran
