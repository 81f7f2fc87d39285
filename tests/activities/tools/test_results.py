import pytest

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.video.transcript import Transcribed
from studiobay.video.visuals import Thumbnail
from studiobay_activities.models.tools import ReadTimeline
from studiobay_activities.tools.captions import SetCaptions
from tests.support.studio import Studio

FILE = MediaRef(sha256="1" * 64)


@pytest.fixture
async def studio(tmp_path):
    studio = Studio(tmp_path)
    studio.imagine("a", seconds=10)
    studio.imagine("song", seconds=10, rate=None)
    await studio.assemble()
    return studio


async def test_a_setting_gives_only_what_it_set(studio):
    assert (await studio.set_format(rate=29.97)).result == {"rate": 30000 / 1001}
    assert (await studio.set_format(preset="auto", fit="crop")).result == {"preset": "auto", "fit": "crop"}
    assert (await studio.mix_audio(music="song", loudness=-16)).result == {"music": "song", "loudness": -16}
    assert (await studio.mix_audio(mute=True)).result == {"clips": ["a"]}


async def test_a_removal_gives_what_it_removed(studio):
    await studio.mix_audio(music="song")
    await studio.add_title(text="Hello")
    await studio.add_overlay(asset="a", id="over")
    studio.put(Thumbnail(media=FILE))
    assert (await studio.remove_music()).result == {"music": "song"}
    assert (await studio.remove_title(title="title")).result == {"title": "title"}
    assert (await studio.remove_overlay(overlay="over")).result == {"overlay": "over"}
    assert (await studio.remove_thumbnail()).result == {"sha256": FILE.sha256}
    assert (await studio.set_backdrop()).result == {"asset": None}
    assert (await studio.clear_project()).result == {"removed": 10}
    with pytest.raises(Refusal, match="no music to remove"):
        await studio.remove_music()


async def test_captions_say_whether_they_are_still_burned_in(studio):
    studio.put(Transcribed(media=FILE, language="en", words=1), "a")
    for given, burned in ({}, False), ({"burn": True}, True), ({"language": "de"}, True), ({"burn": False}, False):
        assert (await studio.do(SetCaptions(), **given)).result == {"assets": ["a"], "burned": burned}


async def test_the_timeline_leaves_out_a_normal_speed_and_a_next_page_that_there_is_not(studio):
    clip = {"id": "a", "asset": "a", "start": 0, "end": 10, "at": 0}
    assert (await studio.do(ReadTimeline())).result == {"seconds": 10, "clips": [clip]}
