import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from studiobay.base.problems import Refusal
from studiobay_worker import programs


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "user_cache_path", lambda name: tmp_path / "cache")


def ffmpeg_in(folder, *, libavcodec="59. 37.100", flags="--enable-libx264", ffprobe=True):
    folder.mkdir()
    for name in ["ffmpeg", "ffprobe"] if ffprobe else ["ffmpeg"]:
        (folder / name).write_text(f"#!/bin/sh\necho 'configuration: {flags}'\necho 'libavcodec     {libavcodec}'\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize("fault", [{"libavcodec": "58.134.100"}, {"flags": "--disable-gpl"}, {"ffprobe": False}])
def test_an_ffmpeg_that_will_not_do_is_passed_over(tmp_path, monkeypatch, fault):
    poor, good = ffmpeg_in(tmp_path / "poor", **fault), ffmpeg_in(tmp_path / "good")
    monkeypatch.setenv("PATH", f"{poor}:{good}")
    assert programs.locate("ffmpeg") == good / "ffmpeg"
    monkeypatch.setenv("PATH", str(poor))
    assert programs.installed("ffmpeg") is None


def test_a_failed_fetch_says_how_to_install_by_hand_and_leaves_nothing_to_be_found(monkeypatch):
    async def broken_off(package, prefix):
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin" / "temporal").touch()
        raise ConnectionError("connection reset")

    monkeypatch.setattr(programs, "_install", broken_off)
    monkeypatch.setenv("PATH", "/nonexistent")
    with pytest.raises(Refusal, match=r"connection reset.*brew install temporal"):
        programs.locate("temporal")
    assert programs.installed("temporal") is None


@pytest.mark.slow
def test_two_at_once_fetch_a_program_once(monkeypatch, capfd):
    monkeypatch.setenv("PATH", "/nonexistent")
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(programs.locate, ["temporal"] * 2)
    assert first == second == programs.installed("temporal")
    said = capfd.readouterr()
    assert (said.out, said.err.count("Fetching temporalio-cli")) == ("", 1)
    assert b"Server" in subprocess.run([first, "--version"], capture_output=True, check=True).stdout
