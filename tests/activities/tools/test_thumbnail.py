import numpy as np
import pytest

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay.video.visuals import Thumbnail
from studiobay_activities.media.job import media_job
from studiobay_activities.tools.current_thumbnail import THUMBNAIL_READS, current_thumbnail
from tests.support import footage
from tests.support.lettering import extent, near
from tests.support.studio import Studio


async def test_a_thumbnail_is_a_jpeg_of_a_moment_in_the_episode_or_of_an_asset(tmp_path):
    studio = Studio(tmp_path)
    await studio.bring(footage.numbered(tmp_path / "a.mp4"), footage.still(tmp_path / "art.png", "0x2060c0"))
    await studio.place_clip(asset="a", start=1)

    async def thumbnail(**args):
        await studio.thumbnail(**args)
        return studio.media.file(studio.project.get(Thumbnail).media)

    file = await thumbnail(at=0.5)
    picture = footage.streams(file)["video"]
    assert (picture["codec_name"], picture["width"], picture["height"]) == ("mjpeg", 1280, 720)
    assert footage.frame_numbers(file) == [45]

    [frame] = footage.frames(await thumbnail(asset="art", text="Lesson 1"), 320, 180)
    assert frame[10, 10] == pytest.approx((0x20, 0x60, 0xC0), abs=5)
    assert frame[80:100, :, 0].max() > 200

    await studio.remove_thumbnail()
    assert studio.project.find(Thumbnail) is None


WHITE = 2**footage.NUMBER_BITS - 1


@pytest.fixture
async def studio(tmp_path):
    studio = Studio(tmp_path)
    await studio.bring(footage.numbered(tmp_path / "a.mp4"), footage.still(tmp_path / "box.png", "white"))
    await studio.assemble()
    return studio


async def published(studio):
    project = Project("bench", studio.revision, studio.cells, Footprint(reads=THUMBNAIL_READS))
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        return await current_thumbnail(job, project)


async def frame_published(studio):
    [number] = footage.frame_numbers(studio.media.file(await published(studio)))
    return number


@pytest.mark.parametrize("origin", [{}, {"asset": "a"}], ids=["timeline", "recording"])
async def test_it_follows_its_moment_and_shows_nothing_that_was_cut_or_covered_since(studio, origin):
    await studio.thumbnail(at=1, **origin)
    assert not any(key.startswith("clip/") for key in studio.last.project.reads)
    await studio.trim_clip(clip="a", start=0.5)
    assert await frame_published(studio) == 30
    await studio.add_overlay(asset="box", at=0.4, end=0.2)
    assert await frame_published(studio) == WHITE
    await studio.trim_clip(clip="a", end=0.8)
    assert await frame_published(studio) == 23
    await studio.trim_clip(clip="a", start=1.5, end=2)
    assert await frame_published(studio) == 45
    await studio.remove_clip(clip="a")
    await studio.place_clip(asset="box")
    assert await frame_published(studio) == WHITE


async def test_footage_that_was_chosen_though_cut_or_covered_stays(studio):
    await studio.trim_clip(clip="a", end=1)
    await studio.add_overlay(asset="box")
    for at, number in (1.5, 45), (0.5, 15):
        await studio.thumbnail(asset="a", at=at)
        assert await frame_published(studio) == number


async def test_one_made_before_its_recording_was_placed_follows_it_too(studio):
    await studio.remove_clip(clip="a")
    await studio.thumbnail(asset="a", at=0.5)
    assert await frame_published(studio) == 15
    await studio.place_clip(asset="a", start=1)
    assert await frame_published(studio) == 30


async def test_a_lost_file_is_made_again_with_its_words(studio):
    await studio.thumbnail(text="Lesson 1")
    made = studio.project.get(Thumbnail).media
    studio.media.file(made).unlink()
    assert await published(studio) == made
    assert await studio.media.has(made)


async def stored(studio, **args):
    await studio.thumbnail(**args)
    studio.put(cell := Thumbnail(media=studio.project.get(Thumbnail).media))
    return cell.media


@pytest.mark.parametrize(("tool", "args"), [("trim_clip", {"clip": "a", "end": 1}), ("add_overlay", {"asset": "box"})])
async def test_a_stored_one_goes_out_while_the_episode_hides_nothing(studio, tool, args):
    media = await stored(studio, at=1.5, text="Lesson 1")
    assert await published(studio) == media
    await getattr(studio, tool)(**args)
    with pytest.raises(Refusal, match="may show footage that is cut or covered"):
        await published(studio)


@pytest.mark.parametrize("args", [{}, {"asset": "box"}])
async def test_a_stored_one_goes_out_if_the_project_still_gives_that_file(studio, args):
    await studio.trim_clip(clip="a", end=1)
    media = await stored(studio, **args)
    studio.media.file(media).unlink()
    assert await published(studio) == media
    assert await studio.media.has(media)


def picture_of(studio, width=320, height=180):
    return footage.frames(studio.media.file(studio.project.get(Thumbnail).media), width, height)[0]


@pytest.mark.parametrize(
    "spoilt", ["drawbox=c=black:t=fill", "gblur=sigma=4", "colorlevels=romax=0.4:gomax=0.4:bomax=0.4", "null"]
)
async def test_with_no_moment_it_takes_a_third_of_the_way_unless_that_is_black_soft_or_dim(tmp_path, spoilt):
    studio, during = Studio(tmp_path), "" if spoilt == "null" else ":enable='lt(t,4.5)'"
    picture = f"testsrc=640x360:2:d=6,{spoilt}{during}"
    footage.ffmpeg("-f", "lavfi", "-i", picture, "-pix_fmt", "yuv420p", "-preset", "ultrafast", tmp_path / "a.mp4")
    await studio.bring(tmp_path / "a.mp4")
    await studio.set_format(rate=2)
    await studio.assemble()
    await studio.add_title(text="Sharp words do not count", seconds=4)
    at = (await studio.thumbnail()).result["at"]
    assert at >= 4.5 if during else at == 2


async def test_with_no_moment_it_avoids_cards_fades_blurs_and_what_was_cut(studio):
    await studio.trim_clip(clip="a", start=1)
    await studio.add_title_card(text="Opening", seconds=3, before="a")
    await studio.fade_clip(clip="a", fade_in=0.4)
    await studio.blur(asset="a", box=[0, 0, 0.1, 0.1], start=1.6)
    assert 3.4 <= (await studio.thumbnail()).result["at"] < 3.6
    assert 1 <= (await studio.thumbnail(asset="a")).result["at"] < 1.6


async def test_with_no_moment_it_passes_over_an_intro_and_an_outro(studio, tmp_path):
    own = float(studio.project.get(Asset, "a").seconds)
    await studio.bring(footage.video(tmp_path / "jingle.mp4", 6, picture="testsrc2"))
    await studio.assemble(assets=[], intro="jingle", outro="jingle")
    assert 6 <= (await studio.thumbnail()).result["at"] < 6 + own


@pytest.mark.parametrize("origin", [{}, {"asset": "a"}], ids=["timeline", "recording"])
async def test_a_later_blur_is_on_a_chosen_moment_and_moves_one_that_was_not_chosen(studio, origin):
    await studio.thumbnail(**origin)
    automatic = studio.project.get(Thumbnail)
    await studio.thumbnail(at=automatic.at, **origin)
    bare = picture_of(studio)
    await studio.blur(asset="a", box=[0, 0, 1, 1], end=1.5)

    [blurred] = footage.frames(studio.media.file(await published(studio)), 320, 180)
    assert np.abs(np.diff(blurred, axis=1)).max() < np.abs(np.diff(bare, axis=1)).max() / 4
    studio.put(automatic)
    assert await frame_published(studio) >= 45


async def test_one_that_is_chosen_again_never_shows_a_recording_that_was_taken_out(studio):
    await studio.thumbnail(asset="a")
    await studio.remove_clip(clip="a")
    await studio.place_clip(asset="box")
    await studio.blur(asset="box", box=[0, 0, 0.5, 0.5])
    assert await frame_published(studio) == WHITE


async def test_a_picture_of_ones_own_is_shown_whole_or_fills_the_frame_behind_words(studio, tmp_path):
    await studio.set_style(logo="box")
    footage.still(tmp_path / "photo.png", "0x2060c0", "120x90")
    await studio.thumbnail(src="photo.png")
    assert picture_of(studio)[90, [5, 160]] == pytest.approx(np.array([(0, 0, 0), (0x20, 0x60, 0xC0)]), abs=5)
    assert picture_of(studio)[..., 0].max() < 60

    await studio.thumbnail(src="photo.png", text="Words")
    assert picture_of(studio)[90, 5] == pytest.approx((0x20, 0x60, 0xC0), abs=5)
    assert await published(studio) == studio.project.get(Thumbnail).media
    assert list(studio.project.all(Asset)) == ["a", "box", "photo"]
    with pytest.raises(Refusal, match="not a still picture"):
        await studio.thumbnail(src="a.mp4")


async def test_a_picture_behind_words_takes_the_shape_of_the_video_and_leaves_no_bars(studio, tmp_path):
    footage.still(tmp_path / "upright.png", "0x2060c0", "90x120")
    done = await studio.thumbnail(src="upright.png", text="Words")
    assert (done.result["width"], done.result["height"]) == (1280, 720)
    assert picture_of(studio)[10, 5, 2] > 80
    assert await published(studio) == studio.project.get(Thumbnail).media


async def test_a_later_blur_is_on_a_picture_of_ones_own(studio, tmp_path):
    footage.ffmpeg("-f", "lavfi", "-i", "smptebars=90x120", "-frames:v", 1, tmp_path / "bars.png")
    await studio.thumbnail(src="bars.png", text="Words")
    await studio.blur(asset="bars", box=[0, 0, 1, 0.5])
    files = studio.project.get(Thumbnail).media, await published(studio)
    rows = (footage.frames(studio.media.file(it), 320, 180)[0, 20, 100:220].astype(int) for it in files)
    before, after = (np.abs(np.diff(row, axis=0)).max() for row in rows)
    assert after < before / 4


async def test_words_take_the_place_of_a_cards_own(tmp_path):
    studio = Studio(tmp_path)
    await studio.add_title_card(text="A card with words of its own")
    await studio.thumbnail(at=1, text="H")
    ink = extent(picture_of(studio).min(axis=-1) > 128)
    assert ink.width < 30 and (ink.left + ink.right) / 2 == pytest.approx(160, abs=2)


async def test_words_can_be_read_at_168_pixels_or_it_says_so(tmp_path):
    studio = Studio(tmp_path)
    await studio.bring(footage.video(tmp_path / "busy.mp4", 0.1, picture="smptebars"))
    done = await studio.thumbnail(asset="busy", at=0, text="THE WHOLE TRUTH")
    small = picture_of(studio, 168, 94)
    plate = extent(near(small, (0x16, 0x1A, 0x22), within=4))
    letters = extent(small[plate.top : plate.bottom, plate.left : plate.right].min(axis=-1) > 200)
    assert plate.top > 47 and letters.height >= 8 and not done.warnings

    done = await studio.thumbnail(asset="busy", at=0, text="Far too many words " * 7)
    assert "too many words to be read at 168 pixels" in done.warnings[0]
