from fractions import Fraction

import opentimelineio as otio
import pytest

from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset, Clip
from studiobay.video.sound import Music, Narration
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Overlay, Title
from tests.support.editors import written
from tests.support.speech import SpeechStudio


@pytest.fixture
async def studio(tmp_path):
    """Two clips of 4 and 6 seconds, at 50 frames a second."""
    studio = SpeechStudio(tmp_path / "a home #1")
    await studio.recording("a", "x " * 20, place=False)
    await studio.place_clip(asset="a", start=2, end=6, id="one")
    await studio.place_clip(asset="a", start=10, end=16, id="two")
    return studio


async def exported(studio):
    file = await written(studio, ".otio")
    timeline = otio.adapters.read_from_string(file.text)
    assert timeline.duration().to_seconds() == Timeline(studio.project).seconds
    return timeline, file.not_carried


def laid_out(timeline):
    """By track: each clip's name, first frame in the episode, first frame in the source, and frames."""
    return {
        track.name: [
            (clip.name, clip.range_in_parent().start_time.value, *frames(clip.source_range))
            for clip in track.find_clips()
        ]
        for track in timeline.tracks
    }


def frames(span):
    return span.start_time.value, span.duration.value


def change(studio, id, **changes):
    studio.put(studio.project.get(Clip, id).but(**changes), id)


async def test_a_plain_cut_is_carried_whole(studio):
    await studio.chapters(chapters=["0:00 Intro", "0:05 Détail"])
    timeline, losses = await exported(studio)
    clips = [("one", 0, 100, 200), ("two", 200, 500, 300)]
    assert (laid_out(timeline), losses) == ({"Picture": clips, "Sound": clips}, [])
    assert [(m.name, *frames(m.marked_range)) for m in timeline.tracks.markers] == [("Intro", 0, 0), ("Détail", 250, 0)]
    reference = timeline.find_clips()[0].media_reference
    assert reference.target_url == studio.media.file(studio.project.get(Asset, "a").media).as_uri()
    assert frames(reference.available_range) == (0, 1000)


async def test_a_crossfade_shows_the_same_frames_as_ours(studio):
    change(studio, "one", fade_in=Fraction(1))
    change(studio, "two", crossfade=Fraction(1, 2))
    timeline, losses = await exported(studio)
    fade, one, dissolve, two = timeline.tracks[0]
    assert (fade.in_offset.value, fade.out_offset.value, losses) == (0, 50, [])
    assert dissolve.duration().value == 25
    assert (frames(one.visible_range()), frames(two.visible_range())) == ((100, 200), (500, 300))


async def test_speed_and_muting_are_carried(studio):
    change(studio, "two", speed=Fraction(2), muted=True)
    timeline, _ = await exported(studio)
    picture, sound = (track[1] for track in timeline.tracks)
    assert (frames(picture.source_range), picture.effects[0].time_scalar) == ((500, 150), 2)
    assert (picture.enabled, sound.enabled) == (True, False)


async def test_other_layers_get_tracks_and_what_is_lost_is_named(studio):
    await studio.recording("tune", "x x x x", place=False)
    studio.put(Overlay(asset="a", at=1, start=0, end=3, position=(0,)), "broll")
    studio.put(Overlay(asset="a", at=2, start=5, end=20, place="top_left", sound=True, position=(1,)), "face")
    studio.put(Narration(at=1, asset="tune"), "voice")
    studio.put(Narration(at=6, text="Later"), "draft")
    studio.put(Music(asset="tune"))
    studio.put(Title(text="Hello", at=1, seconds=2), "name")
    change(studio, "one", gain_db=3, fade_out=Fraction(1))
    await studio.captions()
    timeline, losses = await exported(studio)
    assert {name: clips for name, clips in laid_out(timeline).items() if name not in ("Picture", "Sound")} == {
        "Overlays": [("broll", 50, 0, 150)],
        "Overlays 2": [("face", 100, 250, 400)],
        "Overlay sound": [("face", 100, 250, 400)],
        "Narration": [("voice", 50, 0, 200)],
        "Music": [("tune", 0, 0, 200), ("tune", 200, 0, 200), ("tune", 400, 0, 100)],
    }
    assert losses == [
        "the lettering of titles (each is a marker): name",
        "fades, except at the episode's start and end: one",
        "the gain of clips: one",
        "the size and place of overlays: face",
        "narration that is not yet spoken: draft",
        "the music's level, fades and ducking",
        "captions (export them to a .srt file)",
    ]


async def test_an_empty_timeline_is_refused(tmp_path):
    studio = SpeechStudio(tmp_path)
    with pytest.raises(Refusal, match="nothing on its timeline"):
        await written(studio, ".otio")
