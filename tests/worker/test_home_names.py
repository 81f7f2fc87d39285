"""A home can be any folder."""

import os
from pathlib import Path

import pytest

from studiobay.base.problems import Refusal
from studiobay_worker.embedded.server import embedded_server
from studiobay_worker.home import LONGEST_HOME
from studiobay_worker.settings import load_settings
from tests.support.folders import ODD, of_length


async def test_the_embedded_server_keeps_its_database_in_the_home_and_finds_it_again(tmp_path):
    database = tmp_path / ODD / "temporal" / "temporal.db"
    async with embedded_server(tmp_path / ODD):
        (made := database.with_name("link")).hardlink_to(database)
    async with embedded_server(tmp_path / ODD):
        assert database.samefile(made)
    assert list(tmp_path.iterdir()) == [tmp_path / ODD]


def test_a_home_that_the_databases_could_not_use_is_refused_before_it_is_made(tmp_path):
    with pytest.raises(Refusal, match="481 bytes long"):
        load_settings(of_length(tmp_path, LONGEST_HOME + 1))
    with pytest.raises(Refusal, match="not UTF-8"):
        load_settings(tmp_path / os.fsdecode(b"caf\xe9"))
    assert list(tmp_path.iterdir()) == []


def test_a_name_that_starts_with_a_tilde_and_is_no_users_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_settings(Path("~no such user")).home == tmp_path / "~no such user"
