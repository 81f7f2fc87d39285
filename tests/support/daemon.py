"""What the servers that tests run have in common."""

import signal
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path


class Daemon(ABC):
    """A child process with a folder of its own. Its methods block."""

    _stop_signal = signal.SIGKILL

    def __init__(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._process = None
        self._process_options = {}

    @abstractmethod
    def _command(self): ...

    @abstractmethod
    def _answers(self): ...

    def start(self):
        """Start on the same state and ports as last time. Does nothing if it is running."""
        if self._is_running():
            return self
        log = self.folder / "server.log"
        with log.open("a") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self._process = subprocess.Popen(self._command(), cwd=self.folder, **streams, **self._process_options)
        deadline = time.monotonic() + 120
        while not self._answers():
            if not self._is_running() or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.05)
        return self

    def stop(self):
        self._end(self._stop_signal)

    def kill(self):
        self._end(signal.SIGKILL)

    def _end(self, how):
        if self._process:
            self._process.send_signal(how)
            self._process.wait()

    def _is_running(self):
        return self._process is not None and self._process.poll() is None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
