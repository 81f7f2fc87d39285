"""Whatever names a folder's publication names it where it is now."""

import shutil
import tarfile
from functools import partial
from pathlib import Path

import pytest

from tests.support import footage
from tests.support.bay import clean_environment, command

pytestmark = pytest.mark.slow


async def test_a_copy_of_a_moved_home_of_the_last_release_names_and_retracts_its_own_publications(tmp_path):
    first, copy = tmp_path / "first", tmp_path / "copy"
    with tarfile.open(Path(__file__).parents[1] / "releases" / "format-1" / "home.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(first)
    in_first, in_copy = (
        partial(command, "--json", env=clean_environment(STUDIOBAY_HOME=str(home))) for home in (first, copy)
    )

    def videos(home):
        return {file.as_uri() for file in home.glob("published/*.mp4")}

    def urls(publications):
        return {publication["url"] for publication in publications}

    assert urls((await in_first("status", "waiting")).json["gates"][0]["live"]) == videos(first)
    await in_first("approve", "waiting")
    shutil.copytree(first, copy)
    shown, at_first = (await in_copy("show", "p")).json["publications"], videos(copy)
    assert urls(shown) == urls((await in_copy("status", "waiting")).json["live"]) == at_first

    for publication, how in zip(shown, ([], ["--remove"]), strict=True):
        ended = (await in_copy("retract", "p", "--entry", publication["entry"], "--yes", *how)).json
        assert [result["url"] for result in ended["results"].values()] == [publication["url"]]

    assert urls((await in_copy("show", "p")).json["publications"]) == at_first
    assert (len(videos(first)), videos(copy)) == (2, set())


async def test_a_yes_to_retract_at_the_old_path_is_no_yes_for_the_new_one(tmp_path):
    first, moved = tmp_path / "first", tmp_path / "moved"
    in_first, in_moved = (
        partial(command, "--json", env=clean_environment(STUDIOBAY_HOME=str(home))) for home in (first, moved)
    )
    await in_first("run", footage.talk(tmp_path / "a.mp4"), "--yes", "--template", "podcast")
    run = (await in_first("retract", "a")).json["run"]
    [video] = first.rename(moved).glob("published/*.mp4")

    assert ((await in_moved("approve", run)).json["state"], video.exists()) == ("superseded", True)

    again = (await in_moved("retract", "a")).json
    assert again["gates"][0]["subject"]["url"] == video.as_uri()
    assert ((await in_moved("approve", again["run"])).json["state"], video.exists()) == ("completed", False)
