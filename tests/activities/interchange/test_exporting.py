"""What a timeline points at, and what it says that it lacks."""

from fractions import Fraction

import pytest

from studiobay.video.clips import Asset, Clip
from tests.support import footage
from tests.support.editors import SUFFIXES, import_text, recording, without, written


async def test_it_has_the_cameras_own_name_and_timecode(studio, tmp_path):
    options = (*footage.QUICK, "-timecode", "01:09:59;20")
    file = footage.video(tmp_path / "Card 1" / "A&B.mov", 2, rate="30000/1001", options=options)
    await studio.ingest(src=str(file), name="a")
    await studio.place_clip(asset="a", start=1.001)
    folder = tmp_path.as_uri()
    expected = {
        ".edl": ["FCM: DROP FRAME", "01:10:00;20 01:10:01;20 00:00:00;00 00:00:01;00", "FROM CLIP NAME: A&B.mov"],
        ".xml": ["<string>01:09:59;20</string>", "<in>30</in>", "/Card%201/A%26B.mov</pathurl>"],
        # 01:10:00;00 is frame 125,874.
        ".fcpxml": [f'start="{Fraction(125_894 * 1001, 30000)}s"', f'src="{folder}/Card%201/A%26B.mov"'],
    }
    for suffix, parts in expected.items():
        text = (await written(studio, suffix)).text
        assert [part for part in parts if part not in text] == [], suffix


@pytest.mark.parametrize("suffix", SUFFIXES)
async def test_where_the_original_is_not_known_it_points_at_the_stored_copy(studio, tmp_path, suffix):
    await studio.bring(footage.video(tmp_path / "a.mov", 2, options=(*footage.QUICK, "-timecode", "10:00:00:00")))
    await studio.place_clip(asset="a", start=1)
    asset, uploaded = studio.project.get(Asset, "a"), (await written(studio, suffix)).text
    studio.put(asset.but(original=None), "a")
    for text in uploaded, (await written(studio, suffix)).text:
        assert str(studio.media.file(asset.media)) in text
        without(studio, "clip")
        await import_text(studio, text)
        assert studio.cuts == [("a", 1, 2)]


@pytest.mark.parametrize("suffix", SUFFIXES)
async def test_it_warns_that_the_files_are_not_blurred(studio, tmp_path, suffix):
    await studio.bring(footage.video(tmp_path / "a.mp4", 1))
    studio.put(studio.project.get(Asset, "a"), "copy")
    await studio.place_clip(asset="copy")
    assert (await written(studio, suffix)).warnings == []
    await studio.blur(asset="a", box=[0, 0, 0.5, 0.5])
    await studio.zoom(asset="a", box=[0, 0, 0.5, 0.5], id="menu")
    await studio.set_style(colour="gold")
    file = await written(studio, suffix)
    assert file.warnings == [
        "it points at the original files, which are not blurred: what is hidden in copy can be seen"
    ]
    assert file.not_carried == ["zooms: menu", "the style (typeface, colours and logo)", "blurs"]


async def test_an_edl_says_when_it_rounds_a_speed(studio):
    recording(studio, "/a.mov")
    for n, speed in enumerate((Fraction(3, 2), Fraction(1001, 960))):
        studio.put(Clip(asset="a", start=0, end=10, rate=25, speed=speed, position=(n,)), f"c{n}")
    losses = (await written(studio, ".edl")).not_carried
    assert losses == ["exact speeds (each is rounded to a tenth of a frame a second): c1"]
