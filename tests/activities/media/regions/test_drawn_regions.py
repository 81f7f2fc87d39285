"""A box that is drawn on the episode's picture is what a real render then hides, however that picture was made."""

import numpy as np
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.timeline import Timeline
from studiobay_activities.media.job import media_job
from studiobay_activities.media.video_layout import VideoLayout
from studiobay_activities.tools.drawn_regions import EpisodeFrame
from studiobay_activities.tools.render import canvas_for
from tests.support import footage
from tests.support.secrets import BOX, secret_still, with_secret
from tests.support.studio import Studio

SECONDS = 0.2
FRAME = 2
MIDDLE = (0.4, 0.4, 0.2, 0.2)
OVERLAY = {"asset": "a", "end": SECONDS, "size": 0.5}

# What each does to `a`, which has the secret, and to `b`, which is plain; and the render's settings.
CASES = {
    "bars": ([("place_clip", {"asset": "a"})], {"preset": "square"}),
    "a crop": ([("place_clip", {"asset": "a"})], {"preset": "square", "fit": "crop"}),
    "a turned recording": ([("place_clip", {"asset": "turned"})], {}),
    "a reframe": ([("place_clip", {"asset": "a"}), ("reframe", {"box": [0.45, 0.1, 0.5, 0.8]})], {"preset": "square"}),
    "a zoom": ([("place_clip", {"asset": "a"}), ("zoom", {"asset": "a", "box": [0.4, 0.3, 0.6, 0.6], "ease": 0})], {}),
    "a zoom on its way in": ([("place_clip", {"asset": "a"}), ("zoom", {"asset": "a", "box": [0, 0, 0.6, 0.6]})], {}),
    "side by side": ([("place_clip", {"asset": "take"}), ("set_layout", {"layout": "side_by_side"})], {}),
    "stacked": ([("place_clip", {"asset": "take"}), ("set_layout", {"layout": "stacked"})], {"preset": "square"}),
    "an inset": (
        [("place_clip", {"asset": "take"}), ("set_layout", {"layout": "picture_in_picture", "members": ["b", "a"]})],
        {},
    ),
    "an overlay": ([("place_clip", {"asset": "b"}), ("add_overlay", OVERLAY | {"place": "top_right"})], {}),
    "a still as an overlay": ([("place_clip", {"asset": "b"}), ("add_overlay", OVERLAY | {"asset": "still"})], {}),
    "a take as an overlay": (
        [
            ("place_clip", {"asset": "b"}),
            ("set_layout", {"asset": "take", "layout": "side_by_side"}),
            ("add_overlay", OVERLAY | {"asset": "take", "place": "bottom_right", "size": 0.8}),
        ],
        {},
    ),
}


@pytest.fixture(scope="module")
async def prepared(tmp_path_factory):
    studio = Studio(folder := tmp_path_factory.mktemp("drawn"))
    secret = with_secret(folder / "a.mp4", SECONDS)
    glass = footage.still(folder / "glass.png", "white@0.2")
    plain = footage.video(folder / "b.mp4", SECONDS, picture="color=gray")
    others = footage.turned(secret, folder / "turned.mp4", 90), secret_still(folder / "still.png"), glass
    await studio.bring(secret, plain, *others)
    await studio.sync(assets=["b", "a"], offsets={"b": 0, "a": 0})
    studio.imagine("long", seconds=60)
    return studio, studio.cells


@pytest.fixture
def studio(prepared):
    studio, studio.cells = prepared
    return studio


async def frame_of(studio, number=FRAME, preset="draft", fit=None):
    layout = Timeline(project := studio.project).layout()
    _, canvas = canvas_for(project, layout, preset, fit)
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        return await EpisodeFrame.of(job, project, VideoLayout.of(project, layout, canvas, ()), canvas, number)


def colour_in(file):
    return np.ptp(footage.frames(file, 640, 360)[FRAME], axis=2)


def around_the_secret(file):
    rows, columns = np.nonzero(colour_in(file) > 30)
    return columns.min() / 640, rows.min() / 360, (np.ptp(columns) + 1) / 640, (np.ptp(rows) + 1) / 360


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
async def test_the_box_that_was_drawn_is_hidden_and_no_more(studio, case):
    steps, settings = CASES[case]
    for tool, args in steps:
        await getattr(studio, tool)(**args)
    box = around_the_secret(await studio.watch(**settings, speed="ultrafast"))

    [call] = (await frame_of(studio, **settings)).drawn("blur", box, None).calls
    await studio.blur(**call)

    # The secret's stripes have 250, and the average of a part of them under 100.
    assert colour_in(await studio.watch(**settings, speed="ultrafast")).max() < 120
    left, top, width, height = call["box"]
    least_left, least_top, wide, high = (BOX[1], BOX[0], BOX[3], BOX[2]) if call["asset"] == "turned" else BOX
    beyond = least_left - left, least_top - top, left + width - least_left - wide, top + height - least_top - high
    assert max(beyond) < 0.05
    [shown] = [it for tool, _, it in (await frame_of(studio, **settings)).regions() if tool == "blur"]
    assert shown == pytest.approx(box, abs=0.03)


async def test_a_blur_hides_every_picture_that_shows_in_its_box_and_a_zoom_takes_one(studio):
    await studio.place_clip(asset="b")
    await studio.add_overlay(**OVERLAY, place="top_right")
    await studio.add_overlay(asset="glass", end=SECONDS, layer=1)
    frame = await frame_of(studio)

    def assets(tool, box):
        return [call["asset"] for call in frame.drawn(tool, box, None).calls]

    assert assets("blur", (0.6, 0.1, 0.2, 0.2)) == ["a", "glass"]
    assert assets("blur", MIDDLE) == ["b", "a", "glass"]
    assert assets("zoom", (0.6, 0.1, 0.2, 0.2)) == ["a"]
    with pytest.raises(Refusal, match="lies across b and a"):
        assets("zoom", MIDDLE)


async def test_a_box_with_no_footage_in_it_is_refused(studio):
    await studio.place_clip(asset="turned")
    await studio.add_title_card(text="The end")
    for number, box in (FRAME, (0, 0, 0.2, 0.5)), (30, MIDDLE):
        with pytest.raises(Refusal, match="no footage in that box"):
            (await frame_of(studio, number)).drawn("blur", box, None)


async def test_times_are_those_of_the_source_across_cuts_and_speeds(studio):
    await studio.place_clip(asset="long", start=10, end=12)
    await studio.place_clip(asset="long", start=20, end=28, id="fast")
    await studio.set_speed(clip="fast", speed=2)
    await studio.place_clip(asset="b")
    frame = await frame_of(studio, 90)

    def times(frames):
        [call], warnings = (drawn := frame.drawn("blur", MIDDLE, frames)).calls, drawn.warnings
        return call.get("start"), call.get("end"), warnings

    assert times(None) == (None, None, [])
    assert times(frame.clip) == (20, 28, [])
    assert times(range(30, 120)) == (11, 24, [])
    assert times(range(75, 183)) == (21, 28, ["That stretch also shows b, which it does not hide."])


async def test_a_members_times_are_its_own(studio):
    studio.cells = {key: text for key, text in studio.cells.items() if key != "asset/take"}
    await studio.sync(assets=["b", "a"], offsets={"b": 0, "a": 0.1})
    await studio.place_clip(asset="take", start=4 / 30, end=6 / 30)
    await studio.set_layout(layout="side_by_side")
    frame = await frame_of(studio, 0)
    calls = frame.drawn("blur", MIDDLE, frame.clip).calls
    assert [(it["asset"], round(it["start"] * 30), round(it["end"] * 30)) for it in calls] == [("b", 4, 6), ("a", 1, 3)]


async def test_a_zoom_within_a_zoom_takes_its_place_and_only_those_at_the_frame_are_listed(studio):
    await studio.place_clip(asset="long")
    await studio.zoom(asset="long", box=[0.5, 0.5, 0.5, 0.5], start=1, end=3, ease=0, id="near")
    await studio.zoom(asset="long", box=[0, 0, 0.5, 0.5], start=5, end=6, id="later")
    frame = await frame_of(studio, 60)

    [call] = frame.drawn("zoom", (0, 0, 0.5, 0.5), range(45, 75)).calls

    assert call == {"asset": "long", "box": [0.5, 0.5, 0.25, 0.25], "start": 1.5, "end": 2.5, "id": "near"}
    assert list(frame.regions()) == [("zoom", "near", (0, 0, 1, 1))]
    with pytest.raises(Refusal, match="2 zooms are there already"):
        frame.drawn("zoom", MIDDLE, frame.clip)
