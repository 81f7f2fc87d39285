import pytest

from studiobay.base.media import MediaRef
from tests.support import footage
from tests.support.studio import Studio


async def test_a_render_is_measured_from_its_file(tmp_path):
    studio = Studio(tmp_path)
    dark = "color=white,drawbox=t=fill:c=black:enable='between(t,1,2)'"
    await studio.bring(footage.talk(tmp_path / "a.mp4", picture=dark, rate=25))
    await studio.assemble()
    await studio.watch()

    measured = (await studio.measure_render()).result

    assert (measured["seconds"], measured["loudness_lufs"]) == (6, pytest.approx(-14, abs=0.5))
    assert measured["silences"] == [pytest.approx([2, 4], abs=0.05)]
    assert measured["black"] == [pytest.approx([1, 2], abs=0.1)]
    [sheet] = footage.frames(studio.media.file(MediaRef(**measured["contact_sheet"])), 4, 3)
    assert (sheet[..., 1].ravel() < 128).tolist() == [1 <= time <= 2 for time in measured["contact_times"]]
