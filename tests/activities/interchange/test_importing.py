"""Timelines as editors write them, and what holds after one is imported."""

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset, Clip
from studiobay.video.visuals import Overlay
from tests.support import footage
from tests.support.editors import SUFFIXES, edl, fcpxml, import_text, recording, without, written
from tests.support.secrets import BOX, bare_frames, with_secret

EVENT = "10:00:05:00 10:00:07:00 01:00:00:00 01:00:02:00"


def clip(start, seconds, inside=""):
    return f'<asset-clip ref="talk" name="shot" start="{36000 + start}s" duration="{seconds}s">{inside}</asset-clip>'


@pytest.fixture
def talk(studio):
    recording(studio, "/card/talk.mov", 60, 25, "10:00:00:00")
    return studio


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
async def test_it_reads_a_file_however_it_was_saved(studio, suffix, encoding, line_end):
    recording(studio, "/Café & co/Día 1.mov", name="a")
    await studio.place_clip(asset="a", start=1, end=3)
    text = line_end.join((await written(studio, suffix, "original")).text.splitlines())
    without(studio, "clip")
    await import_text(studio, text.encode(encoding))
    assert studio.cuts == [("a", 1, 3)]


@pytest.mark.parametrize("name", ["TALK.MOV", r"D:\Footage\talk.mov", "file://localhost/D%3a/talk.mov", "talk"])
async def test_a_file_is_known_by_its_name_on_any_machine(talk, name):
    await import_text(talk, edl(EVENT, name))
    assert talk.cuts == [("talk", 5, 7)]


async def test_two_files_of_one_name_are_told_apart_by_their_folders_or_not_at_all(studio):
    for card in "ab":
        recording(studio, f"/shoot/{card}/C0001.mp4", 60, 25, "10:00:00:00", name=card)
    await import_text(studio, edl(EVENT, "/Volumes/Copy/b/C0001.mp4"))
    with pytest.raises(Refusal, match="could be `b` or `a`"):
        await import_text(studio, edl(EVENT, "C0001.mp4"))
    assert studio.cuts == [("b", 5, 7)]


async def test_one_of_several_timelines_must_be_named(talk):
    other = f'<project name="Short"><sequence format="f"><spine>{clip(9, 1)}</spine></sequence></project>'
    text = fcpxml(clip(0, 5)).replace("</project>", f"</project>{other}")
    with pytest.raises(Refusal, match="holds 2 timelines"):
        await import_text(talk, text)
    await import_text(talk, text, sequence="Short")
    assert talk.cuts == [("talk", 9, 10)]


async def test_final_cuts_bundle_is_read_as_its_file(talk, tmp_path):
    (bundle := tmp_path / "Cut.fcpxmld").mkdir()
    (bundle / "Info.fcpxml").write_text(fcpxml(clip(1, 2)))
    await talk.import_cut(src="Cut.fcpxmld")
    assert talk.cuts == [("talk", 1, 3)]


async def test_a_compound_clip_is_flattened_and_trimmed(talk):
    compound = f'<media id="c"><sequence><spine>{clip(0, 4)}{clip(20, 4)}</spine></sequence></media>'
    await import_text(talk, fcpxml('<ref-clip ref="c" start="3s" duration="3s"/>', compound))
    assert talk.cuts == [("talk", 3, 4), ("talk-2", 20, 22)]


async def test_a_cutaway_becomes_an_overlay(talk):
    cutaway = '<video ref="talk" lane="1" offset="36002s" start="36040s" duration="3s"/>'
    await import_text(talk, fcpxml(clip(0, 10, cutaway)))
    [overlay] = talk.project.all(Overlay).values()
    assert (talk.cuts, overlay.at, overlay.start, overlay.end) == ([("talk", 0, 10)], 2, 40, 43)


async def test_it_says_what_it_could_not_carry(talk):
    graded = clip(0, 2, '<filter-video ref="x"/><marker start="36001s" value="Fix this"/>')
    frozen = "".join(f'<timept time="{time}s" value="36006s"/>' for time in (36000, 36003))
    done = await import_text(
        talk, fcpxml(f'{graded}<gap duration="1s"/>{clip(5, 1)}{clip(0, 3, f"<timeMap>{frozen}</timeMap>")}')
    )
    assert done.result["not_carried"] == [
        "markers that are not chapters: Fix this",
        "effects, and changes of size, place and opacity: shot",
        "gaps (each is a blank card): 0:02",
        "what goes on after the last clip, such as music or a held frame: from 0:04",
    ]


async def test_a_list_of_the_picture_alone_neither_mutes_a_clip_nor_gives_it_back_its_sound(talk):
    picture = edl(EVENT).replace(" B ", " V ")
    await import_text(talk, picture)
    assert not talk.project.get(Clip, "talk").muted
    talk.put(talk.project.get(Clip, "talk").but(muted=True), "talk")
    await import_text(talk, picture)
    assert talk.project.get(Clip, "talk").muted


async def test_the_words_follow_the_new_cut(studio):
    await studio.recording("a", "one two three four")
    events = ("00:00:03:00 00:00:04:00 00:00:00:00 00:00:01:00", "00:00:00:00 00:00:02:00 00:00:01:00 00:00:03:00")
    recording(studio, "/a.mov", 4, 50)
    await import_text(studio, edl(events[0], "a.mov") + edl(events[1], "a.mov"))
    assert await studio.said() == "four one two"


async def test_a_blur_and_a_zoom_hold_in_footage_that_the_editor_brought_back(studio, tmp_path):
    await studio.bring(with_secret(tmp_path / "a.mp4", 1, 10, 19))
    await studio.place_clip(asset="a", end=0.2)
    await studio.blur(asset="a", box=BOX, start=10 / 30, end=20 / 30)
    await import_text(studio, edl("00:00:00:05 00:00:00:25 00:00:00:00 00:00:00:20", "a.mp4"))
    assert bare_frames(await studio.watch()) == []
    await studio.remove_blur(id="blur")
    assert bare_frames(await studio.watch()) == list(range(5, 15))
    plain = footage.frames(await studio.watch())
    await studio.zoom(asset="a", box=BOX, start=0.5, end=0.8)
    await import_text(studio, edl("00:00:00:05 00:00:00:25 00:00:00:00 00:00:00:20", "a.mp4"))
    changed = abs(footage.frames(await studio.watch()) - plain).mean(axis=(1, 2, 3)) > 5
    assert (changed[:10].any(), changed[14]) == (False, True)


@pytest.mark.parametrize("suffix", SUFFIXES)
async def test_one_asset_does_not_stand_for_two_files_of_its_name_unasked(studio, suffix):
    for card in "ba":
        recording(studio, f"/shoot/{card}/C0001.mp4", name=card)
        await studio.place_clip(asset=card, start=1, end=3)
    text = (await written(studio, suffix, "original")).text
    without(studio, "clip")
    del studio.cells[Asset.key("b")]
    with pytest.raises(Refusal, match=r"uses both /shoot/a/C0001\.mp4 and /shoot/b/C0001\.mp4"):
        await import_text(studio, text)
    await import_text(studio, text, assets={"/shoot/b/C0001.mp4": "a"})
    assert studio.cuts == [("a", 1, 3), ("a-2", 1, 3)]


async def test_it_says_where_it_shows_a_picture_that_the_editor_took_away(talk):
    unseen = clip(5, 2).replace("<asset-clip", '<asset-clip srcEnable="audio"')
    done = await import_text(talk, fcpxml(clip(0, 2) + unseen + clip(9, 2)))
    assert done.result["not_carried"] == ["black over sound (each clip shows its own picture): 0:02"]
