import hashlib
import os

import pytest

from studiobay.base.media import BadMedia, MediaRef
from studiobay_engine.files import checking
from studiobay_engine.files.checking import CheckedFile, Checker
from studiobay_engine.files.folder import MediaFolder
from tests.support.delivery import damage


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(checking, "_BLOCK_BYTES", 10)


def stored(folder, size):
    (file := folder / "file").write_bytes(content := os.urandom(size))
    return file, MediaRef(sha256=hashlib.sha256(content).hexdigest()), content


@pytest.mark.parametrize("size", [0, 1, 10, 30, 35])
def test_any_part_is_read_exactly(tmp_path, size):
    file, ref, content = stored(tmp_path, size)
    for start in range(size + 1):
        with CheckedFile(file, ref) as reader:
            assert [reader.read(start, most) for most in (0, 7, 10, 99)] == [
                content[start : start + most] for most in (0, 7, 10, 99)
            ]


@pytest.mark.parametrize("how", ["cut", "flipped"])
@pytest.mark.parametrize("size", [1, 30, 35])
def test_the_end_of_a_damaged_file_is_never_given(tmp_path, size, how):
    file, ref, _ = stored(tmp_path, size)
    damage(file, how)
    with CheckedFile(file, ref) as reader, pytest.raises(BadMedia, match="damaged"):
        reader.read(max(reader.size - 1, 0), 1)


def test_after_a_check_no_damaged_byte_is_given(tmp_path):
    file, ref, content = stored(tmp_path, 50)
    with CheckedFile(file, ref) as reader:
        reader.check()
        damage(file)
        assert reader.read(0, 20) == content[:20]
        with pytest.raises(BadMedia):
            reader.read(20, 10)


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """A file that some process has just found whole."""
    monkeypatch.setattr(checking, "_SETTLED_S", -1)
    monkeypatch.setattr(checking, "_NOTED_FROM_BYTES", 0)
    file, ref, _ = stored(tmp_path, 50)
    Checker(tmp_path / "notes").check(file, ref)
    return file, ref


def is_read(checked, monkeypatch):
    opened, (file, ref) = [], checked
    with monkeypatch.context() as patch:
        patch.setattr(checking, "CheckedFile", lambda *given: opened.append(given) or CheckedFile(*given))
        Checker(file.with_name("notes")).check_unless_recent(file, ref)
    return bool(opened)


def test_a_check_stands_for_a_while_in_any_process_even_if_the_file_is_touched(checked, tmp_path, monkeypatch):
    assert not is_read(checked, monkeypatch)
    Checker(tmp_path / "notes").touch(*checked)
    assert not is_read(checked, monkeypatch)
    monkeypatch.setattr(checking, "_TRUSTED_S", -1)
    Checker(tmp_path / "notes").check(*checked)
    assert is_read(checked, monkeypatch)


def test_a_check_stands_only_until_the_file_is_written(checked, tmp_path):
    (file, _), checker = checked, Checker(tmp_path / "notes")
    changed = file.stat().st_ctime_ns
    damage(file)
    while file.stat().st_ctime_ns == changed:
        file.chmod(0o444)
    checker.touch(*checked)
    with pytest.raises(BadMedia):
        checker.check_unless_recent(*checked)


@pytest.mark.parametrize("move", [False, True])
async def test_a_file_that_was_just_stored_is_not_read_again_until_it_is_written(tmp_path, monkeypatch, move):
    monkeypatch.setattr(checking, "_NOTED_FROM_BYTES", 0)
    (file, ref, content), media, opened = stored(tmp_path, 55), MediaFolder(tmp_path / "media"), []
    monkeypatch.setattr(checking, "CheckedFile", lambda *given: opened.append(given) or CheckedFile(*given))
    assert await media.add(file, move=move) == ref
    assert (await media.path(ref)).read_bytes() == content
    assert not opened
    await media.check(ref)
    await media.path(ref)
    assert len(opened) == 1
    damage(media.file(ref))
    with pytest.raises(BadMedia, match="damaged"):
        await media.path(ref)


def test_a_stored_file_that_has_lost_its_time_is_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "_NOTED_FROM_BYTES", 0)
    file, ref, _ = stored(tmp_path, 50)
    Checker(tmp_path / "notes").note_stored(file, ref, file.stat().st_mtime_ns + 1)
    assert is_read((file, ref), monkeypatch)
