import pytest

from studiobay.base.problems import Refusal
from studiobay_activities.tools import regions
from tests.support import footage
from tests.support.studio import Studio

BOX = [0.1, 0.2, 0.3, 0.4]
LENGTHS = {"talk": 60, "other": 9}
either = pytest.mark.parametrize("tool", ["blur", "zoom"])


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [footage.video(folder / f"{name}.mp4", seconds, rate=1, sound=None) for name, seconds in LENGTHS.items()]


@pytest.fixture
async def studio(tmp_path, videos):
    studio = Studio(tmp_path)
    await studio.bring(videos[0])
    studio.imagine("tune", seconds=60, rate=None)
    return studio


@either
async def test_it_is_listed_changed_and_removed_by_its_id(studio, tool):
    async def listed():
        return [(it["id"], list(it["box"])) for it in (await studio.read_regions()).result[f"{tool}s"]]

    assert (await getattr(studio, tool)(asset="talk", box=BOX)).result == {"id": tool}
    assert await listed() == [(tool, BOX)]
    await getattr(studio, tool)(asset="talk", box=[0, 0, 0.5, 0.5], id=tool)
    assert await listed() == [(tool, [0, 0, 0.5, 0.5])]
    with pytest.raises(Refusal, match=f"has no {tool} `{tool}s`. Did you mean `{tool}`"):
        await getattr(studio, f"remove_{tool}")(id=f"{tool}s")
    await getattr(studio, f"remove_{tool}")(id=tool)
    assert await listed() == []


@either
@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"box": [0.8, 0, 0.3, 0.3]}, "outside the frame"),
        ({"box": [-0.1, 0, 0.3, 0.3]}, "outside the frame"),
        ({"box": [1, 0, 0.0005, 0.3]}, "outside the frame"),
        ({"box": [100, 50, 300, 40]}, "divide pixels"),
        ({"box": [0.5, 0.5, 0, 0.1]}, "empty"),
        ({"box": [0.5, 0.5, 0.1]}, "four numbers"),
        ({"box": [0.1, float("nan"), 0.1, 0.1]}, "finite"),
        ({"start": 9, "end": 8}, "end"),
        ({"start": "1:00"}, "outside talk, which is 1:00 long"),
        ({"asset": "tune"}, "no picture"),
        ({"asset": "tlak"}, "talk"),
    ],
)
async def test_bad_input_is_refused_and_changes_nothing(studio, tool, given, said):
    before = studio.cells
    with pytest.raises(Refusal, match=said):
        await getattr(studio, tool)(**{"asset": "talk", "box": BOX} | given)
    assert studio.cells == before


async def test_thirds_that_were_rounded_up_are_not_outside_the_frame(studio):
    await studio.blur(asset="talk", box=[0.667, 0, 0.334, 1])
    assert (await studio.read_regions()).result["blurs"][0]["box"][2] == 0.333


async def test_shares_may_be_typed_as_percentages(studio):
    await studio.blur(asset="talk", box=["10%", "20 %", " 30.0%", "0.4"])
    assert list((await studio.read_regions()).result["blurs"][0]["box"]) == BOX


@either
async def test_it_says_where_its_times_fall_in_the_episode(studio, tool):
    await studio.place_clip(asset="talk", start=10, end=30, id="fast")
    await studio.set_speed(clip="fast", speed=2)
    await studio.add_overlay(asset="talk", at=6, start=12, end=15)
    done = await getattr(studio, tool)(asset="talk", box=BOX, start=8, end=14)
    assert (done.summary.partition("; ")[2], done.warnings) == ("in the episode that is 0:00–0:02 and 0:06–0:08", [])
    done = await getattr(studio, tool)(asset="talk", box=BOX, start=1, end=3)
    assert "times in the source" in done.warnings[0]


async def test_zooms_may_touch_but_not_overlap(studio):
    await studio.zoom(asset="talk", box=BOX, start=5, end=10)
    await studio.zoom(asset="talk", box=BOX, start=10, end=12)
    with pytest.raises(Refusal, match=r"`zoom` is there at the same time.*`id: zoom` to replace it"):
        await studio.zoom(asset="talk", box=BOX, start=2, end=5.1)


async def test_past_the_limit_one_can_still_be_changed(studio, monkeypatch):
    monkeypatch.setattr(regions, "MOST_OF_A_KIND", 2)
    for _ in range(2):
        await studio.blur(asset="talk", box=BOX)
    with pytest.raises(Refusal, match="2 blurs, which is the limit"):
        await studio.blur(asset="talk", box=BOX)
    assert (await studio.blur(asset="talk", box=[0, 0, 1, 1], id="blur-2")).result == {"id": "blur-2"}


async def test_only_blurs_on_one_frame_count_towards_the_limit_for_a_frame(studio, monkeypatch):
    monkeypatch.setattr(regions, "MOST_AT_ONCE", 2)
    for start, end in (0, 10), (10, 20), (0, None):
        await studio.blur(asset="talk", box=BOX, start=start, end=end)
    with pytest.raises(Refusal, match="2 blurs at that time"):
        await studio.blur(asset="talk", box=BOX, start=19, end=30)
    await studio.blur(asset="talk", box=BOX, start=20, end=30)


async def test_a_blur_is_never_lost_to_one_with_its_id_on_another_file(studio, videos):
    await studio.blur(asset="talk", box=[0, 0, 1, 1], id="key")
    assert "in place of" in (await studio.blur(asset="talk", box=BOX, id="key")).summary
    await studio.bring(videos[1])
    with pytest.raises(Refusal, match="`key` is on talk"):
        await studio.blur(asset="other", box=BOX, id="key")
    await studio.clear_project()
    await studio.bring(videos[1])
    await studio.blur(asset="other", box=BOX, id="key")
    await studio.bring(videos[0])
    listed = (await studio.read_regions()).result["blurs"]
    assert {it["id"]: it["asset"] for it in listed} == {"key": "other", "key-2": "talk"}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"keep": "box"}, "needs `box`"),
        ({"keep": "face", "box": BOX}, "does not go with"),
        ({"box": [0, 0, 0.01, 0.01]}, "too small"),
        ({"asset": "tune", "keep": "all"}, "no clip with a picture of tune"),
    ],
)
async def test_a_reframing_that_cannot_be_is_refused(studio, given, said):
    await studio.place_clip(asset="talk")
    with pytest.raises(Refusal, match=said):
        await studio.reframe(**given)
