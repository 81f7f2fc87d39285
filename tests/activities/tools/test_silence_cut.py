import numpy as np
import pytest

from studiobay.problems import Refusal
from tests.support import footage
from tests.support.recordings import recording
from tests.support.studio import Studio


async def timeline_of(folder, *files):
    studio = Studio(folder)
    await studio.bring(*files)
    await studio.assemble(style="podcast")
    return studio


def spans(studio):
    return np.array([cut[1:] for cut in studio.cuts])


@pytest.mark.parametrize("noise", [0, 0.01], ids=["clean", "noisy"])
async def test_long_pauses_go_and_a_margin_stays_beside_the_speech(tmp_path, noise):
    speech = f"{footage.bursts([(1, 2), (2.5, 3), (5, 6)])}+{noise}*(2*random(0)-1)"
    studio = await timeline_of(tmp_path, footage.sound(tmp_path / "a.wav", 8, speech))
    await studio.silence_cut()
    assert spans(studio) == pytest.approx(np.array([(0.8, 3.2), (4.8, 6.2)]), abs=0.04)
    assert (await studio.silence_cut()).summary == "found no silence to cut"


async def test_a_real_recording_of_42_seconds_becomes_18_and_keeps_every_word(tmp_path):
    studio = await timeline_of(tmp_path, source := recording("example.mp4"))
    await studio.silence_cut()
    assert studio.project.seconds == pytest.approx(18, abs=0.5)
    removed = np.abs(footage.samples(source))
    loudest = removed.max()
    for start, end in spans(studio):
        removed[round(start * 48000) : round(end * 48000)] = 0
    assert removed.max() < loudest / 30


async def test_only_the_clip_that_is_named_is_cut_and_one_without_sound_never(tmp_path):
    files = footage.talk(tmp_path / "a.mp4"), footage.video(tmp_path / "mute.mp4", sound=None)
    studio = await timeline_of(tmp_path, *files)
    await studio.place_clip(asset="a", id="again")
    await studio.silence_cut(clip="again")
    assert [cut[0] for cut in studio.cuts] == ["a", "mute", "again", "again-2"]
    await studio.silence_cut()
    assert [cut[0] for cut in studio.cuts] == ["a", "a-2", "mute", "again", "again-2"]


async def test_a_cut_that_would_leave_nothing_is_refused(tmp_path):
    studio = await timeline_of(tmp_path, footage.video(tmp_path / "hush.mp4", sound="0"))
    with pytest.raises(Refusal, match="hush is silent throughout, so `silence_cut` would leave nothing"):
        await studio.silence_cut()
