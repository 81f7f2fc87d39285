"""What an excerpt keeps of its episode."""

import pytest

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.video.anchors import Placement
from studiobay.video.clips import Clip
from studiobay.video.sound import Music
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Thumbnail
from tests.support.speech import SpeechStudio


@pytest.fixture
async def studio(tmp_path):
    studio = SpeechStudio(tmp_path)
    await studio.recording("a", " ".join(f"w{n}" for n in range(30)))
    studio.imagine("voice", seconds=3, rate=None)
    return studio


def times(studio):
    return {key: timing.intervals for key, timing in Placement(studio.project).timings.items()}


@pytest.mark.parametrize("pinned", [False, True])
async def test_what_lies_over_the_passage_stays_where_it_was_and_the_rest_goes(studio, pinned):
    for id, at in {"early": 0, "across": 8, "inside": 12, "late": 25}.items():
        await studio.add_title(text=id, id=id, at=at, pinned=pinned)
    await studio.add_overlay(asset="a", id="over", at=5, start=0, end=20, pinned=pinned)
    for id, at in {"whole": 14, "cut": 19, "after": 29}.items():
        await studio.set_narration(asset="voice", id=id, at=at, pinned=pinned)

    done = await studio.cut_range(start=10, end=20, excerpt=True)

    assert times(studio) == {
        "title/across": [(0, 2)],
        "title/inside": [(2, 6)],
        "overlay/over": [(0, 10)],
        "narration/whole": [(4, 7)],
    }
    overlay, (span,) = Placement(studio.project).overlays["over"]
    assert overlay.start + span.into == 5
    assert Timeline(studio.project).seconds == 10
    assert done.warnings == ["narration cut is left out, since it runs from 0:19 to 0:22 and cannot be cut"]


@pytest.mark.parametrize("pinned", [False, True])
async def test_overlays_hide_what_they_hid(studio, pinned):
    await studio.add_overlay(asset="a", id="under", at=5, end=20, fade=1, pinned=pinned)
    await studio.add_overlay(asset="a", id="over", at=12, end=20, pinned=not pinned)

    await studio.cut_range(start=10, end=20, excerpt=True)

    (under, (span,)), (over, _) = (Placement(studio.project).overlays[id] for id in ("under", "over"))
    assert span.into > under.fade, "it does not fade in again"
    assert under.depth < over.depth


async def test_what_is_about_the_whole_episode_goes(studio):
    studio.imagine("jingle", seconds=2)
    await studio.fade_clip(clip="a", fade_in=1, fade_out=1)
    await studio.assemble(intro="jingle", outro="jingle")
    await studio.chapters()
    studio.put(Thumbnail(media=MediaRef(sha256="1" * 64)))

    await studio.keep_text(text="w10", through="w12", excerpt=True)

    assert await studio.said() == "w10 w11 w12"
    assert [(clip.fade_in, clip.fade_out) for clip in studio.project.all(Clip).values()] == [(0, 0)]
    assert {key.partition("/")[0] for key in studio.cells} == {"asset", "clip", "transcript", "studiobay_excerpt"}


@pytest.mark.parametrize(("at", "loop", "then"), [(0, True, 0), (12, True, 2), (25, True, None), (0, False, None)])
async def test_music_stays_if_it_is_heard_in_the_passage(studio, at, loop, then):
    await studio.mix_audio(music="voice", music_at=at, loop=loop)
    await studio.cut_range(start=10, end=20, excerpt=True)
    assert getattr(studio.project.find(Music), "at", None) == then


async def test_music_that_waited_for_an_intro_stays(studio):
    studio.imagine("jingle", seconds=5)
    await studio.assemble(intro="jingle")
    await studio.mix_audio(music="voice", loop=False)
    await studio.cut_range(start=6, end=10, excerpt=True)
    assert studio.project.find(Music)


async def test_the_hint_for_words_that_are_said_twice_offers_only_what_an_excerpt_takes(studio):
    await studio.place_clip(asset="a")
    with pytest.raises(Refusal, match="`all` or a number up to 2"):
        await studio.keep_text(text="w1")
    with pytest.raises(Refusal, match="to `first`, `last` or a number up to 2"):
        await studio.keep_text(text="w1", excerpt=True)


async def test_it_is_one_passage_within_the_episode(studio):
    with pytest.raises(Refusal, match="one passage"):
        await studio.keep_text(text="w1", occurrence="all", excerpt=True)
    with pytest.raises(Refusal, match="0:40 is past the end"):
        await studio.cut_range(start=10, end=40, excerpt=True)
