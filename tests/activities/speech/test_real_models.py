"""Real Piper and real Whisper, the tiny one."""

import wave

import pytest

from studiobay.base.problems import Refusal
from studiobay.video.phrases import terms
from studiobay.video.transcript import text_of
from studiobay_activities.speech import whisper_process
from tests.support import footage
from tests.support.recordings import recording
from tests.support.speech import SpeechStudio
from tests.support.speech_models import PIPER_VOICE, tiny_whisper

pytestmark = pytest.mark.slow


@pytest.fixture
def studio(tmp_path):
    return SpeechStudio(tmp_path, {"reader": {"piper": PIPER_VOICE}}, tiny_whisper())


async def hear_the_render(studio, name):
    await studio.ingest(src=str(await studio.watch()), name=name)
    await studio.transcribe(asset=name)
    return studio.words(name)


async def test_narration_is_heard_in_the_render_at_its_time(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 10, sound=None))
    await studio.assemble()
    await studio.set_narration(text="Welcome to the first lesson. Today we will make a video.", at=3)
    await studio.narrate(voice="reader")
    await studio.captions()
    first, second = await studio.cues()

    # Whisper may mishear the opening word, which has nothing before it, so only its time counts.
    opening, *others = await hear_the_render(studio, "render")
    heard = {terms(word.text)[0]: word for word in others}
    assert {"first", "lesson", "today", "video"} <= heard.keys()
    assert float(opening.start) == pytest.approx(3, abs=0.3)
    assert float(opening.start) == pytest.approx(first[0], abs=0.3)
    assert float(heard["today"].start) == pytest.approx(second[0], abs=0.3)


async def test_a_phrase_cut_from_real_speech_is_gone_and_its_neighbours_are_whole(studio):
    await studio.bring(recording("example.mp4"))
    await studio.place_clip(asset="example", end=10.6)
    assert (await studio.transcribe()).result["transcripts"][0]["language"] == "en"
    assert float(studio.words("example")[-1].start) == pytest.approx(40, abs=0.2)
    await studio.cut_text(text="for your convenience and pleasure")
    heard = " ".join(terms(text_of(await hear_the_render(studio, "render"))))
    assert "example video you are allowed" in heard


async def test_fillers_are_written(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 8, sound=None))
    await studio.assemble()
    await studio.set_narration(text="Today, um, we will make a video. Um, it is, uh, very short.", at=1)
    await studio.narrate(voice="reader")
    assert {"um", "uh"} & set(terms(text_of(await hear_the_render(studio, "render"))))


async def test_no_words_are_invented_for_a_tone_and_silence(studio, tmp_path):
    await studio.bring(footage.talk(tmp_path / "a.mp4"))
    assert (await studio.transcribe()).result == {"transcripts": [{"asset": "a", "language": "und", "words": 0}]}


async def test_a_model_that_does_not_load_is_refused(tmp_path):
    tiny_whisper()
    studio = SpeechStudio(tmp_path, whisper="smal")
    await studio.bring(footage.sound(tmp_path / "a.wav"))
    with pytest.raises(Refusal, match=r"`smal` could not be loaded.*\[speech\]"):
        await studio.transcribe()


def test_a_long_recording_is_parted_in_its_pauses_and_loses_nothing(tmp_path):
    options = ("-ar", whisper_process.RATE)
    sound = footage.sound(tmp_path / "a.wav", 25, footage.bursts([(0, 9.25), (9.5, 25)]), options)
    pieces = list(whisper_process.pieces(str(sound), seconds=10))
    assert pieces[1][0] == 9.375
    with wave.open(str(sound)) as file:
        assert sum(len(samples) for _, samples in pieces) == file.getnframes()
