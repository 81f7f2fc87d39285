"""What a timeline points at, and what it says that it lacks."""

import shutil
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


@pytest.mark.parametrize("suffix", SUFFIXES)
async def test_it_does_not_point_at_a_path_that_two_recordings_came_from(studio, tmp_path, suffix):
    for name, seconds in ("monday", 1), ("tuesday", 2):
        await studio.ingest(src=str(footage.video(tmp_path / "card" / "C0001.mp4", seconds)), name=name)
    await studio.place_clip(asset="monday")
    text = (await written(studio, suffix, "original")).text
    assert "card/C0001.mp4" not in text
    without(studio, "clip")
    await import_text(studio, text)
    assert studio.cuts == [("monday", 0, 1)]


async def test_an_edl_names_a_file_exactly_and_on_one_line(studio):
    recording(studio, "/a\nb/Screen  Recording at 9.41\u202fAM.mov", name="a")
    await studio.place_clip(asset="a")
    assert (await written(studio, ".edl")).text.splitlines()[-2:] == [
        "* FROM CLIP NAME: Screen  Recording at 9.41\u202fAM.mov",
        "* SOURCE FILE: /a b/Screen  Recording at 9.41\u202fAM.mov",
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
async def test_it_says_which_sound_it_lacks(studio, suffix):
    recording(studio, "/a.mxf")
    recording(studio, "/b.wav", 60, None)
    studio.put(studio.project.get(Asset, "a").but(sound_tracks=2), "a")
    for n, name in enumerate("ab"):
        studio.put(Clip(asset=name, start=0, end=1, rate=25, muted=name == "b", position=(n,)), name)
    assert (await written(studio, suffix)).not_carried == [
        *["a file's sound tracks after its first: a"] * (suffix in (".xml", ".edl")),
        "muted clips that have no picture (each is a gap): b",
    ]


@pytest.mark.parametrize("is_known", [True, False])
async def test_the_same_file_from_another_folder_changes_nothing(studio, tmp_path, is_known):
    await studio.ingest(src=str(file := footage.video(tmp_path / "card" / "a.mp4", 1)), name="a")
    if not is_known:
        studio.put(studio.project.get(Asset, "a").but(original=None), "a")
    before = dict(studio.cells)
    await studio.ingest(src=shutil.copy(file, tmp_path), name="a")
    assert studio.cells == before
