import numpy as np
import pytest

from studiobay.video import edits
from studiobay.video.clips import Asset
from studiobay_activities.media.audio_layout import audio_layout_of
from studiobay_activities.media.job import media_job
from studiobay_activities.media.levels import BLOCK
from studiobay_activities.media.mixer import mixer_for
from studiobay_activities.media.waveform import peaks
from tests.support import footage
from tests.support.edit_lists import GAP, with_edits
from tests.support.studio import Studio

BEEPS = footage.bursts([(0.5, 1), (3.2, 3.5), (4, 4.2), (5.3, 5.9)])


def mono_then_stereo(folder):
    mono, stereo = (footage.sound(folder / f"{count}.aac", 7, BEEPS, ("-ac", count)) for count in (1, 2))
    (listing := folder / "list.txt").write_text(f"file {mono}\noutpoint 3\nfile {stereo}\ninpoint 3\n")
    footage.ffmpeg("-f", "concat", "-safe", 0, "-i", listing, "-c", "copy", folder / "a.ts")
    return folder / "a.ts"


async def test_sound_that_ends_before_its_picture_is_followed_by_silence(tmp_path):
    studio = Studio(tmp_path)
    picture, voice = footage.video(tmp_path / "v.mp4", 6, sound=None), footage.sound(tmp_path / "s.m4a", 1)
    await studio.bring(footage.converted(picture, tmp_path / "a.mkv", "-i", voice, "-c", "copy"))
    [cut] = (await studio.look(asset="a", at=4, cut=True)).result["cuts"]
    assert cut["before"] == cut["after"] == {"level_db": -60, "quiet_seconds": 2}


SOURCES = {
    "mono, then stereo": mono_then_stereo,
    "mp4": lambda folder: footage.video(folder / "a.mp4", 7, sound=BEEPS),
    "ts": lambda folder: footage.video(folder / "a.ts", 7, sound=BEEPS),
    "mp3": lambda folder: footage.sound(folder / "a.mp3", 7, BEEPS, ("-q:a", 5, "-ar", 44100)),
    "webm": lambda folder: footage.sound(folder / "a.webm", 7, BEEPS),
    "edit list": lambda folder: with_edits(
        footage.sound(folder / "a.m4a", 7, BEEPS), [(0, 2, 1), (5, 1, 1), (GAP, 1, 1), (3, 3, 1)]
    ),
}


@pytest.mark.parametrize("kind", [pytest.param(it, marks=() if it == "mp4" else pytest.mark.slow) for it in SOURCES])
async def test_sound_found_by_seeking_is_where_a_render_has_it(tmp_path, kind):
    studio = Studio(tmp_path)
    await studio.bring(SOURCES[kind](tmp_path))
    await studio.place_clip(asset="a", start=2, end=5)
    await studio.place_clip(asset="a", start=0.2, end=1.8, id="fast")
    await studio.set_speed(clip="fast", speed=2)
    project = studio.project
    audio = audio_layout_of(project, edits.filled_layout(project), project.all(Asset))
    names = {project.get(Asset, "a").media: "a"}

    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        found = await peaks(job, audio.voices, names, 0, audio.length)
        mixed = np.frombuffer(b"".join((await mixer_for(job, audio, names)).play(0, audio.length)), "<i2")

    rendered = np.abs(mixed).reshape(-1, 2 * BLOCK).max(axis=1)
    ours, theirs = (np.flatnonzero(np.diff(levels > levels.max() / 3)) for levels in (found, rendered))
    assert len(theirs) == 6
    assert ours[:4] == pytest.approx(theirs[:4], abs=1)
    assert ours[4:] == pytest.approx(theirs[4:], abs=5)  # Keeping the pitch moves sound a little.
