"""The tools that reach the world."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from studiobay.acts.tool import Tool
from studiobay.video.channel import Channel
from studiobay_activities.concurrency.loops import shared
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.tools.export import Export
from studiobay_activities.tools.publish import Publish
from studiobay_activities.tools.retract import Retract


def delivery_tools(
    *, channels: Mapping[str, Channel], export_roots: Sequence[Path], ffmpeg: Ffmpeg, cache: Cache
) -> list[Tool[Any, Any]]:
    publish = Publish({name: shared(channel) for name, channel in channels.items()}, ffmpeg, cache)
    return [Export(export_roots, ffmpeg, cache), publish, Retract(channels)]
