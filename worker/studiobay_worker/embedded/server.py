"""One Temporal server for each home, running for as long as some command is using it.

Four file locks in `<home>/temporal` say all there is to know:

    door     the mutex: held by a command while it arrives or leaves, so those happen one at a time
    users    shared by the commands; the supervisor gets it once they are all gone, and stops the server
    server   held by the server process itself, and holds its process id
    dev      held by `studiobay dev`

The server is stopped with SIGKILL. It has flushed whatever it has acknowledged, and a polite stop takes seconds.
"""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.problems import Refusal
from studiobay_engine.files.private import private_opener
from studiobay_worker.embedded import launch
from studiobay_worker.embedded.locks import is_held, locked, try_lock
from studiobay_worker.embedded.relay import relay
from studiobay_worker.programs import locate

# Another program can take a free port between our choosing it and the server binding it.
_STARTS = 3


@dataclass(frozen=True)
class EmbeddedServer:
    address: str
    ui_url: str | None
    """Only where it will outlast a short command: a port was asked for, or `studiobay dev` is up."""
    has_dev: bool
    """Another process, `studiobay dev`, is running a worker on this server."""
    _dev_lock: Path

    async def dev_stopped(self) -> None:
        """Returns once there is no `studiobay dev`: a command that was relying on its worker then needs its own."""
        while is_held(self._dev_lock):
            await asyncio.sleep(0.25)


@asynccontextmanager
async def embedded_server(
    home: Path, *, port: int | None = None, ui_port: int | None = None, dev: bool = False
) -> AsyncIterator[EmbeddedServer]:
    """Join the home's server, or start it. If it is already up on other ports, those asked for are relayed to it."""
    state = _State(home)
    async with AsyncExitStack() as stack:
        async with locked(state.mutex):
            has_dev = is_held(state.dev)
            if dev and has_dev:
                raise Refusal(f"`studiobay dev` is already running on {home}.", "Use that one, or stop it first.")
            users = await stack.enter_async_context(locked(state.users, shared=True))

            @stack.push_async_callback
            async def leave() -> None:
                async with locked(state.mutex):
                    if try_lock(users):
                        await state.stop()
                    users.close()

            if dev:
                await stack.enter_async_context(locked(state.dev))
            real_port, real_ui_port = await state.serve(port, ui_port)
        for asked, real in (port, real_port), (ui_port, real_ui_port):
            if asked and asked != real:
                await stack.enter_async_context(relay(asked, real))
        ui_url = f"http://{launch.LOOPBACK}:{ui_port or real_ui_port}" if ui_port or dev or has_dev else None
        yield EmbeddedServer(f"{launch.LOOPBACK}:{port or real_port}", ui_url, has_dev, state.dev)


class _State:
    """The server's folder. Its methods are for whoever holds the mutex."""

    def __init__(self, home: Path) -> None:
        folder = home.absolute() / "temporal"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self.mutex = folder / "door.lock"
        self.users = folder / "users.lock"
        self.dev = folder / "dev.lock"
        self._server = folder / "server.lock"
        self._ports = folder / "ports.json"
        self._log = folder / "server.log"
        self._database = folder / "temporal.db"
        self._unfinished = folder / "creating"

    async def serve(self, port: int | None, ui_port: int | None) -> tuple[int, int]:
        for _ in range(_STARTS):
            if not self._is_running():
                await self._start(*launch.free_ports(port, ui_port))
            real_port, real_ui_port = json.loads(self._ports.read_text())
            if await launch.make_ready(real_port, self._is_running):
                self._unfinished.unlink(missing_ok=True)
                return real_port, real_ui_port
            await self.stop()
        last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(f"The embedded Temporal server did not start. {last_words}", f"Its log is {self._log}.")

    async def stop(self) -> None:
        while self._is_running():
            with suppress(ValueError, ProcessLookupError):  # It is too new to have an id here, or has just ended.
                os.kill(int(self._server.read_text()), signal.SIGKILL)
            await asyncio.sleep(0.005)

    def _is_running(self) -> bool:
        return is_held(self._server)

    async def _start(self, port: int, ui_port: int) -> None:
        # By its name alone. The server uses it both as a path and, unescaped, in a `file:` URI, so no spelling of a
        # folder with `#`, `?` or `%` would do.
        command = launch.command(locate("temporal"), Path(self._database.name), port, ui_port)
        # The server never finishes a schema that it was killed while creating.
        if self._unfinished.exists() or not self._database.exists():
            self._unfinished.touch()
            for part in self._database.parent.glob(f"{self._database.name}*"):
                part.unlink()
        self._ports.write_text(json.dumps([port, ui_port]))
        async with locked(self._server) as lock:
            lock.truncate(0)
            supervisor = [sys.executable, "-IS", str(Path(__file__).with_name("supervisor.py"))]
            with open(self._log, "w", opener=private_opener) as log:
                subprocess.run(
                    [*supervisor, str(self.users), str(lock.fileno()), *command],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=self._database.parent,
                    env=launch.environment(),
                    pass_fds=[lock.fileno()],
                    start_new_session=True,  # Ctrl-C is for the command, which may not be the server's only user.
                    umask=0o077,
                    check=False,
                )
