"""An export's inverse touches only what is its own, under this home's roots as they are now."""

import errno
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.bay import DRAFT
from tests.support.reversal import SLOW_FRAMES, card, export, files_under, put, refusal_of


@pytest.fixture
async def bay(bay):
    await bay.edit(SLOW_FRAMES, card("a"), DRAFT)
    return bay


async def moved(bay, home, how, settings=""):
    await bay.stop()
    how(bay.home, home)
    bay.home = home
    (home / "studiobay.toml").write_text(settings)
    await bay.serve()


def as_the_first_format_had_it(home):
    with closing(sqlite3.connect(home / "studiobay.db")) as db, db:
        (stored,) = db.execute("SELECT inverse FROM entries WHERE tool = 'export'").fetchone()
        del (inverse := json.loads(stored))["outside"]["root"]
        values = json.dumps(inverse), '{"may_have_landed": true}'
        db.execute("UPDATE entries SET inverse = ?, checkpoint = ? WHERE tool = 'export'", values)


async def test_a_forks_export_of_the_same_bytes_to_the_same_path_is_not_deleted(bay):
    await bay.edit(export())
    await bay.client.fork("p", "q")
    await bay.edit(export("./cut.mp4"), project="q")
    file = bay.home / "exports" / "cut.mp4"

    assert "entry 1 of q" in await refusal_of(bay.client.undo("p"))
    await bay.client.undo("q")
    assert file.exists()
    await bay.client.undo("p")
    assert not file.exists()


@pytest.mark.parametrize("age", [lambda home: None, as_the_first_format_had_it], ids=["new", "old"])
async def test_undo_in_a_copy_of_a_home_leaves_the_first_homes_export(bay, tmp_path, age):
    put(bay.home / "exports" / "week" / "old.mp4", b"last week")
    await bay.edit(export("week/old.mp4"))
    age(bay.home)
    first, before = bay.home / "exports", files_under(bay.home / "exports")

    await moved(bay, tmp_path / "copy", lambda *places: shutil.copytree(*places, symlinks=True))
    await bay.client.undo("p")

    assert (files_under(first), list(files_under(bay.home / "exports").values())) == (before, [b"last week"])


async def test_a_copy_that_lacks_the_export_cannot_undo_it(bay, tmp_path):
    await bay.edit(export())
    first = bay.home / "exports" / "cut.mp4"

    await moved(bay, tmp_path / "copy", lambda *it: shutil.copytree(*it, True, shutil.ignore_patterns("*cut.mp4")))

    assert ("does not see the folder" in await refusal_of(bay.client.undo("p")), first.exists()) == (True, True)


async def test_undo_and_redo_follow_a_home_that_has_moved(bay, tmp_path):
    await bay.edit(export("new/folder/cut.mp4"))

    await moved(bay, tmp_path / "elsewhere", shutil.move)

    await bay.client.undo("p")
    assert list((bay.home / "exports").iterdir()) == []
    await bay.client.redo("p")
    assert (bay.home / "exports/new/folder/cut.mp4").exists()


@pytest.mark.parametrize(("age", "name"), [(lambda home: None, "finished"), (as_the_first_format_had_it, "exports")])
async def test_a_root_that_has_moved_is_a_conflict_until_the_settings_say_where_to(bay, tmp_path, age, name):
    await bay.edit(export())
    age(bay.home)
    (there := tmp_path / "disk" / name).parent.mkdir()
    (bay.home / "exports").rename(there)

    assert "does not see the folder" in await refusal_of(bay.client.undo("p"))

    await moved(bay, bay.home, lambda *_: None, f"export_roots = [{json.dumps(str(there))}]")
    await bay.client.undo("p")
    assert files_under(there) == {}


async def test_a_file_that_is_no_longer_under_any_root_is_left_alone(bay, tmp_path):
    await bay.edit(export())
    (other := tmp_path / "other").mkdir()
    shutil.copy(bay.home / "exports" / "cut.mp4", other)

    await moved(bay, bay.home, lambda *_: None, f"export_roots = [{json.dumps(str(other))}]")

    assert "does not see the folder" in await refusal_of(bay.client.undo("p"))
    assert [len(files_under(it)) for it in (bay.home / "exports", other)] == [1, 1]


def roots(*folders):
    return f"export_roots = {json.dumps(list(map(str, folders)))}"


@pytest.mark.parametrize("is_still_listed", [True, False])
async def test_the_same_cut_in_another_root_is_not_taken_for_that_of_a_missing_one(bay, tmp_path, is_still_listed):
    local, share = bay.home / "exports", tmp_path / "share" / "exports"
    await moved(bay, bay.home, lambda *_: None, roots("exports", share))
    await bay.edit(export(), export(str(share / "cut.mp4")))
    share.parent.rename(tmp_path / "unmounted")

    for home in bay.home, tmp_path / "moved":
        await moved(bay, home, os.rename, roots("exports", *[share] * is_still_listed))
        assert "does not see the folder" in await refusal_of(bay.client.undo("p"))
        assert list(files_under(home / local.name)) == ["cut.mp4"]


async def test_a_file_keeps_its_order_of_acts_when_the_first_root_changes(bay, tmp_path):
    await bay.edit(export())
    await bay.client.fork("p", "q")
    await moved(bay, bay.home, lambda *_: None, roots(tmp_path / "other", "exports"))
    await bay.edit(export(str(bay.home / "exports" / "cut.mp4")), project="q")

    assert "entry 1 of q" in await refusal_of(bay.client.undo("p"))


async def test_an_export_to_a_folder_that_cannot_be_written_fails_and_is_undone(bay, monkeypatch):
    """Root may write anywhere, so here it is the calls that are denied."""
    (folder := bay.home / "exports" / "locked").mkdir(parents=True)

    def denying(call):
        def denied(path, *more, **options):
            if isinstance(path, str | Path) and Path(path).is_relative_to(folder):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS))
            return call(path, *more, **options)

        return denied

    for name in "open", "unlink", "mkdir", "rmdir", "glob":
        monkeypatch.setattr(Path, name, denying(getattr(Path, name)))

    status = await bay.run(card("b"), DRAFT, export("locked/cut.mp4"), expect="failed")

    assert ["cannot be written (Read-only file system)" in it.message for it in status.problems] == [True]
    assert (await bay.states())[-2:] == [("add_title_card", "undone"), ("export", "aborted")]
