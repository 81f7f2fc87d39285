"""ffmpeg never outlives the work that it was started for."""

import asyncio
import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from studiobay.base.problems import Refusal
from studiobay_activities.media.ffmpeg import FfmpegFailed
from tests.support import footage
from tests.support.recordings import REPOSITORY

ENDLESS = ["-re", "-f", "lavfi", "-i", "color", "-f", "null"]


def running(mark):
    """Whether an ffmpeg with that in its command line is alive."""

    def command(process):
        try:
            return (process / "cmdline").read_text()
        except OSError:
            return ""

    return any("-nostdin" in (line := command(one)) and str(mark) in line for one in Path("/proc").glob("[0-9]*"))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_a_cancelled_render_has_ended_ffmpeg_and_left_nothing_half_made(studio, tmp_path):
    await studio.bring(footage.video(tmp_path / "a.mp4", 12))
    await studio.assemble()
    mark = f"12.{os.getpid()}1"  # Another run of these tests must not be taken for this one.
    rendering = asyncio.ensure_future(studio.render(preset="1080p", speed="veryslow", crf=mark))
    await until(lambda: running(mark))

    rendering.cancel()
    with pytest.raises(asyncio.CancelledError):
        await rendering

    assert not running(mark)
    assert not [*studio.cache.root.glob("chunks/*"), *studio.cache.root.glob("work/*")]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_ffmpeg_ends_when_the_worker_is_killed(tmp_path):
    script = (
        "import asyncio, sys; from tests.support.footage import real_ffmpeg;"
        f"asyncio.run(real_ffmpeg().run([*{ENDLESS}, sys.argv[1]]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=REPOSITORY) as worker:
        await until(lambda: running(tmp_path))
        worker.kill()
    await until(lambda: not running(tmp_path))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk")
async def test_a_full_disk_is_not_blamed_on_the_footage():
    with pytest.raises(OSError) as failure:
        await footage.real_ffmpeg().run(["-f", "lavfi", "-i", "sine=d=1", "-f", "wav", "/dev/full"], about="a.wav")
    assert failure.value.errno == errno.ENOSPC


async def test_a_failure_that_is_not_about_footage_carries_the_log():
    with pytest.raises(FfmpegFailed, match="nonesuch"):
        await footage.real_ffmpeg().run(["-f", "lavfi", "-i", "color=nonesuch", "-f", "null", "-"])


@pytest.mark.parametrize("option", [("-c:v", "nonesuch"), ("-vf", "nonesuch"), ("-nonesuch", 1)])
async def test_what_a_build_of_ffmpeg_lacks_is_not_blamed_on_the_footage(option):
    with pytest.raises(Refusal, match="ffmpeg was built without `nonesuch`"):
        await footage.real_ffmpeg().run(["-f", "lavfi", "-i", "color=d=1", *option, "-f", "null", "-"], about="a.mp4")
