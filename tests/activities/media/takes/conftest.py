import pytest

from tests.support import footage
from tests.support.takes import GUEST, HOST, NEAR_GUEST, NEAR_HOST, TALK


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interview")
    return {
        "a": NEAR_HOST.camera(folder / "a.mp4", TALK, "red"),
        "b": NEAR_GUEST.camera(folder / "b.mp4", TALK, "blue", rate=30),
        "guest": GUEST.microphone(folder / "guest.flac", TALK, "-ar", 44_100),
        "host": HOST.microphone(folder / "host.wav", TALK),
        "screen": footage.video(folder / "screen.mp4", 20, picture="color=lime", sound=None),
    }


@pytest.fixture
async def interview(studio, files):
    await studio.bring(*(files[name] for name in ("a", "b", "guest", "host")))
    studio.synced = await studio.sync(assets=["a", "b", "guest", "host"])
    await studio.assemble()
    return studio
