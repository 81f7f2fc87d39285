"""What other users of the machine can read."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest

from studiobay_engine.store.secrets import shared_secret
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_store
from tests.support import footage
from tests.support.bay import clean_environment, command

PRIVATE = [
    *("studiobay.toml", "studiobay.db", "studiobay.db-wal", "studiobay.db-shm", "worker.log", "worker.old.log"),
    *("temporal/temporal.db", "temporal/server.log", "media/ab/a.mp4", "cache/chunks/a.mp4", "retracted/a.mp4"),
]
PUBLIC = ["published/a.mp4", "exports/a.mp4"]


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def readable_by_others(home):
    def is_open(path):
        folders = (folder for folder in path.parents if folder.is_relative_to(home))
        return mode(path) & 0o044 and all(mode(folder) & 0o011 for folder in folders)

    return sorted(str(path.relative_to(home)) for path in home.rglob("*") if path.is_file() and is_open(path))


@pytest.fixture
def old_home(tmp_path):
    for name in (*PRIVATE, *PUBLIC):
        (file := tmp_path / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    return tmp_path / "home"


def test_an_old_home_is_closed_and_can_be_opened_again_for_what_is_published(old_home, capsys):
    load_settings(old_home)

    assert mode(old_home) == 0o700
    assert [mode(path) for name in PUBLIC for path in (old_home / name, (old_home / name).parent)] == [0o644, 0o755] * 2
    assert f"chmod 711 {old_home}" in capsys.readouterr().err

    old_home.chmod(0o711)
    load_settings(old_home)

    assert readable_by_others(old_home) == sorted(PUBLIC)
    assert capsys.readouterr().err == ""


def test_a_home_that_everyone_shares_keeps_its_mode_but_not_its_secrets(old_home):
    old_home.chmod(0o1777)
    load_settings(old_home)
    assert (mode(old_home), readable_by_others(old_home)) == (0o1777, sorted(PUBLIC))


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
def test_root_changes_nothing_in_another_users_home(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "studiobay.toml").write_text("cores = 3")
    for path in home, home / "studiobay.toml":
        os.chown(path, 12345, 12345)

    assert load_settings(home).cores == 3
    assert [mode(path) for path in (home, *home.iterdir())] == [0o755, 0o644]


def test_a_home_that_cannot_be_made_still_gives_settings(tmp_path):
    (tmp_path / "file").touch()
    assert load_settings(tmp_path / "file" / "home").cores is None


@pytest.mark.parametrize("age", ["new", "old"])
def test_a_database_outside_the_home_is_private_too(tmp_path, monkeypatch, age):
    (folder := tmp_path / "elsewhere").mkdir()
    monkeypatch.setenv("STUDIOBAY_DATABASE_URL", f"sqlite:///{folder}/a.db")
    with closing(sqlite3.connect(folder / "a.db" if age == "old" else ":memory:")) as in_use:
        in_use.executescript("PRAGMA journal_mode=WAL; CREATE TABLE other (a)")
        with closing(open_store(load_settings(tmp_path / "home"))) as store:
            shared_secret(store, "operator")

            assert [mode(folder / name) for name in ("a.db", "a.db-wal", "a.db-shm")] == [0o600] * 3
    assert mode(folder) == 0o755


@pytest.mark.parametrize("first", [["token"], ["doctor", "--only", "media"], ["show", "p"]], ids=lambda it: it[0])
async def test_a_new_home_is_private_whichever_command_comes_first(tmp_path, first):
    await command(*first, env=clean_environment(STUDIOBAY_HOME=str(home := tmp_path / "new" / "home")))
    assert (mode(home), mode(home.parent)) == (0o700, 0o755)


@pytest.mark.slow
async def test_a_first_run_in_a_home_that_others_may_enter_shows_them_only_what_it_published(tmp_path):
    (home := tmp_path / "home").mkdir(0o711)

    ran = await command(
        "run", footage.talk(tmp_path / "a.mp4"), "--yes", env=clean_environment(STUDIOBAY_HOME=str(home))
    )

    assert ran.code == 0, ran.err
    published = [f"published/{file.name}" for file in sorted((home / "published").iterdir())]
    assert readable_by_others(home) == published != []
    assert mode(home / "temporal" / "temporal.db") == 0o600
