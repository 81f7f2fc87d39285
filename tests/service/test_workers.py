"""Workers that die, drain, or are busy rendering."""

import asyncio
import os
from pathlib import Path

import pytest

from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, eventually, step
from tests.support.cluster import HeldFfmpeg, download

pytestmark = pytest.mark.slow


def episode(cluster, file):
    return step("ingest", src=cluster.put(f"inbox/{file.name}", file)), step("assemble"), DRAFT


def chunks(status):
    """Encoded and reused, by the attempt that finished."""
    return status.results["s2_render"]["chunks_encoded"], status.results["s2_render"]["chunks_reused"]


async def test_a_render_killed_on_one_host_ends_on_another_with_the_same_bytes(cluster, open_bay, tmp_path):
    alone = await open_bay()
    src = alone.footage(seconds=30, sound=None)
    expected = await alone.edit(step("ingest", src=src), step("assemble"), DRAFT)
    total, _ = chunks(expected)
    ffmpeg = HeldFfmpeg(tmp_path / "held", allowed=2)
    doomed = await cluster.worker(settings="cores = 1", PATH=ffmpeg.path)
    run = await cluster.caller.start(*episode(cluster, alone.home / src))
    await ffmpeg.holds()
    await eventually(lambda: len(cluster.files("media/cache/chunks")) == 2)

    doomed.kill()
    await cluster.worker()

    finished = await run.result()
    assert finished.state == "completed", finished
    assert download(finished.render.path) == Path(expected.render.path).read_bytes()
    assert chunks(finished) == (total - 2, 2)


async def test_sigterm_lets_a_render_finish_and_takes_no_new_work(cluster, tmp_path):
    bay, ffmpeg = cluster.caller, HeldFfmpeg(tmp_path / "held")
    _, media = await asyncio.gather(
        cluster.worker("--only", "main"), cluster.worker("--only", "media", PATH=ffmpeg.path)
    )
    plan = episode(cluster, footage.video(tmp_path / "a.mp4", 1))
    run = await bay.start(*plan)
    await ffmpeg.holds()

    media.terminate()
    await eventually(lambda: "draining" in media.log.read_text())
    late = await bay.start(*plan, project="late")
    await eventually(lambda: scheduled(bay, late))
    ffmpeg.release()

    assert (await run.result()).state == "completed"
    assert await asyncio.to_thread(media.wait) == 0
    assert await bay.states("late") == []


async def scheduled(bay, run):
    description = await bay.temporal.get_workflow_handle(run.id).describe()
    return "ingest" in [it.activity_type.name for it in description.raw_description.pending_activities]


async def test_a_render_that_outlasts_the_drain_goes_on_elsewhere(cluster, tmp_path):
    ffmpeg = HeldFfmpeg(tmp_path / "held")
    leaving = await cluster.worker("--drain", "0.2", PATH=ffmpeg.path)
    run = await cluster.caller.start(*episode(cluster, footage.video(tmp_path / "a.mp4", 1)))
    await ffmpeg.holds()

    leaving.terminate()
    assert await asyncio.to_thread(leaving.wait) == 0
    await cluster.worker()

    assert (await run.result()).state == "completed"


async def test_with_every_render_slot_busy_a_gate_and_an_undo_still_go_through(cluster, tmp_path):
    bay, ffmpeg = cluster.caller, HeldFfmpeg(tmp_path / "held", allowed=1)
    await cluster.worker(settings="cores = 2", PATH=ffmpeg.path)
    waiting = await bay.run(*episode(cluster, footage.video(tmp_path / "a.mp4", 1)), PUBLISH, expect="waiting")
    for number in range(3):
        await bay.client.fork("p", f"busy{number}")
        await bay.start(step("render", preset="draft", crf=30 + number), project=f"busy{number}")
    await bay.client.fork("p", "edited")
    await ffmpeg.holds(2)

    assert (await bay.decide(waiting)).state == "completed"
    edited = await bay.run(step("trim_clip", clip="a", end=0.5), project="edited", expect="completed")
    assert (await bay.client.undo("edited", run=edited.run)).state == "completed"


async def test_a_worker_that_cannot_write_to_the_bucket_does_not_start(cluster):
    ran = await cluster.caller.cli("worker", **cluster.new_host() | {"AWS_SECRET_ACCESS_KEY": "wrong-secret"})
    assert (ran.code, "AWS credentials" in ran.err, "wrong-secret" in ran.err) == (1, True, False)


async def test_each_host_trims_its_own_copies_and_spares_what_may_be_in_use(cluster):
    host = cluster.new_host("cache_gb = 0")
    (copies := Path(host["STUDIOBAY_HOME"], "cache", "media")).mkdir(parents=True)
    for name in "old.mp4", "recent.mp4":
        (copies / name).write_bytes(b"content")
    os.utime(copies / "old.mp4", (0, 0))

    await cluster.caller.worker_process(**host)

    await eventually(lambda: not (copies / "old.mp4").exists())
    assert (copies / "recent.mp4").exists()
