"""The MCP server: the size of its tool list, an edit beside the same call on a `Session`, and a cold start.

python -m benchmarks.mcp_server
"""

import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from llama_models.llama3.tokenizer import Tokenizer
from mcp import Client, StdioServerParameters

from tests.support.bay import clean_environment, opened
from tests.support.mcp import served
from tests.support.temporal_server import TemporalServer

STARTS, CALLS = 9, 300
EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('peer').run()"


async def timed(work):
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def tokens(folder):
    """With no project fixed, so that each tool has that argument too."""
    async with served(clean_environment(STUDIOBAY_HOME=str(folder / "listed")), folder) as agent:
        listed = (await agent.client.list_tools()).tools
    whole = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed]
    for_a_model = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in whole]
    texts = (json.dumps(it, ensure_ascii=False, separators=(",", ":")) for it in (whole, for_a_model))
    return len(listed), *(len(Tokenizer.get_instance().encode(text, bos=False, eos=False)) for text in texts)


async def cold_starts(folder):
    """From before the process is started until `initialize` is answered, each time in a new home."""
    ours, peers = [], []
    for number in range(STARTS):
        env, began = clean_environment(STUDIOBAY_HOME=str(folder / f"new{number}")), time.perf_counter()
        async with served(env, folder, mode="legacy"):
            ours.append(time.perf_counter() - began)
        began = time.perf_counter()
        async with Client(StdioServerParameters(command=sys.executable, args=["-c", EMPTY_SERVER]), mode="legacy"):
            peers.append(time.perf_counter() - began)
    return statistics.median(ours), statistics.median(peers)


async def edits(folder, address):
    """They take turns, on a project each, through one server and one worker process."""
    async with opened(folder / "home", address, worker=False) as bay:
        await bay.worker_process()
        session = bay.client.session("direct", agent=True)

        async def direct(tool, **args):
            assert (await session.call(tool, args)).state == "done"

        async with served(bay.env, folder, "--project", "served") as agent:
            for call in agent, direct:
                await call("add_title_card", text="a", id="a")
            pairs = [
                [await timed(call("trim_clip", clip="a", end=1 + number % 2)) for call in (agent, direct)]
                for number in range(CALLS)
            ]
    return map(statistics.median, zip(*pairs, strict=True))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count, whole, for_a_model = asyncio.run(tokens(folder))
        start, empty = asyncio.run(cold_starts(folder))
        with TemporalServer(folder / "server") as server:
            edit, call = asyncio.run(edits(folder, server.address))
    print("| Measure | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    print(f"| The list of {count} tools, whole | {whole:,} tokens | | | at most 8,000 |")
    print(f"| The part of it that a model is sent | {for_a_model:,} tokens | | | |")
    print(f"| An edit, against a `Session`'s | {edit * 1000:.1f} ms | {call * 1000:.1f} ms | {edit / call:.2f} | 1.3 |")
    print(f"| `initialize`, from cold | {start:.2f} s | {empty:.2f} s | {start / empty:.2f} | 3 s |")
    sys.exit(whole > 8000 or edit / call > 1.3 or start > 3)


if __name__ == "__main__":
    main()
