import asyncio
import os

import pytest

from studiobay_activities.speech.libraries import run_module


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return (tmp_path / "program.py").write_text


async def test_a_cancel_ends_the_process_before_it_returns(program):
    program("import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(600)")
    started = asyncio.Future()
    running = asyncio.create_task(run_module("program", given="", on_line=started.set_result))
    pid = int(await started)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


async def test_a_failure_gives_its_last_words_and_no_traceback(program):
    program("raise ValueError(input())")
    with pytest.raises(ChildProcessError, match=r"^program ended with status 1\. ValueError: größer$"):
        await run_module("program", given="größer")
