"""The main job on a real recording, twice: cut, approved and published, then replaced by a corrected one."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

from tests.support import footage
from tests.support.recordings import recording

pytestmark = pytest.mark.slow


def frames(file):
    """Only the corner with the recording's own timecode, which tells each frame from the next."""
    pixels = footage.ffmpeg(
        "-i", file, "-vf", "crop=iw*0.4:ih*0.2:iw*0.6:ih*0.8,scale=96:28,format=gray", "-f", "rawvideo", "-"
    )
    return np.frombuffer(pixels, np.uint8).reshape(-1, 96 * 28).astype(np.float32)


async def test_a_recording_and_then_its_correction_go_out_with_the_right_frames(open_bay, tmp_path):
    bay = await open_bay()
    original, corrected = recording("example.mp4"), tmp_path / "example.mp4"
    footage.ffmpeg("-ss", 3, "-i", original, "-vf", "negate", *footage.QUICK, corrected)

    for source, options in (original, ()), (corrected, ("--replace",)):
        waiting = (await bay.cli("run", source, "--project", "p", *options, "--json")).json
        (publication,) = (await bay.cli("approve", waiting["run"], "--json")).json["publications"]

        published, view = Path(publication["url"].removeprefix("file://")), await bay.client.show("p")
        assert hashlib.sha256(published.read_bytes()).hexdigest() == waiting["render"]["sha256"]
        assert 12 < view.seconds < 20
        meant = [n for clip in view.clips for n in range(round(clip.start * 30), round(clip.end * 30))]
        sources = frames(source)
        assert [int(((sources - frame) ** 2).sum(axis=1).argmin()) for frame in frames(published)] == meant
