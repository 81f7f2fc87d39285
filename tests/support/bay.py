"""A whole StudioBay for a test: a home, a namespace of its own on the real server, and a worker.

async def test_something(bay): ...                       # default settings, a worker in this process
async def test_other(open_bay):
    bay = await open_bay('[rules]\\nchannels = []', plugin=Plugin(tools=[...]))
    bay = await open_bay(worker=False)                   # then `await bay.worker_process()`
"""

import asyncio
import inspect
import itertools
import json
import os
import secrets
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest

from studiobay.messages.requests import TASK_QUEUE
from studiobay_client import ProductionRequest, StudioBay
from studiobay_worker.connection import connect
from studiobay_worker.serving import serving
from studiobay_worker.settings import load_settings
from studiobay_worker.wiring import wire
from tests.support import footage

PROGRAM = Path(sys.executable).with_name("studiobay")


def step(tool, **args):
    return {"tool": tool, "args": args}


DRAFT = step("render", preset="draft", audio="lossless")
PUBLISH = step("publish", channel="local")


async def eventually(look, timeout=240):
    """The first true thing that `look`, which may be async, gives."""
    async with asyncio.timeout(timeout):
        while True:
            seen = look()
            if seen := await seen if inspect.isawaitable(seen) else seen:
                return seen
            await asyncio.sleep(0.03)


def clean_environment(**variables):
    """No setting of whoever runs the tests reaches a command."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("STUDIOBAY_", "TEMPORAL_", "OTEL_"))} | variables


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


async def command(*arguments, env, cwd=None):
    """Run the real command line, with no terminal."""
    process = await asyncio.create_subprocess_exec(
        PROGRAM, *map(str, arguments), env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=-1, stderr=-1
    )
    try:
        out, err = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    ran = Ran(process.returncode, out.decode(), err.decode())
    assert "Traceback" not in ran.err, ran.err
    return ran


class Bay:
    def __init__(self, home, address, temporal, stack):
        self.home = home
        self.temporal = temporal
        self.client = StudioBay(temporal)
        self.env = clean_environment(
            STUDIOBAY_HOME=str(home), TEMPORAL_ADDRESS=address, TEMPORAL_NAMESPACE=temporal.namespace
        )
        self._stack = stack
        self._worker = stack.push_async_exit(AsyncExitStack())
        self._numbers = itertools.count(1)

    async def serve(self, plugin=None):
        """Start a worker in this process on the home's settings as they are now, in place of any before it."""
        await self.stop()
        self.settings = load_settings(self.home)
        self.services = wire(self.settings, plugin)
        self.store = self.services.engine.store
        self._worker.callback(self.store.close)
        await self._worker.enter_async_context(serving(self.temporal, self.settings, self.services))

    async def stop(self):
        await self._worker.aclose()

    async def worker_process(self, *arguments, **variables):
        """`studiobay worker`, as a `Popen` whose output is in the file `.log`. It is killed when the test ends."""
        log = self.home / f"worker-{next(self._numbers)}.log"
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen([PROGRAM, "worker", *arguments], env=self.env | variables, **streams)
        process.log = log
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        await eventually(lambda: "worker ready" in log.read_text() or process.poll() is not None)
        assert "worker ready" in log.read_text(), log.read_text()
        return process

    def footage(self, name="a.mp4", seconds=2, make=footage.video, **traits):
        """Make a small video in the inbox, and give its `src`."""
        make(self.home / "inbox" / name, seconds, **traits)
        return f"inbox/{name}"

    async def start(self, *steps, project="p", id=None, **fields):
        fields |= {"plan": {"steps": list(steps)}} if steps else {}
        return await self.client.start(ProductionRequest(project=project, **fields), id=id)

    async def run(self, *steps, expect=None, **fields):
        """The status once the run ends or waits."""
        status = await (await self.start(*steps, **fields)).wait()
        assert expect in (None, status.state), status
        return status

    async def edit(self, *steps, **fields):
        return await self.run(*steps, expect="completed", **fields)

    async def decide(self, status, decision="approve", by="editor", **options):
        """Answer the first open gate, and give the status once the run ends or waits again."""
        run = self.client.run(status.run)
        await run.decide(status.gates[0], decision, by=by, **options)
        return await run.wait()

    async def workflow(self, name, *args, id=None):
        """Start a workflow as any Temporal client would, and give its handle."""
        return await self.temporal.start_workflow(name, args=args, id=id or secrets.token_hex(6), task_queue=TASK_QUEUE)

    async def cli(self, *arguments, cwd=None, **variables):
        return await command(*arguments, env=self.env | variables, cwd=cwd)

    async def digest(self, project="p"):
        return (await self.client.show(project)).digest

    async def states(self, project="p"):
        return [(line.tool, line.state.value) for line in await self.client.log(project)]

    def published(self):
        return sorted((self.home / "published").rglob("*.mp4"))


@asynccontextmanager
async def opened(home, address, settings="", *, plugin=None, worker=True):
    home.mkdir(parents=True, exist_ok=True)
    (home / "studiobay.toml").write_text(settings)
    temporal = await connect(address, namespace=f"test-{secrets.token_hex(6)}")
    registration = RegisterNamespaceRequest(namespace=temporal.namespace)
    registration.workflow_execution_retention_period.FromTimedelta(timedelta(days=1))
    await temporal.workflow_service.register_namespace(registration)
    async with AsyncExitStack() as stack:
        bay = Bay(home, address, temporal, stack)
        if worker:
            await bay.serve(plugin)
        yield bay
