import pytest

from tests.support.speech import SpeechStudio


@pytest.fixture
def studio(tmp_path):
    return SpeechStudio(tmp_path)
