"""Worker processes that die, or freeze, at the fault points that a test chooses.

Each is `studiobay worker`, forked from a process that has done the imports, so that a restart takes a moment.
"""

import asyncio
import multiprocessing
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress
from functools import partial

from tests.support.bay import eventually

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["studiobay_worker.cli", "tests.support.bay", "studiobay_activities.media.render"])


class Workers:
    def __init__(self, bay):
        self.bay = bay
        self.log = bay.home / "workers.log"
        self.started = []
        self._wires = bay.home / "tripwires"
        self._wires.mkdir(exist_ok=True)

    def arm(self, point, tool, how=signal.SIGKILL):
        """The first worker to reach that point of that tool sends itself the signal."""
        (self._wires / f"{point}-{tool}").write_text(str(int(how)))

    @property
    def armed(self):
        return sorted(wire.name for wire in self._wires.iterdir())

    @property
    def killed(self):
        return sum(process.exitcode == -signal.SIGKILL for process in self.started)

    async def start(self, *arguments):
        process = _PROCESSES.Process(target=_work, args=(self.bay.env, arguments, self.log, self._wires))
        # Not in a thread: `start` polls every child, and of two threads that poll one, the later reads the status 255.
        process.start()
        self.started.append(process)
        return process

    async def restart_for_ever(self):
        while True:
            process = await self.start()
            await ended(process)
            assert process.exitcode == -signal.SIGKILL, self.log.read_text()[-4000:]

    def kill_all(self):
        for process in self.started:
            process.kill()
            process.join()


@asynccontextmanager
async def workers_of(bay, *, restarting=False):
    """With `restarting`, there is always one worker: when it is killed, another starts."""
    workers = Workers(bay)
    try:
        async with asyncio.TaskGroup() as group:
            supervisor = group.create_task(workers.restart_for_ever() if restarting else asyncio.Event().wait())
            yield workers
            supervisor.cancel()
    finally:
        workers.kill_all()


async def ended(process):
    await eventually(lambda: not process.is_alive(), timeout=None)


def _work(environment, arguments, log, wires):
    from studiobay_engine.seam import faults
    from studiobay_worker.cli import main

    os.environ.clear()
    os.environ.update(environment)
    output = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(output, 1), os.dup2(output, 2)
    faults.hooks.append(partial(_trip, wires))
    sys.argv = ["studiobay", "worker", *arguments]
    main()


def _trip(wires, point, tool):
    with suppress(FileNotFoundError):
        how = int((wire := wires / f"{point}-{tool}").read_text())
        wire.unlink()
        signal.raise_signal(how)
