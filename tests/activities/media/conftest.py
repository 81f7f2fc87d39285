import pytest

from tests.support.studio import Studio


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)
