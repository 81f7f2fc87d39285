"""A command says what it waits for, and one that was interrupted is joined and not repeated."""

import asyncio
import signal
import subprocess

import pytest

from tests.support.bay import PROGRAM, eventually
from tests.support.reversal import Pin, card, clips, pin


@pytest.fixture
async def bay(open_bay):
    bay = await open_bay(plugin=(tool := Pin()).plugin)
    bay.pin = tool
    yield bay
    tool.acting.open(), tool.undoing.open()


@pytest.fixture
async def begin(bay, tmp_path):
    """Starts a command, whose standard error is in the file `.log`."""
    processes = []

    async def begin(*arguments):
        log = tmp_path / f"command{len(processes)}.log"
        with log.open("w") as error:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": error}
            processes.append(await asyncio.create_subprocess_exec(PROGRAM, *arguments, env=bay.env, **streams))
        processes[-1].log = log
        return processes[-1]

    yield begin
    for process in processes:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def test_an_undo_and_a_call_say_whom_they_wait_for_and_a_repeat_joins_the_undo(bay, begin):
    bay.pin.acting.close()
    await bay.start(card("a"), card("b"), pin(), id="busy")
    await bay.pin.acting.reached.wait()

    async def waiting(*arguments):
        process = await begin(*arguments)
        await eventually(lambda: "Waiting its turn: busy is working on p." in process.log.read_text())
        return process

    for process in await asyncio.gather(waiting("undo", "p"), waiting("call", "p", "set_format", "rate=2")):
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 130
    again = await waiting("undo", "p")
    bay.pin.acting.open()

    assert (await again.wait(), bay.pin.board, len(await clips(bay))) == (0, set(), 2)
    assert ((await bay.cli("undo", "p")).code, len(await clips(bay))) == (0, 1)
    assert list((bay.home / "unreported").iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", [[], [card("b")]])
async def test_an_undo_that_ended_unseen_is_reported_and_takes_back_nobody_elses_work(bay, begin, meanwhile):
    await bay.edit(card("a"), pin())
    bay.pin.undoing.close()
    first = await begin("undo", "p")
    await bay.pin.undoing.reached.wait()
    first.kill()
    await first.wait()
    undoing = bay.temporal.get_workflow_handle(await bay.store.read("p", lambda tx: tx.head.holder))
    bay.pin.undoing.open()
    await undoing.result()
    if meanwhile:
        await bay.edit(*meanwhile)

    again = await bay.cli("undo", "p")

    assert ("interrupted" in again.err, len(await clips(bay))) == (True, 1 + len(meanwhile))
