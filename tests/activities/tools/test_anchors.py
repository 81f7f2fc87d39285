"""Titles, overlays and narration stay with their footage."""

import pytest

from studiobay.acts.authority import Authority
from studiobay.acts.tool import Forecast
from studiobay.base.problems import Refusal
from studiobay.plans.compiler import Compiler
from studiobay.plans.outline import Outline
from studiobay.video.anchors import Placement, left_out
from studiobay.video.chapters import Chapters, episode_chapters
from studiobay.video.sound import Narration
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Overlay, Title
from studiobay_activities.models.prompt_facts import contents
from tests.support.speech import SpeechStudio, speech_endpoint


@pytest.fixture
async def studio(tmp_path):
    """Ten seconds with a word in each, a still, and two seconds of narration."""
    studio = SpeechStudio(tmp_path)
    await studio.recording("talk", "a b c d e f g h i j")
    await studio.recording("voice", "Look here.", place=False)
    studio.imagine("box", seconds=0, rate=None, sound_tracks=0)
    return studio


async def one_of_each(studio, at=4, **more):
    await studio.add_overlay(asset="box", at=at, end=2, id="x", **more)
    await studio.add_title(text="Hi", at=at, seconds=2, id="x", **more)
    await studio.set_narration(asset="voice", at=at, id="x", **more)


def times(studio, kind):
    return [(float(start), float(end)) for start, end in Placement(studio.project).timings[f"{kind}/x"].intervals]


def all_times(studio):
    return [times(studio, kind) for kind in ("overlay", "title", "narration")]


@pytest.mark.parametrize(
    ("edits", "seen", "heard"),
    [
        ([("trim_clip", {"clip": "talk", "start": 2})], [(2, 4)], 2),
        ([("trim_clip", {"clip": "talk", "start": 5})], [(0, 1)], 0),
        ([("cut_text", {"text": "f", "margin": 0.2})], [(4, 5)], 4),
        ([("add_title_card", {"text": "Card", "before": "talk"})], [(7, 9)], 7),
        ([("set_speed", {"clip": "talk", "speed": 0.5})], [(8, 12)], 8),
        ([("set_format", {"rate": 24})], [(4, 6)], 4),
        ([("split_clip", {"clip": "talk", "at": 5}), ("move_clip", {"clip": "talk"})], [(0, 1), (9, 10)], 9),
        ([("split_clip", {"clip": "talk", "at": 3}), ("fade_clip", {"clip": "talk-2", "crossfade": 1})], [(3, 5)], 3),
        ([("remove_clip", {"clip": "talk"}), ("place_clip", {"asset": "talk", "start": 1, "id": "b"})], [(3, 5)], 3),
    ],
)
async def test_each_follows_its_footage_and_narration_plays_whole(studio, edits, seen, heard):
    await one_of_each(studio)
    for tool, args in edits:
        await getattr(studio, tool)(**args)
    await studio.add_title_card(text="The end")
    assert all_times(studio) == [seen, seen, [(heard, heard + 2)]]


async def test_pinned_and_stored_ones_keep_their_time(studio):
    await one_of_each(studio, pinned=True)
    await studio.trim_clip(clip="talk", start=2)
    assert all_times(studio) == [[(4, 6)]] * 3
    stored = {
        Overlay: '{"asset":"box","at":"4","end":"2","start":"0"}',
        Title: '{"at":"4","seconds":"2","text":"Hi"}',
        Narration: '{"asset":"voice","at":"4"}',
    }
    for kind, text in stored.items():
        assert kind.from_text(text).to_text() == text
        studio.cells[kind.key("x")] = text
    await studio.trim_clip(clip="talk", start=3)
    assert all_times(studio) == [[(4, 6)]] * 3
    await studio.trim_clip(clip="talk", start=7)
    assert (all_times(studio), Timeline(studio.project).seconds) == ([[(4, 6)]] * 3, 6)
    await studio.set_narration(remove=True)
    assert left_out(studio.project) == [
        "title x is not shown, since it lies past the end",
        "overlay x is not shown, since it lies past the end",
    ]


async def test_a_stored_chapter_keeps_its_text_and_its_title_card(studio):
    await studio.add_title_card(text="Card", id="card")
    marks = '{"asset":"talk","at":"0","clip":"talk","opens":true,"title":"A"},{"asset":"","at":"1","clip":"card","title":"B"}'  # noqa: E501
    studio.cells["chapters"] = text = f'{{"marks":[{marks}]}}'
    assert Chapters.from_text(text).to_text() == text
    assert [chapter.start for chapter in episode_chapters(studio.project)] == [0, 11]
    await studio.trim_clip(clip="card", end=0.5)
    assert [chapter.start for chapter in episode_chapters(studio.project)] == [0, 10]


async def test_one_whose_footage_is_cut_is_left_out_until_that_is_back(studio):
    await one_of_each(studio)
    await studio.captions()
    await studio.trim_clip(clip="talk", end=4)
    assert (all_times(studio), Timeline(studio.project).seconds, await studio.said()) == ([[], [], []], 4, "a b c d")
    assert left_out(studio.project) == [
        "title x is not shown, since its footage is cut",
        "overlay x is not shown, since its footage is cut",
        "narration x is not heard, since its footage is cut",
    ]
    assert (await contents(studio.project, studio.media))["also"][
        "title/x"
    ] == "“Hi”: not shown, since its footage is cut"
    await studio.trim_clip(clip="talk", end=10)
    assert (all_times(studio), left_out(studio.project)) == ([[(4, 6)]] * 3, [])


async def test_a_title_stays_long_enough_to_be_read(studio):
    await one_of_each(studio)
    await studio.trim_clip(clip="talk", start=5.8)
    assert all_times(studio)[:2] == [[(0, 0.2)], [(0, 1)]]


async def test_they_stay_on_the_pieces_of_a_title_card(studio):
    await studio.add_title_card(text="Card", seconds=8, id="card", before="talk")
    await one_of_each(studio)
    await studio.split_clip(clip="card", at=3, id="rest")
    await studio.remove_clip(clip="card")
    assert all_times(studio) == [[(1, 3)]] * 3


@pytest.mark.parametrize("at", [4, 14])
async def test_of_footage_placed_twice_they_keep_to_the_one_that_they_were_set_on(studio, at):
    await studio.place_clip(asset="talk")
    await one_of_each(studio, at)
    assert all_times(studio) == [[(at, at + 2)]] * 3
    await studio.cut_text(text="b", occurrence="all", margin=0.2)
    at -= 1 if at < 10 else 2
    assert all_times(studio) == [[(at, at + 2)]] * 3


async def test_they_do_not_go_to_the_other_showing_when_theirs_is_cut(studio):
    await studio.place_clip(asset="talk")
    await one_of_each(studio, 14)
    await studio.remove_clip(clip="talk-2")
    assert all_times(studio) == [[], [], []]


async def test_a_new_piece_is_not_taken_for_a_showing_that_was_removed(studio):
    await studio.place_clip(asset="talk")
    await one_of_each(studio, 14)
    await studio.remove_clip(clip="talk")
    await studio.split_clip(clip="talk-2", at=2)
    assert all_times(studio) == [[(4, 6)]] * 3


async def test_they_stay_on_their_piece_when_it_changes_places_with_one_of_the_other_showing(studio):
    await studio.place_clip(asset="talk", id="again")
    await one_of_each(studio)
    await studio.split_clip(clip="talk", at=3, id="theirs")
    await studio.split_clip(clip="again", at=3, id="other")
    await studio.move_clip(clip="other", before="theirs")
    await studio.move_clip(clip="theirs")
    assert all_times(studio) == [[(14, 16)]] * 3


@pytest.mark.parametrize(
    "edits",
    [
        [("split_clip", {"clip": "talk-2", "at": 2, "id": "talk"})],
        [("remove_clip", {"clip": "talk-2"}), ("place_clip", {"asset": "talk"})],
    ],
)
async def test_a_clip_that_takes_the_id_of_the_other_showing_is_not_taken_for_it(studio, edits):
    await studio.place_clip(asset="talk")
    await one_of_each(studio, 14)
    await studio.remove_clip(clip="talk")
    for tool, args in edits:
        await getattr(studio, tool)(**args)
    assert all_times(studio) == [[(4, 6)]] * 3


async def test_a_piece_that_is_trimmed_outward_over_another_is_a_second_showing(studio):
    await studio.split_clip(clip="talk", at=8)
    await studio.trim_clip(clip="talk-2", start=0)
    await one_of_each(studio, 12)
    await studio.cut_text(text="b", occurrence="all", margin=0.2)
    assert all_times(studio) == [[(10, 12)]] * 3


async def test_only_an_overlay_is_repeated_with_its_footage(studio):
    await one_of_each(studio)
    await studio.place_clip(asset="talk", start=5, end=8, before="talk")
    assert all_times(studio) == [[(0, 1), (7, 9)], [(7, 9)], [(7, 9)]]


async def test_on_an_empty_timeline_they_keep_their_time_and_say_so(studio):
    await studio.remove_clip(clip="talk")
    assert "pinned to its time" in (await studio.add_title(text="Hi")).warnings[0]
    await one_of_each(studio)
    assert Timeline(studio.project).seconds == 0
    await studio.place_clip(asset="talk", start=1)
    assert all_times(studio) == [[(4, 6)]] * 3


async def test_they_block_no_undo_but_that_of_a_cut_beneath_an_overlay(studio):
    def clips_read():
        return {key for key in studio.last.project.reads if key.startswith("clip/")}

    await studio.cut_text(text="f", margin=0.2)
    await studio.add_title(text="Hi", at=4)
    assert clips_read() == set()
    await studio.set_narration(asset="voice", at=4)
    assert clips_read() == set()
    await studio.add_overlay(asset="box", at=1, end=2)
    assert clips_read() == set()
    await studio.add_overlay(asset="box", at=4, end=2)
    assert clips_read() == {"clip/talk-2"}


@pytest.mark.parametrize(("tool", "args"), [("add_title", {"text": "Hi"}), ("add_overlay", {"asset": "box"})])
def test_only_a_pinned_one_may_be_added_beside_a_cut(studio, tool, args):
    def check(**more):
        steps = [{"tool": "trim_clip", "args": {"clip": "talk", "start": 1}}, {"tool": tool, "args": args | more}]
        outline = Outline.of({"steps": [{"kind": "parallel", "steps": steps}]}, "")
        return Compiler(studio.tools, [], Forecast(studio.project)).compile(outline, Authority())

    assert check(pinned=True)
    with pytest.raises(Refusal, match="one writes what the other uses: clip talk"):
        check()


async def test_narration_is_found_changed_and_pinned_where_it_is_now(studio):
    await studio.set_narration(text="First.", at=4, id="x")
    await studio.trim_clip(clip="talk", start=1)
    assert (await studio.set_narration(asset="voice", at=3)).result["narration"] == "x"
    await studio.trim_clip(clip="talk", start=2)
    await studio.set_narration(id="x", pinned=True)
    await studio.trim_clip(clip="talk", start=3)
    assert times(studio, "narration") == [(2, 4)]
    await studio.set_narration(id="x", at=5)
    await studio.trim_clip(clip="talk", start=2)
    assert times(studio, "narration") == [(5, 7)]
    await studio.set_narration(id="x", pinned=False)
    await studio.trim_clip(clip="talk", start=0)
    assert times(studio, "narration") == [(7, 9)]


async def test_spoken_text_belongs_to_as_much_footage_as_it_lasts(tmp_path):
    with speech_endpoint() as endpoint:
        studio = SpeechStudio(tmp_path, {"v": {"base_url": endpoint.url, "model": "tts", "voice": "a"}})
        await studio.recording("talk", "a b c d e f")
        await studio.set_narration(text="Hi", at=2, id="x")
        await studio.narrate()
    await studio.trim_clip(clip="talk", start=2.8)
    assert times(studio, "narration") == [(0, 1)]
    await studio.trim_clip(clip="talk", start=3)
    assert times(studio, "narration") == []


async def test_the_episode_its_captions_and_chapters_run_on_until_the_narration_has_ended(studio):
    await studio.set_narration(asset="voice", at=10.5, id="x")
    await studio.captions()
    await studio.chapters(chapters=["0:00 Talk", "0:10.5 Goodbye"])
    await studio.cut_text(text="i j", margin=0.2)
    assert Timeline(studio.project).seconds == 10.5
    assert (await studio.cues())[-1] == (8.7, 10.5, "Look here.")
    assert [chapter.start for chapter in episode_chapters(studio.project)] == [0, 8.5]
    await studio.set_narration(remove=True)
    assert (Timeline(studio.project).seconds, len(episode_chapters(studio.project))) == (8, 1)


async def test_narration_after_the_footage_outlives_the_clip_that_it_followed(studio):
    await studio.add_title_card(text="The end", id="card")
    await studio.set_narration(asset="voice", at=13, id="x")
    await studio.remove_clip(clip="card")
    assert times(studio, "narration") == [(10, 12)]


async def test_narrations_that_a_cut_brings_together_are_named(studio):
    await studio.set_narration(asset="voice", at=1, id="first")
    await studio.set_narration(asset="voice", at=3, id="second")
    assert left_out(studio.project) == []
    await studio.cut_text(text="c", margin=0.2)
    assert left_out(studio.project) == ["narration second starts at 0:02, before narration first has ended"]


async def test_the_words_of_an_overlay_follow_it_through_a_cut_and_a_change_of_speed(studio):
    await studio.recording("guest", "one two three", place=False)
    await studio.add_overlay(asset="guest", at=2, sound=True)
    await studio.cut_text(text="d", margin=0.2)
    await studio.set_speed(clip="talk-2", speed=0.5)
    rows = (await studio.read_transcript()).result["passages"]
    assert [(row["start"], row["end"], row["text"]) for row in rows if "asset" in row] == [(2.2, 4.6, "one three")]
