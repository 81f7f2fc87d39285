import pytest

from studiobay.acts.tool import Forecast
from studiobay.base.problems import Refusal
from studiobay.base.source import staged_source
from studiobay.video.timeline import TimelineForecast
from tests.support import footage
from tests.support.studio import Studio


async def test_an_asset_is_named_after_its_file_and_says_what_it_is(tmp_path):
    studio = Studio(tmp_path)
    footage.video(tmp_path / "take.mp4", 1), footage.sound(tmp_path / "take.wav"), footage.still(tmp_path / "take.png")
    summaries = [(await studio.ingest(src=f"take.{suffix}")).summary for suffix in ("mp4", "wav", "png")]
    assert summaries == [
        "ingested take.mp4 as take (0:01, 160×90)",
        "ingested take.wav as take-2 (0:02, sound only)",
        "ingested take.png as take-3 (still, 160×90)",
    ]
    with pytest.raises(Refusal, match="already an asset `take`"):
        await studio.ingest(src="take.wav", name="take")


async def test_a_plan_knows_the_length_of_a_file_from_the_command_line_before_it_runs(tmp_path):
    studio = Studio(tmp_path)
    src = staged_source(await studio.media.add(footage.sound(tmp_path / "a.wav", 2)), "a.wav")
    ingest, forecast = studio.tools["ingest"], Forecast(studio.project)
    ingest.foresee(ingest.Args(src=src), forecast)
    assert forecast.part(TimelineForecast).assets == {"a": 2}
