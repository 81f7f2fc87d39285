"""`studiobay mcp` as a process, behind the SDK's own client."""

import json
import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters, stdio_client, types

from tests.support.bay import PROGRAM


class Agent:
    def __init__(self, client, log):
        self.client, self.log = client, log
        self.heard = []

    async def __call__(self, tool, /, expect="done", **args):
        """The structured reply, with the pictures beside it."""
        result = await self.client.call_tool(tool, args)
        self.heard.append(result.model_dump_json())
        reply = result.structured_content
        assert (reply["state"], result.is_error) == (expect, expect in ("refused", "failed")), reply
        assert json.loads(result.content[0].text) == reply
        return reply | {"pictures": result.content[1:]}


@asynccontextmanager
async def served(env, folder, *arguments, mode="auto"):
    """The server's process id is in the file `pid`, and its standard error in `log`."""
    script = 'echo $$ > "$0"; exec "$@"'
    command = ["-c", script, os.fspath(folder / "pid"), os.fspath(PROGRAM), "mcp", *arguments]
    with (log := folder / "mcp.log").open("a") as errors:
        transport = stdio_client(StdioServerParameters(command="sh", args=command, env=env), errors)
        async with Client(
            transport, client_info=types.Implementation(name="Test Client", version="1"), mode=mode
        ) as it:
            yield Agent(it, log)
    assert "Traceback" not in log.read_text(), log.read_text()
