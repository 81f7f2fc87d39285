from contextlib import AsyncExitStack

import pytest

from studiobay_engine import Engine


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/acts.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def open_engine(database, tmp_path):
    async with AsyncExitStack() as stack:

        async def open_engine(*tools, **options):
            return await stack.enter_async_context(Engine(database, tools=tools, media=tmp_path / "media", **options))

        yield open_engine
