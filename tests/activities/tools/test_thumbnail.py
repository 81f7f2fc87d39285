import pytest

from studiobay.visuals import Thumbnail
from tests.support import footage
from tests.support.studio import Studio


async def test_a_thumbnail_is_a_jpeg_of_a_moment_in_the_episode_or_of_an_asset(tmp_path):
    studio = Studio(tmp_path)
    await studio.bring(footage.numbered(tmp_path / "a.mp4"), footage.still(tmp_path / "art.png", "0x2060c0"))
    await studio.place_clip(asset="a", start=1)

    async def thumbnail(**args):
        await studio.thumbnail(**args)
        return studio.media.file(studio.project.get(Thumbnail).media)

    file = await thumbnail(at=0.5)
    picture = footage.streams(file)["video"]
    assert (picture["codec_name"], picture["width"], picture["height"]) == ("mjpeg", 1280, 720)
    assert footage.frame_numbers(file) == [45]

    [frame] = footage.frames(await thumbnail(asset="art", text="Lesson 1"), 320, 180)
    assert frame[10, 10] == pytest.approx((0x20, 0x60, 0xC0), abs=5)
    assert frame[80:100, :, 0].max() > 200

    await studio.remove_thumbnail()
    assert studio.project.find(Thumbnail) is None
