"""A first program's mistakes are named before anything is stored."""

from pathlib import Path

import pytest

from studiobay import ALLOW, Refusal
from studiobay_engine import Engine
from tests.governance.kit import Jot, OnceThereIsAMemo


@pytest.mark.parametrize("url", [Path("a.db"), None, "", "a.db", "sqlite://a.db", "sqlite:///:memory:", "mysql:///a"])
def test_only_a_sqlite_file_or_postgresql_will_do(url):
    with pytest.raises(Refusal, match="Write sqlite:///FILE"):
        Engine(url)


class Awaits:
    async def check(self, proposal):
        return ALLOW


@pytest.mark.parametrize("guard", [OnceThereIsAMemo, Awaits(), print])
def test_a_guard_that_could_only_deny_is_refused(guard):
    with pytest.raises(ValueError, match="cannot serve as a guard"):
        Engine("sqlite:///never.db", guards=[guard])


def test_it_must_be_opened(tmp_path):
    with pytest.raises(Refusal, match="async with Engine"):
        Engine(f"sqlite:///{tmp_path}/a.db", tools=[Jot()]).session("p")
    assert list(tmp_path.iterdir()) == []
