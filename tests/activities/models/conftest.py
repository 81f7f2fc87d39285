import warnings

import pytest

from tests.support.providers import Providers


@pytest.fixture
def providers(monkeypatch):
    warnings.filterwarnings("ignore", "Model .* is deprecated by its provider")
    with Providers() as stand_ins:
        for name, value in stand_ins.variables.items():
            monkeypatch.setenv(name, value)
        yield stand_ins
