"""The command line on a pseudo-terminal."""

import asyncio
import os
import pty

from tests.support.bay import PROGRAM, eventually


class Terminal:
    def __init__(self):
        self.screen = ""
        self._ours, self._theirs = pty.openpty()
        asyncio.get_running_loop().add_reader(self._ours, self._read)

    async def start(self, *arguments, env):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._theirs)
        self.screen = ""
        self._process = await asyncio.create_subprocess_exec(PROGRAM, *map(str, arguments), env=env, **streams)
        return self._process

    async def shows(self, words):
        await eventually(lambda: words in self.screen)

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())

    async def aclose(self):
        if self._process.returncode is None:
            self._process.kill()
            await self._process.wait()
        asyncio.get_running_loop().remove_reader(self._ours)
        os.close(self._ours)
        os.close(self._theirs)

    def _read(self):
        self.screen += os.read(self._ours, 1 << 16).decode(errors="replace")
