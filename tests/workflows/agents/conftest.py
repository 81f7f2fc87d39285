import shutil

import pytest

from tests.support import footage
from tests.support.bay import step
from tests.support.models import ScriptedModel


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
async def bay(open_bay, model):
    return await open_bay(model.settings())


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    (folder / "cache").mkdir()
    footage.video(folder / "a.mp4", 2, rate=5)
    return folder


@pytest.fixture
def source(stock):
    """Gives a bay two seconds of footage. All bays share one cache, so it is rendered and measured once."""

    def source(bay, name="a.mp4"):
        if not (cache := bay.home / "cache").exists():
            cache.symlink_to(stock / "cache")
        (file := bay.home / "inbox" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(stock / "a.mp4", file)
        return f"inbox/{name}"

    return source


@pytest.fixture
def first_cut(source):
    """The steps that put that footage on the timeline, as the clip `a`."""
    return lambda bay: (step("ingest", src=source(bay)), step("assemble"))
