"""A second port for a server that is already listening on another."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from studiobay_worker.embedded.launch import LOOPBACK, port_refusal


@asynccontextmanager
async def relay(port: int, to: int) -> AsyncIterator[None]:
    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # asyncio logs a traceback for a handler that ends cancelled, as each open one does when the command ends.
        with closing(writer), suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection(LOOPBACK, to)
            await asyncio.gather(_copy_stream(reader, far_writer), _copy_stream(far_reader, writer))

    try:
        listener = await asyncio.start_server(connect, LOOPBACK, port)
    except (OSError, OverflowError) as error:
        raise port_refusal(port, error) from None
    with closing(listener):
        yield


async def _copy_stream(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
