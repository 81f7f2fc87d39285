"""No frame is bare after random edits: many times over in the layout, and a few times in real frames."""

import math
import random
from contextlib import suppress
from fractions import Fraction

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset, Clip
from studiobay.video.layout import NUDGE
from studiobay.video.timeline import Timeline
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.video_layout import VideoLayout
from tests.support import footage
from tests.support.random_edits import random_edit
from tests.support.secrets import BOX, bare_frames, with_secret
from tests.support.studio import Studio

RATES = [15, 24, Fraction(30000, 1001), 60]
SECRET = (1, 2)
"""Seconds, to the nearest frame inside."""


@pytest.fixture(scope="module")
async def studios(tmp_path_factory):
    """For each rate, one that has `a`, with the secret, and `take`, in which that starts after `b`."""
    made = {}
    for rate in RATES:
        studio = made[rate] = Studio(folder := tmp_path_factory.mktemp("secret"))
        first, last = math.ceil(SECRET[0] * rate), math.floor(SECRET[1] * rate) - 1
        plain = footage.video(folder / "b.mp4", 3, picture="color=gray")
        await studio.bring(with_secret(folder / "a.mp4", 3, first, last, rate=rate), plain)
        await studio.sync(assets=["b", "a"], offsets={"b": 0, "a": 0.413})
        studio.ingested = studio.cells
    return made


async def start(studios, dice):
    studio = studios[dice.choice(RATES)]
    studio.cells, origins = studio.ingested, {}
    await studio.set_layout(layout="side_by_side")
    for asset in ("a", dice.choice(["a", "b", "take"])):
        id = (await studio.place_clip(asset=asset, start=dice.uniform(0, 1.2), end=dice.uniform(1.8, 3))).result["clip"]
        origins[id] = id
    return studio, origins


async def any_edit(studio, dice, origins):
    async def place():
        id = (await studio.place_clip(asset=dice.choice(["a", "take"]), start=dice.uniform(1, 1.9), end=2.3)).result
        origins[id["clip"]] = id["clip"]

    at = dice.uniform(0, float(Timeline(studio.project).seconds) * 0.9)
    over = {"asset": dice.choice(["a", "take"]), "at": at, "start": dice.uniform(0.5, 2), "end": 2.4, "size": 0.6}
    layout, clip = dice.choice(["picture_in_picture", "stacked", "grid"]), dice.choice(list(studio.project.all(Clip)))
    choices = [
        place,
        lambda: studio.add_overlay(**over, place=dice.choice(["full", "top_left"]), pinned=dice.random() < 0.3),
        lambda: studio.set_layout(layout=layout, members=dice.sample("ab", 2)),
        lambda: studio.zoom(asset="a", box=[0.2, 0.2, 0.4, 0.4], start=dice.uniform(0, 1.5), end=2.5, id="in"),
        lambda: studio.reframe(clip=clip, **dice.choice([{"box": [0.3, 0, 0.3, 1]}, {"keep": "all"}])),
        *[lambda: random_edit(studio, dice, origins)] * 7,
    ]
    with suppress(Refusal):
        await dice.choice(choices)()


def frames_of_a(studio):
    """For each frame of `a` that is drawn anywhere: its number in the source, and whether it is masked."""
    project, timeline = studio.project, Timeline(studio.project)
    source = project.get(Asset, "a")
    for chunk in VideoLayout.of(project, timeline.layout(), Canvas(90, 160, timeline.rate, "fit"), []).chunks():
        for layer in (pane for it in chunk.layers for pane in it.panes or [it] if pane.media == source.media):
            for n in range(layer.start, layer.end):
                played = layer.source_frame + (0 if layer.held else n - layer.start) + Fraction(1, 2)
                moment = played * layer.speed / timeline.rate - layer.delay - NUDGE
                yield math.floor(moment * source.picture.rate), any(it.start <= n < it.end for it in layer.masks)


async def test_in_the_layout_every_frame_of_its_time_is_masked_and_none_far_from_it(studios):
    masked_frames = 0
    for seed in range(40):
        studio, origins = await start(studios, dice := random.Random(seed))
        first, last = sorted(Fraction(dice.randrange(300, 2700), 1000) for _ in range(2))
        await studio.blur(asset="a", box=BOX, start=float(first), end=float(last) + 0.001)
        rate = studio.project.get(Asset, "a").picture.rate
        for _ in range(8):
            await any_edit(studio, dice, origins)
            fastest = max(clip.speed for clip in studio.project.all(Clip).values())
            near = 2 * max(fastest, 1) / Timeline(studio.project).rate + 2 / rate
            for number, masked in frames_of_a(studio):
                if number / rate <= last and first < (number + 1) / rate:
                    assert masked, (seed, number)
                    masked_frames += 1
                elif masked:
                    assert first - near <= number / rate <= last + near, (seed, number)
    assert masked_frames > 5000


@pytest.mark.parametrize("seed", range(4))
async def test_in_a_render_no_frame_is_bare(studios, seed):
    studio, origins = await start(studios, dice := random.Random(seed))
    await studio.blur(asset="a", box=BOX, start=SECRET[0], end=SECRET[1])
    for _ in range(8):
        await any_edit(studio, dice, origins)
    assert bare_frames(await studio.watch()) == []
    await studio.remove_blur(id="blur")
    assert len(bare_frames(await studio.watch())) > 5
