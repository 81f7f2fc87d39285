import pytest

from tests.support.delivery import DeliveryBench
from tests.support.youtube import CHUNK


@pytest.fixture
async def bench(tmp_path, youtube):
    """Its render takes three chunks."""
    return await DeliveryBench(tmp_path, yt=youtube.channel(tmp_path)).render(2 * CHUNK + 1000)
