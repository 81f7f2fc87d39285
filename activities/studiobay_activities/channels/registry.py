"""From settings to channels."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType

from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import did_you_mean
from studiobay.video.channel import Channel, ChannelKind
from studiobay_activities.channels.folder import FolderChannel
from studiobay_activities.channels.podcast.channel import PodcastChannel
from studiobay_activities.channels.s3 import S3Channel
from studiobay_activities.channels.settings import ChannelSettings, with_built_in
from studiobay_activities.channels.youtube.channel import YouTubeChannel


def open_channels(
    settings: Mapping[str, ChannelSettings],
    home: Path,
    kinds: Mapping[str, ChannelKind] = MappingProxyType({}),
    *,
    several_hosts: bool = False,
) -> dict[str, Channel]:
    """Channels by name, or a refusal with every fault in their settings. `kinds` are users' own."""
    built_in: dict[str, ChannelKind] = {
        "folder": partial(FolderChannel, several_hosts=several_hosts),
        "podcast": partial(PodcastChannel, several_hosts=several_hosts),
        "s3": S3Channel,
        "youtube": YouTubeChannel,
    }
    known = {name.lower(): kind for name, kind in {**built_in, **kinds}.items()}
    channels: dict[str, Channel] = {}
    problems: list[Problem] = []
    for name, table in with_built_in(settings).items():
        try:
            if (kind := known.get(table.kind.strip().lower())) is None:
                raise Refusal(f"There is no kind of channel `{table.kind}`.", did_you_mean(table.kind, known))
            channels[name] = kind(table.options, home)
        except Refusal as refusal:
            problems += (Problem(message=f"[channels.{name}]: {p.message}", hint=p.hint) for p in refusal.problems)
    if problems:
        raise Refusal.of(problems)
    return channels


def channel_named(channels: Mapping[str, Channel], name: str) -> str:
    """The name as the settings spell it."""
    found = name if name in channels else {known.lower(): known for known in channels}.get(name.strip().lower())
    if found is None:
        hint = f"{did_you_mean(name, channels)} Channels are set up under [channels.NAME] in studiobay.toml."
        raise Refusal(f"There is no channel `{name}`.", hint)
    return found
