"""A real Temporal server, tuned as the embedded one is, that a test can kill and start again."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from studiobay_worker.embedded import launch
from studiobay_worker.programs import locate


class TemporalServer:
    """Use as `with TemporalServer(folder) as server`, or call `start` and `stop`. All three block."""

    def __init__(self, folder: Path, *, ui: bool = False):
        self.folder = folder
        self._port, ui_port = launch.free_ports(None, None)
        self._ui_port = ui_port if ui else None
        self.address = f"{launch.LOOPBACK}:{self._port}"
        self.ui_url = f"http://{launch.LOOPBACK}:{ui_port}" if ui else None
        self._process = None

    def start(self):
        """Start on the same state and ports as last time. Does nothing if it is running."""
        if self._is_running():
            return self
        self.folder.mkdir(parents=True, exist_ok=True)
        command = launch.command(locate("temporal"), self.folder / "temporal.db", self._port, self._ui_port)
        log = self.folder / "server.log"
        with log.open("a") as output:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=launch.environment()
            )
        with ThreadPoolExecutor(1) as thread:  # Async tests call this too.
            ready = thread.submit(asyncio.run, launch.make_ready(self._port, self._is_running)).result()
        if not ready:
            self.kill()
            raise RuntimeError(f"Temporal did not start:\n{log.read_text()}")
        return self

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    stop = kill

    def _is_running(self):
        return self._process is not None and self._process.poll() is None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
