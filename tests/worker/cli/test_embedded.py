"""Commands with no server to use: each brings up the home's own, and leaves nothing running."""

import asyncio
import hashlib
import signal
from functools import partial

import pytest
import yaml

from studiobay_worker.embedded.locks import is_held
from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, clean_environment, command, step
from tests.support.terminal import Terminal

pytestmark = pytest.mark.slow


@pytest.fixture
def env(tmp_path):
    yield clean_environment(STUDIOBAY_HOME=str(tmp_path / "home"), TERM="xterm")
    assert not any(map(is_held, tmp_path.glob("home/temporal/server.lock")))


@pytest.fixture
def studiobay(env):
    return partial(command, env=env)


async def test_another_process_approves_later(studiobay, tmp_path):
    recording = footage.talk(tmp_path / "week 12.mp4")

    waiting = await studiobay("run", recording, "--id", "r")
    approved = await studiobay("approve", "r", "--json")

    assert (waiting.code, waiting.err) == (0, "")
    for words in "Plan: 5 steps", "✓ cut 1 silence", "Watch", "studiobay approve r":
        assert words in waiting.out
    assert (approved.code, approved.json["state"], approved.json["project"]) == (0, "completed", "week 12")
    [published] = (tmp_path / "home" / "published").rglob("*.mp4")
    assert hashlib.sha256(published.read_bytes()).hexdigest() in waiting.out
    assert (await studiobay("status", "r", "--json")).json == approved.json


async def test_two_commands_share_the_server(studiobay, tmp_path):
    recordings = [footage.talk(tmp_path / f"{name}.mp4") for name in ("one", "two")]

    runs = await asyncio.gather(*(studiobay("run", recording, "--yes", "--json") for recording in recordings))

    assert [(ran.code, ran.json["state"]) for ran in runs] == [(0, "completed")] * 2


async def test_check_shows_each_step_and_runs_nothing(studiobay, tmp_path):
    footage.video(tmp_path / "a.mp4")
    steps = [step("ingest", src="a.mp4"), step("assemble"), DRAFT, PUBLISH]
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump({"steps": steps}))

    ran = await studiobay("check", tmp_path / "plan.yaml")

    assert ran.code == 0
    assert [ran.out.count(f" {word} ") for word in ("reads", "writes", "inverse", "gate")] == [4] * 4
    assert "it cannot be undone" in ran.out
    assert (await studiobay("log", "plan")).code == 1
    assert not list((tmp_path / "home").glob("media/*"))


@pytest.fixture
async def terminal():
    yield (terminal := Terminal())
    await terminal.aclose()


async def test_at_a_terminal_it_asks_and_ctrl_c_only_detaches(env, terminal, tmp_path):
    first = await terminal.start("run", footage.talk(tmp_path / "a.mp4"), "--id", "r", env=env)
    await terminal.shows("Approve?")
    first.send_signal(signal.SIGINT)
    assert await first.wait() == 130
    await terminal.shows("nothing undone")

    second = await terminal.start("run", "--id", "r", env=env)
    await terminal.shows("Approve?")
    terminal.type("Y")

    assert await second.wait() == 0
    await terminal.shows("r (a): completed")
