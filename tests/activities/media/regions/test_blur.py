"""A blur in real frames: wherever its footage is shown, and whatever kind of footage that is."""

from fractions import Fraction

import numpy as np
import pytest

from studiobay.base.media import MediaRef
from studiobay.video.regions import Blur
from studiobay.video.visuals import Thumbnail
from studiobay_activities.tools.episode_sound import episode_cover
from studiobay_activities.tools.regions import MOST_AT_ONCE
from tests.support import footage
from tests.support.edit_lists import GAP, with_edits
from tests.support.secrets import BOX, FAITHFUL, SIZE, bare_frames, secret_still, with_secret

QUICK_UPRIGHT = {"preset": "square", "speed": "ultrafast"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return with_secret(tmp_path_factory.mktemp("secret") / "a.mp4", 1, 10, 19)


@pytest.fixture
async def blurred(studio, source):
    await studio.bring(source)
    await studio.assemble()
    await studio.blur(asset="a", box=BOX, start=10 / 30, end=20 / 30)
    return studio


async def hides_all(studio, **settings):
    """And without the blur, there is something to hide."""
    hidden = bare_frames(await studio.watch(**settings)) == []
    await studio.remove_blur(id="blur")
    return hidden and bare_frames(await studio.watch(**settings)) != []


async def test_it_rounds_outward_to_whole_frames_and_no_further(studio, tmp_path):
    await studio.bring(with_secret(tmp_path / "a.mp4", 1))
    await studio.assemble()
    await studio.blur(asset="a", box=BOX, start=10.9 / 30, end=19.1 / 30)
    assert bare_frames(await studio.watch()) == [*range(10), *range(20, 30)]


async def test_a_box_between_pixels_rounds_outward_and_the_rest_of_the_frame_is_untouched(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 0.1, size="640x360", picture="testsrc2,noise=alls=99"))
    await studio.assemble()
    before = footage.frames(await studio.watch(crf=1), 640, 360)[0]
    await studio.blur(asset="a", box=[101.9 / 640, 51.9 / 360, 98.2 / 640, 48.2 / 360])
    rows, columns = np.nonzero(np.abs(footage.frames(await studio.watch(crf=1), 640, 360)[0] - before)[..., 1] > 30)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (100, 50, 201, 101)


async def test_two_passwords_in_the_same_letters_cannot_be_told_apart(studio, tmp_path):
    for name, text in {"a": "sHk83Zq1", "b": "Hs8kZ31q"}.items():
        typed = f"color=white,drawtext=text={text}:font=DejaVu Sans Mono:fontsize=16:x=202:y=102"
        await studio.bring(footage.video(tmp_path / f"{name}.mp4", 0.1, size="640x360", picture=typed, sound=None))
    await studio.assemble()

    async def difference():
        first, second = footage.frames(await studio.watch(crf=1), 640, 360)[::3]
        return np.abs(first - second).max()

    assert await difference() > 200
    for name in "ab":
        await studio.blur(asset=name, box=[200 / 640, 100 / 360, 84 / 640, 20 / 360])
    assert await difference() < 8


async def test_in_both_halves_of_a_crossfade_and_slowed_down(blurred):
    await blurred.trim_clip(clip="a", end=0.7)
    await blurred.place_clip(asset="a", start=0.3, id="again")
    await blurred.set_speed(clip="again", speed=0.3)
    await blurred.fade_clip(clip="again", crossfade=0.4)
    assert await hides_all(blurred)


async def test_in_an_overlay(blurred):
    await blurred.trim_clip(clip="a", end=0.3)
    await blurred.set_speed(clip="a", speed=0.3)
    await blurred.add_overlay(asset="a", place="top_left", size=0.6, fade=0.2)
    assert await hides_all(blurred)


async def test_in_a_zoom_and_in_the_blurred_copy_behind_a_fitted_picture(blurred):
    await blurred.trim_clip(clip="a", start=0.3, end=0.7)
    await blurred.zoom(asset="a", box=[0.2, 0.2, 0.2, 0.2], start=0.4, end=1, ease=0.2)
    await blurred.reframe(keep="all")
    assert await hides_all(blurred, **QUICK_UPRIGHT)


async def test_under_another_name_for_the_same_file(blurred):
    blurred.cells |= {"asset/copy": blurred.cells["asset/a"]}
    await blurred.place_clip(asset="copy")
    assert await hides_all(blurred)


async def test_when_the_episode_is_made_anew_from_the_same_file(blurred, source):
    async def listed():
        return [it["asset"] for it in (await blurred.read_regions()).result["blurs"]]

    assert "kept 1 blur" in (await blurred.clear_project()).summary
    assert await listed() == [None]
    await blurred.bring(source)
    await blurred.assemble()
    assert await listed() == ["a"]
    assert await hides_all(blurred)


async def test_in_a_take_whose_times_are_not_its_video_s(studio, source, tmp_path):
    await studio.bring(footage.sound(tmp_path / "voice.wav", 2), source)
    await studio.sync(assets=["voice", "a"], offsets={"voice": 0, "a": 0.51})
    await studio.assemble()
    done = await studio.blur(asset="take", box=BOX, start=0.51 + 10 / 30, end=0.51 + 20 / 30)
    assert "of a from 0:00.33" in done.summary
    await studio.place_clip(asset="a")
    assert await hides_all(studio)


async def test_on_the_last_frame_while_it_is_held_for_the_sound(studio, tmp_path):
    picture = with_secret(tmp_path / "mute.mp4", 0.5, sound=None)
    footage.ffmpeg("-i", picture, "-i", footage.sound(tmp_path / "a.wav", 1.5), "-c:v", "copy", tmp_path / "a.mp4")
    await studio.bring(tmp_path / "a.mp4")
    await studio.place_clip(asset="a", start=0.45)
    await studio.blur(asset="a", box=BOX, start=0.4, end=0.5)
    assert await hides_all(studio)


async def test_for_as_long_as_a_screen_recorder_leaves_one_frame_up(studio, tmp_path):
    options = (*FAITHFUL, "-fps_mode", "vfr")
    await studio.bring(with_secret(tmp_path / "a.mp4", 2, 10, 10, "select='not(between(n,11,44))'", options=options))
    await studio.assemble()
    await studio.blur(asset="a", box=BOX, start=0.8, end=0.9)
    assert await hides_all(studio)


async def test_through_a_gap_in_an_edit_list(studio, tmp_path):
    await studio.bring(
        with_edits(with_secret(tmp_path / "a.mp4", 2, 40, 44), [(1, 0.5, 1), (GAP, 0.4, 1), (0, 0.3, 1)])
    )
    await studio.assemble()
    await studio.blur(asset="a", box=BOX, start=10 / 30, end=0.5)
    assert await hides_all(studio)


async def test_in_every_field_of_interlaced_footage(studio, tmp_path):
    options = (*FAITHFUL, "-flags", "+ildct+ilme")
    await studio.bring(with_secret(tmp_path / "a.mp4", 1, 21, 30, "interlace", rate=50, options=options))
    await studio.assemble()
    await studio.blur(asset="a", box=[0.25, 0.18, 0.5, 0.64], start=21 / 50, end=31 / 50)
    assert await hides_all(studio)


async def test_the_box_is_on_the_picture_as_it_is_shown(studio, tmp_path):
    corner = with_secret(tmp_path / "stored.mp4", 0.2, then="crop=240:144:80:36,pad=320:180:0:0:gray")
    await studio.bring(footage.turned(corner, tmp_path / "a.mp4", 90))
    await studio.assemble()
    await studio.blur(asset="a", box=[0, 0.5, 0.6, 0.5])
    assert await hides_all(studio)


@pytest.mark.parametrize("other_size", ["180x180", "320x120"])
async def test_in_every_shape_of_a_recording_that_changes_shape(studio, tmp_path, other_size):
    box, parts = [0, 0, 0.26, 0.26], []
    for index, size in enumerate([SIZE, SIZE, other_size]):
        in_corner = f"scale=iw/2:ih/2,crop=iw/2:ih/2,pad={size.replace('x', ':')}:0:0:gray"
        options = (*FAITHFUL, "-output_ts_offset", index)
        parts.append(with_secret(tmp_path / f"{index}.ts", 1, then=in_corner, size=size, sound=None, options=options))
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    await studio.bring(tmp_path / "a.ts")
    await studio.assemble()
    assert "changes shape" in (await studio.blur(asset="a", box=box)).warnings[0]
    assert await hides_all(studio)


async def test_as_many_boxes_as_a_frame_may_have_and_a_hundred_short_stretches(studio, tmp_path):
    await studio.bring(with_secret(tmp_path / "a.mp4", 4))
    await studio.assemble()
    await studio.blur(asset="a", box=BOX)
    whole = studio.project.get(Blur, "blur")
    for index in range(MOST_AT_ONCE - 2):
        studio.put(whole.but(box=(index / 50, 0, 0.02, 0.1), next_frame_at=Fraction(1, 10)), f"box-{index}")
    for frame in range(1, 120):
        times = {"first_frame_at": Fraction(frame, 30), "next_frame_at": Fraction(frame + 1, 30)}
        studio.put(whole.but(**times), f"frame-{frame}")
    await studio.remove_blur(id="blur")
    assert bare_frames(await studio.watch()) == [0]


async def test_nothing_shows_through_a_still_that_is_partly_clear(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 0.2, size=SIZE, picture="color=gray"))
    await studio.assemble()
    await studio.bring(secret_still(tmp_path / "b.png", "format=rgba,colorchannelmixer=aa=0.6"))
    await studio.add_overlay(asset="b")
    assert "as long as it is shown" in (await studio.blur(asset="b", box=BOX, start=5)).warnings[0]
    assert await hides_all(studio)


@pytest.mark.parametrize("asset", [None, "a"])
async def test_in_a_thumbnail(blurred, asset):
    async def bare():
        await blurred.thumbnail(at=0.5, asset=asset)
        return bare_frames(blurred.media.file(blurred.project.get(Thumbnail).media))

    assert await bare() == []
    await blurred.remove_blur(id="blur")
    assert await bare() == [0]


async def test_in_a_contact_sheet(blurred):
    async def colour():
        await blurred.watch()
        sheet = MediaRef(**(await blurred.measure_render()).result["contact_sheet"])
        return np.ptp(footage.frames(blurred.media.file(sheet), 1280, 720), axis=3).max()

    assert await colour() < 60
    await blurred.remove_blur(id="blur")
    assert await colour() > 150


async def test_in_the_still_behind_sound_and_on_the_cover_of_a_sound_file(studio, tmp_path):
    await studio.bring(footage.sound(tmp_path / "a.wav", 0.2), secret_still(tmp_path / "b.png"))
    await studio.place_clip(asset="a")
    await studio.set_backdrop(asset="b")
    await studio.blur(asset="b", box=BOX)
    render = studio.tools["render"]
    with render.media_job(studio.context(render, render.Args())) as job:
        assert bare_frames(studio.media.file(await episode_cover(job, studio.project, "b"))) == []
    assert await hides_all(studio)
