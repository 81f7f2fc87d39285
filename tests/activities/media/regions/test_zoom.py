"""A zoom in real frames. Two soft spots show where the window is, to a fraction of a pixel."""

import numpy as np
import pytest

from studiobay.video.regions import Zoom
from studiobay.video.timeline import Timeline
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.video_layout import VideoLayout
from tests.support import footage

SPOTS = [(0.42, 0.5), (0.58, 0.56)]
BOX = [0.35, 0.375, 0.3, 0.3]
"""On even pixels, as a window at rest is."""


@pytest.fixture(scope="module")
def spots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spots")
    light = "+".join(f"exp(-(pow(X+0.5-{x}*W,2)+pow(Y+0.5-{y}*H,2))/128)" for x, y in SPOTS)
    picture = f"color,geq=lum='16+200*({light})':cb=128:cr=128,loop=-1:1,trim=end_frame=90"
    return footage.video(folder / "a.mp4", 3, size="1280x720", picture=picture, options=(*footage.QUICK, "-qp", 0))


def centres(file):
    """Of the two spots in each frame, in pixels: frame, spot, and x or y."""
    raw = footage.ffmpeg("-i", file, "-vf", "extractplanes=y", "-fps_mode", "passthrough", "-f", "rawvideo", "-")
    light = np.clip(np.frombuffer(raw, np.uint8).reshape(-1, 360, 640) - 20.0, 0, None)
    rows, columns = np.mgrid[:360, :640] + 0.5
    halves = (light * (columns < 320), light * (columns >= 320))
    return np.array([[(it * at).sum((1, 2)) / it.sum((1, 2)) for at in (columns, rows)] for it in halves]).transpose(
        2, 0, 1
    )


def expected(shares, box=BOX):
    windows = np.array([0, 0, 1, 1]) + np.outer(shares * shares * (3 - 2 * shares), np.subtract(box, [0, 0, 1, 1]))
    return (np.array(SPOTS) - windows[:, None, :2]) / windows[:, None, 2:] * (640, 360)


async def test_it_eases_in_and_out_with_no_jitter(studio, spots):
    await studio.bring(spots)
    await studio.assemble()
    await studio.zoom(asset="a", box=BOX, start=0.2, end=2.8, ease=1)
    time = np.arange(90) / 30
    error = centres(await studio.watch(crf=1)) - expected(np.clip(np.minimum(time - 0.2, 2.8 - time), 0, 1))
    assert np.abs(error).max() < 0.1


async def test_it_stays_with_its_footage_when_that_is_cut_and_sped_up(studio, spots):
    await studio.bring(spots)
    await studio.assemble()
    await studio.zoom(asset="a", box=BOX, start=1, ease=1)
    await studio.trim_clip(clip="a", start=1.2, end=2)
    await studio.split_clip(clip="a", at=1.6)
    await studio.move_clip(clip="a")
    await studio.set_speed(clip="a", speed=2)
    time = np.concatenate([np.arange(48, 60), np.arange(36, 48, 2)]) / 30
    assert np.abs(centres(await studio.watch(crf=1)) - expected(time - 1)).max() < 0.1


async def test_one_that_starts_as_another_ends_goes_straight_from_box_to_box(studio, spots):
    await studio.bring(spots)
    await studio.place_clip(asset="a", start=0.7, end=1.4)
    await studio.zoom(asset="a", box=BOX, end=1, ease=0.3)
    await studio.zoom(asset="a", box=[0.35, 0.3, 0.3, 0.3], start=1, ease=0.3)
    seen = centres(await studio.watch(crf=1))
    assert np.ptp(seen[:, :, 0], axis=0).max() < 0.5
    assert np.all(np.diff(seen[:, 0, 1]) > -0.1)
    assert seen[-1, 0, 1] - seen[0, 0, 1] == pytest.approx(0.075 / 0.3 * 360, abs=0.1)


@pytest.mark.parametrize("fit", ["fit", "crop"])
@pytest.mark.parametrize("box", [[0.333, 0.3, 0.351, 0.4], [0.03, 0.06, 0.93, 0.88]])
async def test_nothing_jumps_where_a_move_meets_a_rest_or_a_chunk_ends(studio, spots, tmp_path, box, fit):
    await studio.bring(footage.converted(spots, tmp_path / "a.mp4", "-vf", "crop=954:714", *footage.QUICK, "-qp", 0))
    await studio.assemble()
    await studio.zoom(asset="a", box=box, start=0.2, end=2.8, ease=1.1)
    for at in 2.9, 1.5, 0.1:
        await studio.split_clip(clip="a", at=at)
    steps = np.abs(np.diff(centres(await studio.watch(crf=1, fit=fit)), axis=0)).max(axis=(1, 2))
    assert steps[[*range(6), *range(39, 51), *range(84, 89)]].max() < 0.1
    # An ease's first step is a third of its second, and its last of the one before.
    assert np.abs(steps[[6, 38, 51, 83]] - steps[[7, 37, 52, 82]] / 3).max() < 0.1


async def test_one_that_an_undo_brings_back_under_another_is_cut_short(studio, spots):
    await studio.bring(spots)
    await studio.assemble()
    await studio.zoom(asset="a", box=BOX, start=1, end=2, ease=0)
    studio.put(studio.project.get(Zoom, "zoom").but(box=(0.3, 0.3, 0.4, 0.4), start=0, end=3), "earlier")
    seen = centres(await studio.watch(crf=1))[[15, 45]]
    assert np.abs(seen - [expected(np.ones(1), box)[0] for box in ([0.3, 0.3, 0.4, 0.4], BOX)]).max() < 0.1


async def test_many_in_quick_succession_make_smaller_chunks(studio):
    studio.imagine("a", seconds=8)
    await studio.assemble()
    for second in range(8):
        await studio.zoom(asset="a", box=BOX, start=second, end=second + 0.5)
    timeline = Timeline(studio.project)
    chunks = list(VideoLayout.of(studio.project, timeline.layout(), Canvas(160, 90, timeline.rate, "fit"), []).chunks())
    assert [chunk.frames for chunk in chunks] == [30] * 8


async def test_it_is_as_sharp_as_the_source(studio, tmp_path):
    lines = "color,geq=lum='16+219*mod(X,2)':cb=128:cr=128"
    await studio.bring(footage.video(tmp_path / "a.mp4", 0.1, size="1280x720", picture=lines))
    await studio.assemble()
    assert np.ptp(footage.frames(await studio.watch(), 640, 360)[0, 180, 10:-10, 1]) < 30
    await studio.zoom(asset="a", box=[0.25, 0.25, 0.5, 0.5], ease=0)
    assert np.abs(np.diff(footage.frames(await studio.watch(), 640, 360)[:, 180, :, 1])).min() > 220


async def test_a_still_is_zoomed_for_as_long_as_it_is_shown(studio, spots, tmp_path):
    await studio.bring(footage.converted(spots, tmp_path / "a.png", "-frames:v", 1))
    await studio.place_clip(asset="a", end=0.6)
    await studio.zoom(asset="a", box=BOX, ease=0.4)
    shares = np.clip(np.arange(18) / 12, 0, 1)
    assert np.abs(centres(await studio.watch(crf=1)) - expected(shares)).max() < 0.1
