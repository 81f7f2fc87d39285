import subprocess
import sys

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.channel import Channel
from studiobay_activities.channels.registry import open_channels
from studiobay_activities.channels.settings import ChannelSettings


def test_a_users_own_kind_gets_its_keys_and_the_home(tmp_path):
    class Feed(Channel):
        def __init__(self, options, home):
            self.given = options, home

        async def publish(self, release, ctx):
            raise NotImplementedError

    settings = {"podcast": ChannelSettings(Kind="Feed", approvers=["editor"], URL="u")}
    channels = open_channels(settings, tmp_path, {"feed": Feed})
    assert (list(channels), channels["podcast"].given) == (["local", "podcast"], ({"url": "u"}, tmp_path))


def test_every_fault_in_the_settings_is_named_with_its_table(tmp_path):
    settings = {
        "a": ChannelSettings(kind="youtub"),
        "b": ChannelSettings(kind="folder", pth="x"),
        "c": ChannelSettings(kind="youtube", api_url="http://video.invalid/", chunk_kib=300),
    }
    with pytest.raises(Refusal) as refused:
        open_channels(settings, tmp_path)
    first, second, third, fourth = map(str, refused.value.problems)
    assert first == "[channels.a]: There is no kind of channel `youtub`. Did you mean `youtube`?"
    assert second == "[channels.b]: `pth` is not known. Did you mean `path`?"
    assert third.startswith("[channels.c]: `api_url`: Tokens are sent to it")
    assert fourth.startswith("[channels.c]: `chunk_kib`")


def test_opening_a_youtube_channel_imports_nothing_of_googles():
    script = """
import pathlib, sys
from studiobay_activities.channels.registry import open_channels
from studiobay_activities.channels.settings import ChannelSettings
open_channels({"yt": ChannelSettings(kind="youtube")}, pathlib.Path())
print([name for name in sys.modules if name.startswith(("googleapiclient", "google.auth", "requests"))])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
