"""An intro and an outro."""

import math

import pytest

from studiobay.video import edits
from studiobay.video.chapters import episode_chapters
from studiobay.video.clips import Asset, Picture
from studiobay.video.timeline import Timeline
from studiobay_activities.media.audio_layout import audio_layout_of
from studiobay_activities.tools.render import canvas_for
from tests.support import footage
from tests.support.speech import SpeechStudio


@pytest.fixture
def studio(tmp_path):
    return SpeechStudio(tmp_path)


def order(studio):
    return [placed.clip.asset for placed in Timeline(studio.project).layout()]


async def test_they_stay_at_the_ends_and_set_neither_the_rate_nor_the_size(studio):
    studio.imagine("jingle", seconds=2, rate=60)
    studio.put(studio.project.get(Asset, "jingle").but(picture=Picture(width=3840, height=2160, rate=60)), "jingle")
    studio.imagine("a", seconds=10, rate=25)
    studio.imagine("card", seconds=0, rate=None, sound_tracks=0)
    await studio.assemble(intro="jingle", outro="card")
    studio.imagine("b", seconds=10)
    await studio.assemble()

    assert order(studio) == ["jingle", "a", "b", "card"]
    preset, canvas = canvas_for(studio.project, edits.filled_layout(studio.project), None, None)
    assert (preset, canvas.rate, Timeline(studio.project).seconds) == ("720p", 25, 27)


async def test_another_takes_the_place_of_all_its_pieces_and_the_same_one_stays_as_it_was_trimmed(studio):
    for name in "a", "old", "new":
        studio.imagine(name, seconds=4)
    await studio.assemble(assets=["a"], intro="old")
    await studio.cut_range(start=1, end=2)

    assert (await studio.assemble(assets=[], intro="old")).summary == "kept old as the intro"
    assert order(studio) == ["old", "old", "a"]
    await studio.assemble(assets=[], intro="new", outro="new")
    assert order(studio) == ["new", "a", "new"]


@pytest.mark.parametrize("marked_first", [True, False])
async def test_captions_and_chapters_make_room(studio, marked_first):
    await studio.recording("a", "One two three four.")
    await studio.recording("b", "Five six.")
    studio.imagine("jingle", seconds=3)
    await studio.captions()
    before = await studio.cues()

    for tool in ("chapters", "assemble")[:: 1 if marked_first else -1]:
        await (studio.chapters() if tool == "chapters" else studio.assemble(intro="jingle", outro="jingle"))

    assert [(it.start, it.title) for it in episode_chapters(studio.project)] == [(0, "a"), (7, "b")]
    assert [start for start, _, _ in await studio.cues()] == pytest.approx([start + 3 for start, _, _ in before])


async def test_music_plays_beneath_a_still_and_not_beneath_their_own_sound(studio):
    for name, seconds in {"a": 10, "jingle": 2}.items():
        studio.imagine(name, seconds=seconds)
    studio.imagine("song", seconds=60, rate=None)
    studio.imagine("card", seconds=0, rate=None, sound_tracks=0)
    await studio.mix_audio(music="song")

    async def music(**bookends):
        await studio.assemble(assets=["a"], **bookends)
        audio = audio_layout_of(studio.project, edits.filled_layout(studio.project), studio.project.all(Asset))
        return [(voice.start / 48000, voice.end / 48000) for voice in audio.voices if voice.bus == "music"]

    assert await music(intro="jingle", outro="card") == [(2, 17)]
    assert await music(intro="card", outro="jingle") == [(0, 15)]


async def test_an_intro_keeps_its_pauses_and_is_as_loud_as_the_speech(studio, tmp_path):
    await studio.bring(
        footage.video(tmp_path / "a.mp4", 4, rate=5, sound=footage.bursts([(0, 2)], "0.03*sin(2*PI*440*t)")),
        footage.video(tmp_path / "jingle.mp4", 4, rate=5, sound=footage.bursts([(0, 2)], "0.7*sin(2*PI*440*t)")),
    )
    await studio.set_format(rate=5)
    await studio.assemble(intro="jingle")
    await studio.silence_cut()
    assert studio.cuts == [("jingle", 0, 4), ("a", 0, pytest.approx(2.2))]

    async def intro_against_speech():
        heard = footage.samples(await studio.watch())
        return 20 * math.log10(heard[24_000:72_000].std() / heard[216_000:264_000].std())

    assert await intro_against_speech() == pytest.approx(0, abs=1)
    await studio.mix_audio(clip="jingle", gain_db=-6)
    assert await intro_against_speech() == pytest.approx(-6, abs=1)


async def test_they_are_not_taken_for_the_recording_that_is_to_be_cleaned_or_captioned(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 1, rate=5), footage.sound(tmp_path / "jingle.wav", 1))
    await studio.assemble(intro="jingle")
    (tmp_path / "words.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")

    assert "transcript of a " in (await studio.transcribe(src="words.srt")).summary
    assert "jingle" not in (await studio.clean_audio()).summary
