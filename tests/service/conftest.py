import asyncio

import pytest

from tests.support.cluster import cluster_on


@pytest.fixture
async def cluster(tmp_path, temporal_server, postgres, seaweed):
    """With no worker yet."""
    async with cluster_on(tmp_path, temporal_server, postgres, seaweed) as cluster:
        yield cluster


@pytest.fixture(scope="module")
async def two_hosts(tmp_path_factory, temporal_server, postgres, seaweed):
    """Shared by a module's tests, so each has a project of its own."""
    async with cluster_on(tmp_path_factory.mktemp("cluster"), temporal_server, postgres, seaweed) as cluster:
        cluster.workers = await asyncio.gather(cluster.worker(), cluster.worker())
        yield cluster
