import pytest

from tests.support import footage, rooms
from tests.support.conversations import conversation, delay
from tests.support.studio import Studio


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


@pytest.fixture
def bring(studio, tmp_path):
    async def bring(**sounds):
        await studio.bring(*(rooms.saved(tmp_path / f"{name}.wav", sound) for name, sound in sounds.items()))

    return bring


def noisy(speech):
    return speech + rooms.pink(len(speech), -35) + rooms.hum(len(speech), -30, 60)


async def test_a_render_has_less_noise_and_even_speakers_at_the_same_times(studio, bring):
    talk = conversation(guest=-20)
    await bring(talk=(recorded := noisy(talk.speech)))
    await studio.assemble(style="podcast")
    done = await studio.clean_audio()
    heard = footage.samples(await studio.watch())
    assert (talk.noise(recorded) - talk.noise(heard)).min() > 20
    assert talk.gap(recorded) > 17 and talk.gap(heard) < 3
    assert delay(heard, talk.speech) == 0

    [found] = done.result["recordings"]
    assert found["hum_hz"] == 60
    assert found["noise_before_db"] == pytest.approx(-29, abs=3) and found["noise_after_db"] < -55
    assert found["level_range_before_db"] == pytest.approx(20, abs=3) and found["level_range_after_db"] < 1
    assert "dB against the speech, hum at 60 Hz, levels from 20 to 0 dB apart" in done.summary
