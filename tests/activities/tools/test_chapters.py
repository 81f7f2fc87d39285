from fractions import Fraction

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.chapters import episode_chapters
from studiobay.video.clips import Clip
from studiobay.video.timeline import Timeline
from tests.support.speech import SpeechStudio

THREE = [{"title": "Intro", "at": 0}, "0:02 - Middle", {"title": "End", "at": "0:04"}]


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("talk", "a b c d e f")
    return studio


def listed(studio):
    return [(chapter.start, chapter.title) for chapter in episode_chapters(studio.project)]


async def test_chapters_stay_with_their_footage(studio):
    assert (await studio.chapters(chapters=THREE)).summary == "marked 3 chapters: 0:00 Intro, 0:02 Middle, 0:04 End"
    await studio.cut_text(text="b c", margin=0.2)
    assert listed(studio) == [(0, "Intro"), (1, "Middle"), (2, "End")]
    await studio.move_clip(clip="talk")
    assert listed(studio) == [(0, "Middle"), (1, "End"), (3, "Intro")]


async def test_a_chapter_with_nothing_left_is_gone(studio):
    await studio.chapters(chapters=THREE)
    await studio.cut_text(text="c d", margin=0.2)
    assert listed(studio) == [(0, "Intro"), (2, "End")]


async def test_the_pauses_that_a_cut_by_words_leaves_keep_no_chapter(studio):
    await studio.chapters(chapters=THREE)
    await studio.cut_text(text="c", through="d")
    assert [title for _, title in listed(studio)] == ["Intro", "End"]
    await studio.cut_text(text="a b")
    assert listed(studio) == [(0, "End")]


async def test_the_first_chapter_takes_in_what_is_put_before_it(studio):
    await studio.chapters(chapters=THREE)
    await studio.recording("sting", "x", place=False)
    await studio.place_clip(asset="sting", before="talk")
    assert listed(studio) == [(0, "Intro"), (3, "Middle"), (5, "End")]


async def test_a_chapter_in_a_repeat_stays_in_the_repeat(studio):
    await studio.place_clip(asset="talk", id="again")
    studio.put(studio.project.get(Clip, "again").but(speed=Fraction(2)), "again")
    await studio.chapters(chapters=[{"title": "Slow", "clip": "talk"}, {"title": "Fast", "at": 7}])
    assert listed(studio) == [(0, "Slow"), (7, "Fast")]


async def test_by_default_each_recording_is_a_chapter_or_each_title_card(studio):
    await studio.split_clip(clip="talk", at=3)
    await studio.recording("questions", "x y")
    await studio.chapters()
    assert listed(studio) == [(0, "talk"), (6, "questions")]
    for id, before in (("Part 1", "talk"), ("Part 2", "talk-2")):
        position = Timeline(studio.project).position_before(before)
        studio.put(Clip(asset="", text=id, start=0, end=1, rate=50, position=position), id)
    await studio.chapters()
    assert listed(studio) == [(0, "Part 1"), (4, "Part 2")]
    await studio.chapters(chapters=[])
    assert listed(studio) == []


@pytest.mark.parametrize(
    ("chapters", "message"),
    [
        (["0:06 Late"], "“Late” starts at 0:06, but the episode is 0:06 long"),
        (["0:01 One", "0:01 Two"], "Two chapters start at 0:01"),
        ([{"title": "Lost", "clip": "tlak"}], "Did you mean `talk`"),
        ([{"title": "Nowhere"}], "either `at` or `clip`"),
        ([{"title": " ", "at": 0}], "title"),
    ],
)
async def test_bad_chapters_are_refused(studio, chapters, message):
    with pytest.raises(Refusal, match=message):
        await studio.chapters(chapters=chapters)
