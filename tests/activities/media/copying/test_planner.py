"""Which frames are copied, and that copying never shows in the picture."""

import random
import shutil
from fractions import Fraction

import numpy as np
import pytest

from studiobay.video.clips import Asset, Member
from studiobay.video.render import Render
from studiobay_activities.media import chunks
from tests.support import footage
from tests.support.copying import copied, cut, packets, recording
from tests.support.studio import Studio


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return recording(tmp_path_factory.mktemp("footage") / "a.mp4", 6)


@pytest.fixture
async def studio(tmp_path, source):
    await (studio := Studio(tmp_path)).bring(source)
    return studio


async def test_whole_groups_are_copied_bit_for_bit_and_only_the_edges_are_encoded(studio, source):
    wanted = await cut(studio, "a", (20, 90), (100, 180))
    render = await studio.watch()
    assert footage.frame_numbers(render) == wanted
    own = packets(source)
    same = [number for number, packet in zip(wanted, packets(render), strict=True) if packet == own[number]]
    assert same == copied(render, source) == [*range(30, 90), *range(120, 180)]
    assert studio.rendered.result["seconds_copied"] == 4
    assert studio.rendered.summary == (
        "rendered 0:05 in draft (80% copied, 2 chunks encoded, 0 reused); "
        "encoded: 0:01 at the edges of cuts and changes"
    )


async def test_a_group_is_copied_almost_up_to_a_cut_and_no_packet_from_beyond_is_in_the_file(studio, source):
    wanted = await cut(studio, "a", (30, 52), (90, 107))
    render = await studio.watch()
    assert footage.frame_numbers(render) == wanted
    assert set(copied(render, source)) >= {*range(30, 49), *range(90, 104)}
    content = render.read_bytes()
    assert {number for number, packet in enumerate(packets(source)) if packet[-40:] in content} <= set(wanted)


async def test_a_split_that_removes_nothing_is_no_edge(studio, source):
    await cut(studio, "a", (0, 44), (44, 180))
    assert copied(await studio.watch(), source) == list(range(180))
    assert studio.rendered.summary == "rendered 0:06 in draft (100% copied, 0 chunks encoded, 0 reused)"


CHANGES = {
    "blur": ({"asset": "a", "box": [0, 0.5, 0.4, 0.4], "start": 2.5, "end": 3.5}, range(75, 105)),
    "zoom": ({"asset": "a", "box": [0, 0, 0.5, 0.5], "start": 2.5, "end": 3.5}, range(76, 105)),
    "add_title": ({"text": "Hello", "at": 2.5, "seconds": 1}, range(75, 105)),
    "add_overlay": ({"asset": "a", "at": 2.5, "end": 1, "place": "bottom_right"}, range(75, 105)),
}


@pytest.mark.parametrize("tool", CHANGES)
async def test_what_is_changed_is_encoded_and_looks_as_if_nothing_were_copied(studio, source, tool):
    await studio.assemble()
    args, changed = CHANGES[tool]
    await getattr(studio, tool)(**args)
    render = await studio.watch()
    assert "where the picture is changed" in studio.rendered.summary
    kept = set(copied(render, source))
    assert kept >= {*range(70), *range(120, 180)}
    assert not kept & set(changed)
    content, own = render.read_bytes(), packets(source)
    assert not any(own[number][-40:] in content for number in changed)
    assert np.abs(footage.frames(render) - footage.frames(await studio.watch(crf=28))).max() < 12


async def test_fades_and_a_crossfade_are_encoded(studio, source):
    await cut(studio, "a", (0, 90), (90, 180))
    await studio.fade_clip(clip="a", fade_in=0.5)
    await studio.fade_clip(clip="a-2", crossfade=0.5, fade_out=0.5)
    render = await studio.watch()
    assert (
        set(range(30, 70)) | set(range(120, 160)) <= set(copied(render, source)) <= {*range(30, 75), *range(120, 165)}
    )
    assert np.abs(footage.frames(render) - footage.frames(await studio.watch(crf=28))).max() < 12


@pytest.mark.parametrize("given", [{"crf": 28}, {"speed": "ultrafast"}])
async def test_with_crf_or_speed_every_frame_is_encoded(studio, source, given):
    await cut(studio, "a", (0, 60))
    assert copied(await studio.watch(**given), source) == []
    assert studio.rendered.result["not_copied"] == ["0:02 because `crf` or `speed` was given"]
    assert "nothing copied" in studio.rendered.summary
    assert not studio.project.get(Render).settings.may_copy


async def test_a_card_is_encoded_and_counted_apart(studio, source):
    await cut(studio, "a", (0, 60))
    await studio.add_title_card(text="Hello", seconds=1)
    await studio.watch()
    assert studio.rendered.result["seconds_copied"] == 2
    assert studio.rendered.result["not_copied"] == ["0:01 of cards, stills and backgrounds"]


async def test_short_chunks_have_the_same_bytes_whether_or_not_they_share_a_process(studio, monkeypatch):
    await cut(studio, "a", *[(start, start + 7) for start in range(10, 170, 20)])
    shared = (await studio.watch()).read_bytes()
    shutil.rmtree(studio.cache.root)
    monkeypatch.setattr(chunks, "_MOST_FRAMES_A_BATCH", 0)
    assert (await studio.watch()).read_bytes() == shared


async def test_a_part_and_a_change_of_speed(studio, source):
    await cut(studio, "a", (0, 90), (90, 180))
    await studio.set_speed(clip="a-2", speed=2)
    render = await studio.watch(start=0.5, end=4)
    assert footage.frame_numbers(render) == [*range(15, 90), *range(90, 150, 2)]
    assert copied(render, source) == list(range(30, 90))


async def test_a_takes_member_whose_clock_drifts_is_copied_up_to_where_it_slips_a_frame(studio, source):
    asset = studio.project.get(Asset, "a")
    traits = asset.model_dump(include={"media", "seconds", "picture", "sound_tracks"})
    # So near to midway between the episode's frames that it slips within seconds.
    member = Member(asset="a", offset=Fraction("0.0162"), pace=Fraction("1.0004"), **traits)
    studio.put(asset.model_copy(update={"members": (member,)}), "take")
    await cut(studio, "take", (2, 178))
    render = await studio.watch()
    numbers = footage.frame_numbers(render)
    assert set(np.diff(numbers)) == {1, 2}
    assert len(copied(render, source)) > 120
    assert numbers == footage.frame_numbers(await studio.watch(crf=28))


async def test_the_bytes_are_the_same_cached_or_not(studio, tmp_path):
    await cut(studio, "a", (10, 80), (100, 170))
    await studio.watch()
    await studio.trim_clip(clip="a", start=0.5)
    warm = await studio.watch()
    assert studio.rendered.result["chunks_encoded"] == 1

    other = Studio(tmp_path / "other", cores=1)
    other.cells = studio.cells
    shutil.copytree(studio.media.root, other.media.root, ignore=shutil.ignore_patterns(warm.name))
    assert (await other.watch()).read_bytes() == warm.read_bytes()


async def test_what_a_recording_says_of_itself_between_its_frames_stays_out(studio, source):
    await studio.assemble()
    assert b"x264 - core" in source.read_bytes()
    assert b"x264 - core" not in (await studio.watch()).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
async def test_every_frame_is_in_its_place_over_40_cuts(tmp_path, suffix):
    rate, chance = Fraction(30000, 1001), random.Random(1)
    source = recording(tmp_path / f"a{suffix}", 20, "-g", 12, rate=rate)
    await (studio := Studio(tmp_path)).bring(source)
    spans = [(start := chance.randrange(540), start + chance.choice([1, 2, 13, 30, 55])) for _ in range(40)]
    wanted = await cut(studio, "a", *spans, rate=rate)
    render = await studio.watch()
    assert footage.frame_numbers(render) == wanted
    whole_groups = {n for a, b in spans for n in range(-(-a // 12) * 12, b // 12 * 12)}
    assert set(copied(render, source)) >= whole_groups
