"""An MP4 or QuickTime file plays the parts that its edit list names."""

import numpy as np
import pytest

from studiobay.video.clips import Asset
from tests.support import footage
from tests.support.edit_lists import GAP, with_edits

pytestmark = pytest.mark.slow

RISING = "0.2*sin(2*PI*(400+200*floor(t))*t)"
"""Each second has a pitch of its own."""


def recording(file, edits, options=footage.GOP):
    return with_edits(footage.numbered(file, 5, sound=RISING, options=options), edits)


def pitches(render, *times):
    """Of the tenth of a second that starts at each time. 0 for silence."""
    sound = footage.samples(render)
    tenths = (sound[round(time * 48000) :][:4800] for time in times)
    return [round(footage.pitch(tenth), -2) if abs(tenth).max() > 0.01 else 0 for tenth in tenths]


CASES = {
    "two parts": ([(0, 1, 1), (3.2, 1.8, 1)], [*range(30), *range(96, 150)], {0.89: 400, 1.01: 1000, 1.81: 1200}),
    "reordered and repeated": (
        [(4, 0.5, 1), (1.5, 0.5, 1), (1.5, 0.5, 1), (0.1, 0.2, 1)],
        [*range(120, 135), *range(45, 60), *range(45, 60), *range(3, 9)],
        {0.39: 1200, 0.51: 600, 1.39: 600, 1.51: 400},
    ),
    "gaps": (
        [(GAP, 0.5, 1), (1.5, 0.5, 1), (GAP, 0.5, 1), (3, 0.5, 1)],
        [*[45] * 15, *range(45, 60), *[59] * 15, *range(90, 105)],
        {0.39: 0, 0.51: 600, 1.01: 0, 1.51: 1000},
    ),
    "speeds": (
        [(1, 0.5, 2), (2.5, 0.5, 0), (3, 1, 1)],
        [*range(30, 60, 2), *[75] * 15, *range(90, 120)],
        {0.2: 600, 0.7: 0, 1.01: 1000},
    ),
    "many": ([(n / 5, 0.1, 1) for n in range(24)], [6 * n + k for n in range(24) for k in range(3)], {2.2: 1200}),
}


@pytest.mark.parametrize("case", CASES)
async def test_picture_and_sound_follow_the_list(studio, tmp_path, case):
    edits, frames, heard = CASES[case]
    recording(tmp_path / "a.mp4", edits)
    assert "as its edit list says" in (await studio.ingest(src="a.mp4")).summary
    await studio.assemble()
    render = await studio.watch()
    assert footage.frame_numbers(render) == frames
    assert pitches(render, *heard) == list(heard.values())


@pytest.mark.parametrize(
    "options",
    [
        ("-c:v", "prores", "-c:a", "pcm_s16le"),
        (*footage.GOP, "-movflags", "negative_cts_offsets"),
        ("-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "keyint=40:log-level=none", "-pix_fmt", "yuv420p"),
    ],
    ids=["prores", "negative offsets", "open hevc"],
)
async def test_a_cut_across_a_join_at_another_speed(studio, tmp_path, options):
    await studio.bring(recording(tmp_path / "a.mov", [(0.5, 1, 1), (3.2, 1, 1)], options))
    await studio.place_clip(asset="a", start=0.8, end=1.4)
    await studio.set_speed(clip="a", speed=2)
    assert footage.frame_numbers(await studio.watch()) == [39, 41, 43, *range(96, 108, 2)]


async def test_parts_of_a_file_that_has_a_working_copy(studio, tmp_path):
    one_keyframe = (*footage.GOP, "-g", 2000)
    await studio.bring(
        with_edits(footage.numbered(tmp_path / "a.mp4", 32, options=one_keyframe), [(31, 0.2, 1), (1, 0.2, 1)])
    )
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch()) == [*range(930, 936), *range(30, 36)]


async def test_parts_of_sound_alone(studio, tmp_path):
    await studio.bring(with_edits(footage.sound(tmp_path / "a.m4a", 5, RISING), [(3, 0.5, 1), (1, 0.5, 1)]))
    assert studio.project.get(Asset, "a").seconds == 1
    await studio.assemble(style="podcast")
    render = await studio.watch()
    assert pitches(render, 0.01, 0.39, 0.51, 0.89) == [1000, 1000, 600, 600]
    assert np.abs(footage.samples(render)).reshape(-1, 240).max(axis=1)[1:-1].min() > 0.05
