"""The job under LangGraph, Burr and Agent Framework, on the real libraries, watched from outside at each stage."""

import ast
import asyncio
import hashlib
import runpy
import shutil
import subprocess
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.bay import step

pytestmark = pytest.mark.slow

RUNTIMES = Path(__file__).parents[2] / "examples" / "runtimes"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """That of an environment which has the runtimes, and sees the project's without changing it."""
    venv.create(folder := tmp_path_factory.mktemp("runtimes"), symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "project.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
    install = ["-m", "pip", "install", "--quiet", "--no-compile", "--requirement", RUNTIMES / "requirements.txt"]
    subprocess.run([folder / "bin" / "python", *install], check=True)
    return folder / "bin" / "python"


@dataclass
class World:
    digest: str
    clips: list[str]
    summaries: str
    """Of the acts that are in effect."""
    journal: list[tuple[str, str]]
    files: dict[str, tuple[str, int]]
    """The hash of each export, and when it was written."""

    @classmethod
    async def of(cls, bay):
        view = await bay.client.show("p")
        files = {
            file.name: (hashlib.sha256(file.read_bytes()).hexdigest(), file.stat().st_mtime_ns)
            for file in (bay.home / "exports").glob("*")
        }
        summaries = "\n".join(act.summary for act in await bay.client.log("p") if act.state == "applied")
        return cls(view.digest, [clip.id for clip in view.clips], summaries, await bay.states(), files)


async def stages(bay, python, example, until=None):
    """The runtime's state and the world at each pause, by the first word of the stage."""
    command = [python, example, "p", bay.footage(seconds=1, rate=5), "--pause"]
    process = await asyncio.create_subprocess_exec(*command, env=bay.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    states, worlds = {}, {}
    try:
        while heading := (await process.stdout.readline()).decode():
            state, *rest = [(await process.stdout.readline()).decode() for _ in range(3)]
            stage = heading.split()[0].rstrip(":")
            states[stage], worlds[stage] = ast.literal_eval(state.split(maxsplit=1)[1]), await World.of(bay)
            print(heading, state, *rest, sep="")
            if stage == until:
                return states, worlds
            process.stdin.write(b"\n")
        assert await process.wait() == 0
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return states, worlds


@pytest.mark.parametrize("example", ["with_langgraph.py", "with_burr.py", "with_agent_framework.py"])
async def test_a_replay_doubles_nothing_and_undo_puts_the_world_back(bay, python, example):
    await bay.edit(step("add_title_card", text="Welcome", seconds=1, id="welcome"))
    (bay.home / "exports").mkdir(exist_ok=True)
    (bay.home / "exports" / "p.mp4").write_text("last week's")
    before = await World.of(bay)

    states, worlds = await stages(bay, python, RUNTIMES / example)

    ran, chose, undone = worlds["Ran"], worlds["Chose"], worlds["Undone"]
    cut, branch = ["ingest", "assemble"], ["add_title_card", "export"]
    assert ran.clips == ["welcome", "a", "title"] and "Thanks" in ran.summaries
    assert ran.journal == before.journal + each(cut + branch, "applied")

    assert "card" not in states["Rewound"] and "card" in states["Ran"]
    assert states["Replayed"] == states["Ran"]
    assert worlds["Rewound"] == worlds["Replayed"] == ran

    assert chose.clips == ran.clips and "Goodbye" in chose.summaries and "Thanks" not in chose.summaries
    assert chose.journal == before.journal + each(cut, "applied") + each(branch, "undone") + each(branch, "applied")
    assert len({world.files["p.mp4"][0] for world in (before, ran, chose)}) == 3

    assert undone.journal == before.journal + each(cut + branch + branch, "undone")
    assert (undone.digest, undone.files) == (before.digest, before.files)


async def test_without_keys_a_replay_doubles_the_card_and_the_export(bay, python, tmp_path):
    job = shutil.copytree(RUNTIMES, tmp_path / "careless") / "job.py"
    job.write_text(job.read_text().replace(", key=key", ""))

    _, worlds = await stages(bay, python, job.with_name("with_langgraph.py"), until="Replayed")

    assert worlds["Replayed"].clips == ["a", "title", "title-2"]
    assert worlds["Replayed"].journal.count(("export", "applied")) == 2
    assert worlds["Replayed"].files["p.mp4"][0] != worlds["Ran"].files["p.mp4"][0]


async def test_a_branch_takes_no_other_choice_and_after_an_undo_only_redo_brings_it_back(bay):
    async with bay.client.session("p") as session:
        job = runpy.run_path(RUNTIMES / "job.py")["Job"](bay.client, session, "p", recording="", pause=False)
        card = await job.add_card("a", "Thanks")
        with pytest.raises(RuntimeError, match="key"):
            await job.add_card("a", "Goodbye")

        await job.undo()
        assert await job.add_card("a", "Thanks") == card
        assert await bay.states() == [("add_title_card", "undone")]

        await bay.client.redo("p", run=session.id)
        assert [clip.id for clip in (await bay.client.show("p")).clips] == [card]


def each(tools, state):
    return [(tool, state) for tool in tools]
