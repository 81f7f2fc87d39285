import pytest

from tests.support.podcast import Show


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.slow)])
def place(request, tmp_path):
    return tmp_path / "www" if request.param == "folder" else request.getfixturevalue("s3_url")


@pytest.fixture
async def show(tmp_path, place):
    return await Show(tmp_path, place).record()
