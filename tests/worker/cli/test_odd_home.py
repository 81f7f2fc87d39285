"""Every program that a run starts is given paths in the home."""

from functools import partial

import pytest
import yaml

from studiobay_worker.home import LONGEST_HOME
from tests.support import footage
from tests.support.bay import PUBLISH, clean_environment, command, step
from tests.support.folders import ODD, of_length


@pytest.mark.slow
async def test_a_whole_run_works_in_the_longest_home_with_the_oddest_name(tmp_path):
    home, work = of_length(tmp_path / "homes" / ODD, LONGEST_HOME), tmp_path / "work"
    studiobay = partial(command, "--json", env=clean_environment(STUDIOBAY_HOME=str(home)))
    footage.talk(work / "a.mp4")
    footage.still(work / "logo.png")
    (work / "a.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nHello there\n")
    steps = [
        *(step("ingest", src="a.mp4"), step("assemble"), step("transcribe", src="a.srt"), step("silence_cut")),
        *(step("add_title_card", text="One", seconds=1), step("add_title", text="Two", at=0, seconds=1)),
        *(step("ingest", src="logo.png"), step("add_overlay", asset="logo"), step("set_speed", clip="a", speed=1.5)),
        *(
            step("captions", burn=True),
            step("thumbnail", text="Three"),
            step("render", preset="draft"),
            step("measure_render"),
        ),
        *(step("export", to=f"cut.{suffix}") for suffix in ("mp4", "srt", "otio")),
        PUBLISH,
    ]
    (work / "plan.yaml").write_text(yaml.safe_dump({"steps": steps}))

    waiting = (await studiobay("run", "--plan", work / "plan.yaml", "--id", "r", "-p", "p")).json
    assert waiting["state"] == "waiting", waiting["problems"]
    done = (await studiobay("approve", "r")).json

    [video] = (home / "published").glob("*.mp4")
    assert (done["state"], done["publications"][0]["url"]) == ("completed", video.as_uri())
    assert video.read_bytes() == (home / "exports" / "cut.mp4").read_bytes()
    assert (await studiobay("retract", "p", "--yes")).json["state"] == "completed"
    assert (list(home.glob("published/*")), list(tmp_path.glob("homes/*"))) == ([], [tmp_path / "homes" / ODD])
