"""The edits of the main track. They read no file, so their assets have none."""

from fractions import Fraction

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Clip
from studiobay.video.timeline import Timeline
from tests.support.studio import Studio


@pytest.fixture
async def studio(tmp_path):
    studio = Studio(tmp_path)
    studio.imagine("intro", seconds=40)
    studio.imagine("body", seconds=60)
    await studio.assemble()
    return studio


async def test_a_trim_rounds_to_frames_moves_either_way_and_reads_like_an_editors_note(studio):
    done = await studio.trim_clip(clip="intro", start="0:04.01", end=31)
    assert done.summary == "trimmed intro to 0:04–0:31"
    await studio.trim_clip(clip="intro", start=2)
    assert studio.cuts == [("intro", 2, 31), ("body", 0, 60)]
    assert Timeline(studio.project).seconds == 89


async def test_a_split_keeps_the_id_on_the_first_half_and_the_fades_at_the_outer_ends(studio):
    await studio.fade_clip(clip="intro", fade_in=1, fade_out=2)
    await studio.split_clip(clip="intro", at=10)
    await studio.split_clip(clip="intro-2", at=20)
    assert studio.cuts == [("intro", 0, 10), ("intro-2", 10, 20), ("intro-3", 20, 40), ("body", 0, 60)]
    assert [(clip.fade_in, clip.fade_out) for clip in studio.project.all(Clip).values()][:3] == [(1, 0), (0, 0), (0, 2)]


async def test_clips_are_placed_moved_and_removed(studio):
    await studio.place_clip(asset="body", start=5, end=6, id="teaser", before="intro")
    await studio.place_clip(asset="intro", start=39)
    await studio.move_clip(clip="body", before="intro")
    await studio.move_clip(clip="teaser")
    await studio.remove_clip(clip="intro")
    assert studio.cuts == [("body", 0, 60), ("intro-2", 39, 40), ("teaser", 5, 6)]


async def test_a_title_card_and_a_still_last_as_long_as_asked(studio):
    studio.imagine("photo", seconds=0, rate=None, sound_tracks=0)
    await studio.add_title_card(text="Lesson 1", before="intro")
    await studio.place_clip(asset="photo")
    await studio.trim_clip(clip="title", end=10)
    assert studio.cuts == [("title", 0, 10), ("intro", 0, 40), ("body", 0, 60), ("photo", 0, 5)]


async def test_speed_and_crossfades_change_the_length(studio):
    await studio.set_speed(clip="body", speed=1.5)
    await studio.fade_clip(clip="body", crossfade=2)
    assert Timeline(studio.project).seconds == 78
    await studio.fade_clip(clip="body", crossfade=0)
    assert Timeline(studio.project).seconds == 80


@pytest.mark.parametrize(
    ("recorded", "rate"), [("29.98", "30000/1001"), ("25.1", 25), (15, 30), (120, 60), ("12.5", 25), (20, 60), (1, 24)]
)
async def test_the_frame_rate_is_the_first_clips_snapped_to_a_standard_unless_set(tmp_path, recorded, rate):
    studio = Studio(tmp_path)
    studio.imagine("a", seconds=1, rate=Fraction(recorded))
    await studio.assemble()
    assert Timeline(studio.project).rate == Fraction(rate)
    await studio.set_format(rate=23.976)
    assert Timeline(studio.project).rate == Fraction(24000, 1001)
    await studio.set_format(rate="auto")
    assert Timeline(studio.project).rate == Fraction(rate)


async def test_assemble_appends_only_videos_that_are_not_in_use(studio):
    studio.imagine("outro", seconds=5)
    studio.imagine("b-roll", seconds=5)
    studio.imagine("tune", seconds=5, rate=None)
    await studio.add_overlay(asset="b-roll")
    assert (await studio.assemble()).result["clips"] == ["outro"]
    assert (await studio.assemble()).result["clips"] == []


async def test_a_podcast_takes_sound_files_but_not_its_music(tmp_path):
    studio = Studio(tmp_path)
    studio.imagine("talk", seconds=5, rate=None)
    studio.imagine("tune", seconds=5, rate=None)
    with pytest.raises(Refusal, match=r"no video to assemble.*`podcast`"):
        await studio.assemble()
    await studio.mix_audio(music="tune")
    await studio.assemble(style="podcast")
    assert studio.cuts == [("talk", 0, 5)]


async def test_what_is_added_can_be_taken_away_again(studio):
    before = studio.cells
    await studio.remove_title(title=(await studio.add_title(text="Hello")).result["title"])
    await studio.remove_overlay(overlay=(await studio.add_overlay(asset="body")).result["overlay"])
    await studio.set_format(preset="square", fit="crop")
    await studio.set_format(preset="auto", fit="fit")
    assert studio.cells == before


@pytest.mark.parametrize(
    ("tool", "args", "said"),
    [
        ("trim_clip", {"clip": "intro", "end": 41}, "0:41 is outside intro, which is 0:40 long"),
        ("trim_clip", {"clip": "intro", "start": 40}, "0:40 is outside intro"),
        ("trim_clip", {"clip": "intro", "start": 5, "end": 4}, "`end` must be after `start`"),
        ("trim_clip", {"clip": "intro", "start": 5, "end": 5.001}, "holds no frame"),
        ("trim_clip", {"clip": "intro"}, "has no time"),
        ("trim_clip", {"clip": "itnro", "end": 1}, "no clip `itnro`.*intro"),
        ("split_clip", {"clip": "intro", "at": 40}, "0:40 is not inside intro"),
        ("split_clip", {"clip": "intro", "at": 1, "id": "body"}, "`body` is already in"),
        ("place_clip", {"asset": "bdoy"}, "no asset `bdoy`.*body"),
        ("place_clip", {"asset": "body", "start": -1}, "between 0 and"),
        ("move_clip", {"clip": "body", "before": "body"}, "before itself"),
        ("move_clip", {"clip": "body", "before": "nowhere"}, "no clip `nowhere`"),
        ("remove_clip", {"clip": "nothing"}, "no clip `nothing`"),
        ("set_speed", {"clip": "body", "speed": 0}, "`speed`"),
        ("fade_clip", {"clip": "intro", "fade_in": 41}, "lasts only 40 s"),
        ("fade_clip", {"clip": "intro"}, "has no length"),
        ("add_title", {"text": "Late", "at": 100}, "past the end"),
        ("add_title", {"text": "  "}, "`text`"),
        ("add_title", {"text": "Brief", "seconds": 0}, "never be seen"),
        ("add_overlay", {"asset": "body", "at": 100}, "past the end"),
        ("add_overlay", {"asset": "body", "end": 61}, "outside body"),
        ("mix_audio", {}, "nothing to mix"),
        ("mix_audio", {"track": 2}, "no track 2"),
        ("mix_audio", {"duck_db": 3}, "has no music"),
        ("remove_music", {}, "no music to remove"),
        ("set_backdrop", {"asset": "body"}, "not a still"),
        ("set_format", {}, "nothing to set"),
        ("measure_render", {}, "Use `render` first"),
    ],
)
async def test_a_mistake_is_refused_with_its_cause(studio, tool, args, said):
    with pytest.raises(Refusal, match=said):
        await getattr(studio, tool)(**args)


@pytest.mark.parametrize("tool", ["render", "silence_cut", "thumbnail"])
async def test_an_empty_timeline_is_refused(tmp_path, tool):
    with pytest.raises(Refusal, match=r"timeline of bench is empty.*`assemble`"):
        await getattr(Studio(tmp_path), tool)()
