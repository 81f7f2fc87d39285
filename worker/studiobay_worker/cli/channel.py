import asyncio
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from studiobay.base.problems import Refusal
from studiobay_worker.cli._connect import settings
from studiobay_worker.cli.doctor import report


async def list_channels() -> None:
    """Show each channel, and whether this machine is ready to publish to it."""
    from studiobay_worker import health_checks

    found = settings()
    report(await asyncio.gather(*(health_checks.examine(found, *check) for check in health_checks.channels(found))))


async def login(
    name: Annotated[str, Argument(help="A YouTube channel in the settings.", show_default=False)],
    client_secrets: Annotated[Path, Option(metavar="FILE", help="The JSON of your OAuth client, from Google.")],
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link to open.")] = False,
    port: Annotated[int, Option(min=0, max=65535, help="Where Google's answer comes back. 0 is any free port.")] = 0,
) -> bool:
    """Sign in to YouTube, and store the credentials readable by you alone."""
    from studiobay_activities.channels.registry import channel_named
    from studiobay_activities.channels.youtube.channel import YouTubeChannel
    from studiobay_activities.channels.youtube.credentials import sign_in
    from studiobay_worker.health_checks import examine
    from studiobay_worker.plugins import load_plugins
    from studiobay_worker.wiring import channels_of

    found = settings()
    channels = channels_of(found, load_plugins(found))
    channel = channels[name := channel_named(channels, name)]
    if not isinstance(channel, YouTubeChannel):
        raise Refusal(f"`{name}` is not a YouTube channel, so it has no login.", "`studiobay channel list` checks it.")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Google's flow blocks, so a cancellation would wait.
    with redirect_stdout(sys.stderr):
        sign_in(client_secrets, channel.credentials, port=port, open_browser=not no_browser)
    report([finding := await examine(found, name, channel.probe)])
    return finding.ready
