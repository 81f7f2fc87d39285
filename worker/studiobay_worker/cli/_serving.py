"""What the commands that run until they are told to stop have in common."""

import asyncio
import signal


async def until_stopped() -> None:
    """Returns at SIGTERM or Ctrl-C. A second one has its usual effect, and ends the process at once."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    signals = (signal.SIGTERM, signal.SIGINT)
    for number in signals:
        loop.add_signal_handler(number, stop.set)
    try:
        await stop.wait()
    finally:
        for number in signals:
            loop.remove_signal_handler(number)
