import pytest

from tests.support.bay import step
from tests.support.models import ScriptedModel


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
async def bay(open_bay, model):
    return await open_bay(model.settings())


@pytest.fixture
def first_cut():
    """The steps that put two seconds of footage on the timeline, as the clip `a`."""
    return lambda bay: (step("ingest", src=bay.footage(rate=5)), step("assemble"))
